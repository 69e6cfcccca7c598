#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "storage/rows/part_index.h"
#include "storage/state/root.h"

namespace howdah {

/// A row that a search has found. Valid for as long as the TableRows that gave it.
struct FoundRow {
    const Part* part = nullptr;
    const Chunk* recent = nullptr;  // Where it is if not in a part.
    std::uint32_t row = 0;
    std::uint32_t sought = 0;  // Which of the keys or ids led to it.
};
using FoundRowList = CountedVector<FoundRow>;

/// One version of a Postgres-style table's rows, in three layers, each of which hides rows of those below: what one
/// transaction has written, the recent rows of all others, and the parts. Immutable, and cheap to copy.
class TableRows {
public:
    TableRows(PartLayoutPtr layout, TableState state, RecentRows own, FileSystem& files)
        : layout_(std::move(layout)), state_(std::move(state)), own_(std::move(own)), files_(&files) {}

    /// The rows that may have each of `keys`, in no order. `no_key` finds none. It gives up, with nothing, on finding
    /// that there may be more than `most`.
    std::optional<FoundRowList> find(const HashedIndex& index, std::span<const KeyHash> keys, std::size_t most) const;
    FoundRowList find(const HashedIndex& index, std::span<const KeyHash> keys) const;
    /// Those of `keys` that more than one row may have.
    std::vector<KeyHash> repeated(const HashedIndex& index, std::span<const KeyHash> keys) const;
    /// Calls `visit` with batches of rows, until it returns false. Of any two rows with one key, one is among them.
    void for_each_suspect(const HashedIndex& index, const std::function<bool(const FoundRowList&)>& visit) const;
    /// The rows with these ids, in no order.
    FoundRowList find(std::span<const RowId> ids) const;

    /// Sorts them by id, and leaves each row in once.
    void put_in_order(FoundRowList& rows) const;

    /// These columns of the layout and the id, flat. The others are placeholders.
    Chunk read(std::span<const FoundRow> rows, std::span<const std::size_t> columns) const;
    /// All columns.
    Chunk read(std::span<const FoundRow> rows) const;

    /// The positions among `ids` of the rows that were inserted, updated or deleted since `earlier`, ascending.
    std::vector<std::uint32_t> changed_since(const TableRows& earlier, std::span<const RowId> ids) const;

    /// Zero if there is none.
    RowId highest_id() const;

private:
    void find_recent(const HashedIndex& index, std::span<const KeyHash> keys, FoundRowList& found) const;
    const RecentRows::Version* find_recent(RowId id) const;
    void drop_hidden(FoundRowList& found) const;
    std::vector<std::uint32_t> differences(const TableRows& earlier, std::span<const RowId> ids) const;

    PartLayoutPtr layout_;
    TableState state_;
    RecentRows own_;
    FileSystem* files_;
};

/// One column of these rows, flat.
Vector read_column(std::span<const FoundRow> rows, std::size_t column, const Type& type);

}  // namespace howdah
