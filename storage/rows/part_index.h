// Finding rows in one part of a Postgres-style table, by key or by id.
#pragma once
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "storage/part/part.h"
#include "storage/rows/recent_rows.h"

namespace howdah {
class FileSystem;

/// One index of a table, as storage sees it.
struct HashedIndex {
    /// Its place among the keys of a RowBatch.
    std::size_t number = 0;
    /// The same for any two indexes that give a part's rows the same keys.
    std::string identity;
    /// Writes the key of each row of a block to `keys`.
    std::function<void(const Part& part, std::size_t block, KeyHash* keys)> hash_block;
};

/// The rows of one part, ordered by their keys in one index. It is built when it is first needed. That of a large part
/// is then kept in a file in the part's folder, and built again only if the file is lost or damaged.
class PartIndex {
public:
    PartIndex(const Part& part, const HashedIndex& index, FileSystem& files);

    /// The entries of all rows with this key, and seldom of some others.
    std::span<const std::uint64_t> find(KeyHash key) const;
    /// Those of all keys from `least` to `greatest`, likewise.
    std::span<const std::uint64_t> find(KeyHash least, KeyHash greatest) const;
    std::uint32_t position_of(std::uint64_t entry) const { return entry & position_mask_; }

private:
    std::uint64_t position_mask_;
    Vector entries_;  // Ascending. Each is a hash with its low bits replaced by the row's position.
};

/// Calls `found(i, position)` for each `ids[i]` that the part has, deleted or not. Requires: the ids ascend.
void find_row_ids(const Part& part, std::span<const RowId> ids,
                  const std::function<void(std::size_t index, std::uint32_t position)>& found);

/// The `index`th of `count` equal ranges of hashes, both ends included. Requires: `count` is a power of two.
std::pair<KeyHash, KeyHash> hash_range(std::size_t index, std::size_t count);
/// How many such ranges it takes for the keys of `rows` rows to be a small share of the memory limit in each.
std::size_t hash_ranges_for(std::size_t rows);

void sort_keys(std::span<KeyHash> keys);

}  // namespace howdah
