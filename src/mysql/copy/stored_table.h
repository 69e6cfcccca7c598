// The table that holds the copy of one of the source's.
#pragma once
#include <functional>
#include <span>
#include <vector>

#include "catalog/transaction.h"
#include "exec/engines/table_writer.h"
#include "exec/statements/part_blocks.h"
#include "mysql/copy/column_builder.h"

namespace howdah::mysql {

/// A ReplacingMergeTree that is sorted by `key`, with the source's columns and then the sign and the version.
TableDefinition copy_definition(const SourceTable& table, std::span<const std::size_t> key, bool zero_dates_as_null);

/// A table's parts, in which the rows that later versions have replaced are hidden.
std::vector<PartView> current_parts(Transaction& transaction, const Table& table);
/// The rows of a block that are neither hidden nor deleted, counted from its start.
RowList current_rows(const PartView& view, std::size_t block);
bool has_current_rows(Transaction& transaction, const Table& table);
std::int64_t count_current_rows(Transaction& transaction, const Table& table);
/// These rows of a block, with all columns.
Chunk read_whole_rows(const Part& part, std::size_t block, Selection rows);

/// Makes chunks of a copy's rows.
class RowBuilder {
public:
    /// Requires: `stored` has the columns of `table`.
    RowBuilder(const Table& stored, const SourceTable& table, bool zero_dates_as_null);

    /// Append a value to each of these, and then call `end_row` with about the size of those values.
    std::span<ColumnBuilder> columns() { return columns_; }
    /// Returns whether the chunk is full.
    bool end_row(std::int8_t sign, std::uint64_t version, std::size_t bytes);
    /// The rows since the last call.
    Chunk finish();

private:
    std::vector<ColumnBuilder> columns_;
    VectorBuilder signs_{TypeId::int8};
    VectorBuilder versions_{TypeId::uint64};
    std::size_t bytes_ = 0;
};

/// Adds rows to a copy, in bounded memory.
class RowWriter {
public:
    /// Requires: `stored` is locked, and has the columns of `table`.
    RowWriter(Transaction& transaction, const TablePtr& stored, const SourceTable& table, bool zero_dates_as_null);

    /// These two are as in RowBuilder.
    std::span<ColumnBuilder> columns() { return built_.columns(); }
    void end_row(std::int8_t sign, std::uint64_t version, std::size_t bytes);
    /// Notes that a row has taken the place of one with its key.
    void count_replacement() { --gained_rows_; }

    /// Rows with all the columns of the copy.
    void add(Chunk rows);
    /// Starts to write the rows that were added as one part.
    void seal();
    /// Hands all rows to the transaction. Returns by how many the table should have grown.
    std::int64_t finish();

private:
    RowBuilder built_;
    std::size_t unsealed_bytes_ = 0;
    std::int64_t gained_rows_ = 0;
    TableWriter writer_;
};

}  // namespace howdah::mysql
