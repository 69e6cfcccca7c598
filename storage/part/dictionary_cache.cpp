#include "storage/part/dictionary_cache.h"

#include <mutex>
#include <optional>

#include "core/vector.h"

namespace howdah {

class DictionaryCache {
public:
    /// Never destroyed, since parts may outlive any static object.
    static DictionaryCache& instance() {
        static auto* const cache = new DictionaryCache;
        return *cache;
    }

    std::shared_ptr<const Dictionary> find(CachedDictionary& entry) {
        const std::lock_guard lock(mutex_);
        std::shared_ptr<const Dictionary> dictionary = entry.known_.lock();
        if (dictionary) {
            mark_used(entry, dictionary);
        }
        return dictionary;
    }

    void keep(CachedDictionary& entry, const std::shared_ptr<const Dictionary>& dictionary, std::size_t bytes) {
        const std::lock_guard lock(mutex_);
        release(entry);
        entry.known_ = dictionary;
        entry.bytes_ = bytes;
        mark_used(entry, dictionary);
    }

    void forget(CachedDictionary& entry) {
        const std::lock_guard lock(mutex_);
        release(entry);
    }

    void set_limit(std::size_t bytes) {
        const std::lock_guard lock(mutex_);
        limit_ = bytes;
        trim();
    }

    std::size_t bytes() {
        const std::lock_guard lock(mutex_);
        return bytes_;
    }

private:
    void mark_used(CachedDictionary& entry, const std::shared_ptr<const Dictionary>& dictionary) {
        if (entry.held_) {
            entries_.splice(entries_.begin(), entries_, entry.place_);
            return;
        }
        entry.place_ = entries_.insert(entries_.begin(), &entry);
        entry.held_ = dictionary;
        bytes_ += entry.bytes_;
        trim();
    }

    void release(CachedDictionary& entry) {
        if (entry.held_) {
            entries_.erase(entry.place_);
            entry.held_.reset();
            bytes_ -= entry.bytes_;
        }
    }

    void trim() {
        while (bytes_ > limit_.value_or(memory_limit() / 4)) {
            release(*entries_.back());
        }
    }

    std::mutex mutex_;
    std::list<CachedDictionary*> entries_;  // The latest used first.
    std::size_t bytes_ = 0;
    std::optional<std::size_t> limit_;
};

void set_dictionary_cache_limit(std::size_t bytes) {
    DictionaryCache::instance().set_limit(bytes);
}

std::size_t dictionary_cache_bytes() {
    return DictionaryCache::instance().bytes();
}

CachedDictionary::~CachedDictionary() {
    DictionaryCache::instance().forget(*this);
}

std::shared_ptr<const Dictionary> CachedDictionary::find() {
    return DictionaryCache::instance().find(*this);
}

void CachedDictionary::keep(const std::shared_ptr<const Dictionary>& dictionary, std::size_t bytes) {
    DictionaryCache::instance().keep(*this, dictionary, bytes);
}

}  // namespace howdah
