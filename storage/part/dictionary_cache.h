// The process keeps the unpacked dictionaries that were used last, up to a bound.
#pragma once
#include <cstddef>
#include <list>
#include <memory>

namespace howdah {
struct Dictionary;

/// Sets that bound. Until then it is a quarter of the memory limit.
void set_dictionary_cache_limit(std::size_t bytes);
std::size_t dictionary_cache_bytes();

/// One dictionary's place in the cache, which it leaves when this is destroyed. Thread-safe.
class CachedDictionary {
public:
    CachedDictionary() = default;
    CachedDictionary(const CachedDictionary&) = delete;
    CachedDictionary& operator=(const CachedDictionary&) = delete;
    ~CachedDictionary();

    /// The dictionary, if the cache or anyone else still holds it.
    std::shared_ptr<const Dictionary> find();
    void keep(const std::shared_ptr<const Dictionary>& dictionary, std::size_t bytes);

private:
    friend class DictionaryCache;

    // Guarded by the cache's mutex.
    std::weak_ptr<const Dictionary> known_;
    std::shared_ptr<const Dictionary> held_;
    std::size_t bytes_ = 0;
    std::list<CachedDictionary*>::iterator place_;  // Valid while `held_` is set.
};

}  // namespace howdah
