#include "storage/part/unpacked_cache.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <optional>

#include "core/memory_limit.h"

namespace howdah {

class UnpackedCache final : public MemoryCache {
public:
    /// Never destroyed, since parts may outlive any static object.
    static UnpackedCache& instance() {
        static auto* const cache = new UnpackedCache;
        return *cache;
    }

    Owner find(CacheEntry& entry) {
        const std::lock_guard lock(mutex_);
        Owner contents = entry.known_.lock();
        if (contents) {
            mark_used(entry, contents);
        }
        return contents;
    }

    void keep(CacheEntry& entry, const Owner& contents, std::size_t bytes) {
        const std::lock_guard lock(mutex_);
        release(entry);
        entry.known_ = contents;
        entry.bytes_ = bytes;
        mark_used(entry, contents);
    }

    void forget(CacheEntry& entry) {
        const std::lock_guard lock(mutex_);
        release(entry);
    }

    void set_limit(std::size_t bytes) {
        const std::lock_guard lock(mutex_);
        limit_ = bytes;
        trim();
    }

    std::size_t bytes() const override { return bytes_; }

    void shrink_by(std::size_t bytes) override {
        const std::lock_guard lock(mutex_);
        trim_to(bytes_ - std::min(bytes, bytes_.load()));
    }

private:
    UnpackedCache() { enlist(); }

    void mark_used(CacheEntry& entry, const Owner& contents) {
        if (entry.held_) {
            entries_.splice(entries_.begin(), entries_, entry.place_);
            return;
        }
        entry.place_ = entries_.insert(entries_.begin(), &entry);
        entry.held_ = contents;
        bytes_ += entry.bytes_;
        trim();
    }

    void release(CacheEntry& entry) {
        if (entry.held_) {
            entries_.erase(entry.place_);
            entry.held_.reset();
            bytes_ -= entry.bytes_;
        }
    }

    void trim() { trim_to(limit_.value_or(memory_limit() / 4)); }

    void trim_to(std::size_t bytes) {
        while (bytes_ > bytes) {
            release(*entries_.back());
        }
    }

    std::mutex mutex_;
    std::list<CacheEntry*> entries_;      // The latest used first.
    std::atomic<std::size_t> bytes_ = 0;  // Changed only under mutex_.
    std::optional<std::size_t> limit_;
};

void set_unpacked_cache_limit(std::size_t bytes) {
    UnpackedCache::instance().set_limit(bytes);
}

std::size_t unpacked_cache_bytes() {
    return UnpackedCache::instance().bytes();
}

Owner owned_by_nobody(Owner contents) {
    const void* address = contents.get();
    return {address, [contents = std::move(contents)](const void* /*address*/) mutable {
                const MemoryBudgetScope to_nobodys_credit(nullptr);
                contents.reset();
            }};
}

CacheEntry::~CacheEntry() {
    UnpackedCache::instance().forget(*this);
}

Owner CacheEntry::find() {
    return UnpackedCache::instance().find(*this);
}

void CacheEntry::keep(const Owner& contents, std::size_t bytes) {
    UnpackedCache::instance().keep(*this, contents, bytes);
}

}  // namespace howdah
