// The process keeps the unpacked dictionaries and blocks that were used last, up to a bound.
#pragma once
#include <cstddef>
#include <list>
#include <memory>

#include "core/memory.h"

namespace howdah {

/// Sets that bound. Until then it is a quarter of the memory limit.
void set_unpacked_cache_limit(std::size_t bytes);
std::size_t unpacked_cache_bytes();

/// For what was allocated under no statement's budget: the one that lets go of it last is not credited with it either.
Owner owned_by_nobody(Owner contents);

/// One thing's place in the cache, which it leaves when this is destroyed. Thread-safe.
class CacheEntry {
public:
    CacheEntry() = default;
    CacheEntry(const CacheEntry&) = delete;
    CacheEntry& operator=(const CacheEntry&) = delete;
    ~CacheEntry();

    /// The contents, if the cache or anyone else still holds them.
    Owner find();
    void keep(const Owner& contents, std::size_t bytes);

private:
    friend class UnpackedCache;

    // Guarded by the cache's mutex.
    std::weak_ptr<const void> known_;
    Owner held_;
    std::size_t bytes_ = 0;
    std::list<CacheEntry*>::iterator place_;  // Valid while `held_` is set.
};

}  // namespace howdah
