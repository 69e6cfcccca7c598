#pragma once
#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "storage/part/integer_stream.h"
#include "storage/part/unpacked_cache.h"

namespace howdah {
class StringInterner;

/// The strings that some rows' codes stand for: their bytes end to end, in compressed pages of whole strings, and a
/// stream of where each begins. Thread-safe.
class StringSegment {
public:
    /// Whether strings are so nearly unique that their codes are of no use to the engine.
    static bool is_nearly_unique(std::size_t entries, std::size_t rows) { return entries > 0.9 * rows; }

    /// `strings` are those of `rows` rows.
    static void write(const StringInterner& strings, std::size_t rows, ExtentWriter& extents, ByteWriter& directory);
    StringSegment(const ExtentTable& extents, ByteReader& directory);

    /// Throws data_corrupted unless its offsets fit its pages. Returns the number of entries.
    std::size_t check() const;

    /// False if the strings are nearly unique. Otherwise they are unpacked with their hashes.
    bool is_dictionary() const { return is_dictionary_; }

    /// What `unpack` takes in memory.
    std::size_t unpacked_bytes() const;

    /// All entries if they are in memory, else null.
    std::shared_ptr<const Dictionary> cached() const {
        return std::static_pointer_cast<const Dictionary>(cache_.find());
    }
    /// All entries, whose bytes lie end to end in the order of their codes. Threads that ask at once share the work.
    std::shared_ptr<const Dictionary> unpack() const;
    /// A flat vector of these entries, from only the pages that hold them. Nothing if `unpack` is the better deal,
    /// and there is memory for it.
    std::optional<Vector> fetch(const Type& type, Selection codes) const;

private:
    class Unpacking;

    /// Where a page starts among the segment's entries and bytes.
    struct PageStart {
        std::size_t entry = 0;
        std::size_t byte = 0;
    };

    std::size_t pages() const { return page_starts_.size() - 1; }
    std::size_t entries() const { return page_starts_.back().entry; }
    std::size_t bytes() const { return page_starts_.back().byte; }
    std::size_t page_of(std::size_t entry) const;
    bool has_room_to_unpack() const;
    Buffer read_page(std::size_t page, bool by_cache) const;
    /// Requires: `entries` ascend, and `pages` has the page of each.
    Vector read_entries(const Type& type, Selection entries, std::span<const std::size_t> pages, bool by_cache) const;

    const ExtentTable& extents_;
    IntegerStream<std::uint64_t> offsets_;
    bool is_dictionary_;
    std::size_t first_page_extent_;
    std::vector<PageStart> page_starts_;  // And then the segment's end.

    mutable CacheEntry cache_;
    mutable std::atomic<std::size_t> pages_fetched_ = 0;  // Since the segment was last unpacked.
    mutable std::mutex mutex_;
    mutable std::weak_ptr<Unpacking> unpacking_;  // Guarded by mutex_.
};

}  // namespace howdah
