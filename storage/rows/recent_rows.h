// The rows of a Postgres-style table that are not in its parts yet.
#pragma once
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "core/chunk.h"
#include "storage/state/persistent_map.h"

namespace howdah {
class ByteReader;
class ByteWriter;

/// Names a row for all its life, through updates and merges. It is the last column of the table's parts, and their key.
using RowId = std::uint64_t;

/// Stands for a row's key in one index. Different keys may share one, so whoever finds a row compares the keys.
using KeyHash = std::uint64_t;
/// The row is not in the index.
inline constexpr KeyHash no_key = 0;

/// Requires: `rows` has a table's layout, and its ids are flat.
std::span<const RowId> row_ids_of(const Chunk& rows);

/// What one statement does to a table's rows.
struct RowBatch {
    std::vector<RowId> deleted;
    /// New rows, and new versions of old ones. Flat.
    Chunk rows;
    /// By index, then by row.
    std::vector<KeyHash> keys;

    std::size_t indexes() const { return rows.rows == 0 ? 0 : keys.size() / rows.rows; }
    KeyHash key(std::size_t index, std::size_t row) const { return keys[index * rows.rows + row]; }

    void write(ByteWriter& out) const;
    static std::shared_ptr<const RowBatch> read(ByteReader& in, const Schema& schema);
};
using RowBatchPtr = std::shared_ptr<const RowBatch>;

/// The latest version of each row that was written lately. Each hides any row with its id in the table's parts.
/// Cheap to copy, and a write costs the logarithm of their number.
class RecentRows {
public:
    struct Version {
        RowBatchPtr batch;  // Null if the row was deleted.
        std::uint32_t row = 0;
        std::uint64_t sequence = 0;
    };

    bool empty() const { return versions_.empty(); }
    std::size_t size() const { return versions_.size(); }
    /// Of all that was written since the last `forget`, replaced versions included.
    std::uint64_t bytes() const { return bytes_; }
    /// Counts the batches that were ever added.
    std::uint64_t sequence() const { return sequence_; }
    /// Versions up to this sequence have moved into parts.
    std::uint64_t forgotten_through() const { return forgotten_through_; }

    /// Null if the row has none.
    const Version* find(RowId id) const { return versions_.find(id); }

    /// Calls `visit(id, version)` in the order of ids.
    template <typename Visit>
    void for_each(const Visit& visit) const {
        versions_.for_each(visit);
    }

    /// The same for the rows that have this key.
    template <typename Visit>
    void for_each_with_key(std::size_t index, KeyHash key, const Visit& visit) const {
        const KeyHash entry = entry_of(index, key);
        by_key_.for_each_between({entry, 0}, {entry, UINT64_MAX},
                                 [&](const auto& found, bool /*unused*/) { visit(found.second, *find(found.second)); });
    }

    void add(const RowBatchPtr& batch);
    /// Drops the versions up to a sequence.
    void forget(std::uint64_t through);

    void write(ByteWriter& out) const;
    static RecentRows read(ByteReader& in, const Schema& schema);

private:
    static KeyHash entry_of(std::size_t index, KeyHash key) { return key + index; }
    void put(RowId id, Version version);

    PersistentMap<RowId, Version> versions_;
    PersistentMap<std::pair<KeyHash, RowId>, bool> by_key_;
    std::uint64_t bytes_ = 0;
    std::uint64_t sequence_ = 0;
    std::uint64_t forgotten_through_ = 0;
};

}  // namespace howdah
