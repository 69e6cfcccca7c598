#pragma once
#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

#include "storage/part/integer_stream.h"
#include "storage/part/unpacked_cache.h"

namespace howdah {
class StringInterner;

/// The strings that some rows' codes stand for: their bytes end to end in compressed pages, a stream of where each
/// begins, and, for a dictionary, their hashes. Thread-safe.
class StringSegment {
public:
    static void write(const StringInterner& strings, bool is_dictionary, ExtentWriter& extents, ByteWriter& directory);
    StringSegment(const ExtentTable& extents, ByteReader& directory);

    /// False if the strings are so nearly unique that their codes are of no use to the engine.
    bool is_dictionary() const { return hashes_extent_.has_value(); }

    /// All entries if they are in memory, else null.
    std::shared_ptr<const Dictionary> cached() const {
        return std::static_pointer_cast<const Dictionary>(cache_.find());
    }
    /// All entries, whose bytes lie end to end in the order of their codes. Threads that ask at once share the work.
    std::shared_ptr<const Dictionary> unpack() const;
    /// A flat vector of these entries, from only the pages that hold them. Nothing if `unpack` is the better deal.
    std::optional<Vector> fetch(const Type& type, Selection codes) const;

private:
    class Unpacking;

    std::size_t pages() const;

    const ExtentTable& extents_;
    IntegerStream<std::uint64_t> offsets_;
    std::size_t entries_;
    std::size_t bytes_;
    std::size_t first_page_extent_;
    std::optional<std::size_t> hashes_extent_;

    mutable CacheEntry cache_;
    mutable std::atomic<std::size_t> pages_fetched_ = 0;  // Since the segment was last unpacked.
    mutable std::mutex mutex_;
    mutable std::weak_ptr<Unpacking> unpacking_;  // Guarded by mutex_.
};

}  // namespace howdah
