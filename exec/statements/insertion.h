#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "exec/engines/table_writer.h"
#include "exec/statements/input_columns.h"
#include "exec/statements/row_checks.h"
#include "exec/statements/statement_context.h"

namespace howdah {
class BufferBypass;
class InputFormat;
class RowInserter;
class RowSink;

/// One statement's insert into a table, and into all that its materialized views fill. Everything goes into the
/// statement's transaction, so it is committed together.
class Insertion {
public:
    /// Locks the targets of the views. Requires: `table` holds rows and is locked.
    /// `upstream` are the tables that the rows have come through.
    Insertion(StatementContext& context, const TablePtr& table, std::vector<std::size_t> listed,
              std::vector<ObjectId> upstream = {});
    ~Insertion();

    const Schema& schema() const { return columns_.schema(); }

    /// `observer` sees all rows, in order and with all of the table's columns.
    void observe(std::function<void(const Chunk&)> observer) { observers_.push_back(std::move(observer)); }
    /// Takes the statement's ON CONFLICT.
    void resolve_conflicts_by(const ast::Insert& insert);

    void add_rows(InputRows rows);
    /// Converts the columns, which are matched by position.
    void add_chunk(Chunk rows);
    /// The query's columns are matched by position. It runs in `query_context`.
    void add_query(BoundQuery query, QueryContext& query_context);
    /// `read` gives the next bytes, and nothing at the end.
    void add_formatted(const InputFormat& format, const std::function<std::optional<std::string_view>()>& read);

    /// Returns the number of rows that were given, but for those that ON CONFLICT skipped.
    std::uint64_t finish();
    /// As for RowSink.
    bool is_repeat() const;

private:
    /// Rows as they are on their way from any thread to the one that buffers them.
    struct PreparedRows {
        std::size_t rows = 0;
        std::optional<BadValue> violation;
        Chunk whole;
        std::vector<PartitionRows> partitions;
        /// In place of the above, for a Postgres-style table, whose sequences must count in the order of the rows.
        std::optional<InputRows> incomplete;
    };
    /// Work that gives a run of the input's rows, on any thread.
    struct Piece {
        std::function<InputRows()> work;  // Null after the last.
        std::size_t bytes = 0;
    };
    struct FedView;

    void add_pieces(const std::function<Piece()>& next_piece);
    PreparedRows prepare(InputRows input) const;
    void accept(PreparedRows prepared);
    void feed_views();
    void feed(FedView& view, const Chunk& rows);

    StatementContext& context_;
    TablePtr table_;
    std::vector<ObjectId> upstream_;  // The tables that the rows have come through, this one included.
    InputColumns columns_;
    RowChecks checks_;
    std::shared_ptr<const TableKeys> keys_;
    TableWriter writer_;
    std::unique_ptr<BufferBypass> bypass_;       // For a Buffer table.
    std::unique_ptr<RowInserter> row_inserter_;  // For a Postgres-style table.
    std::unique_ptr<RowSink> sink_;              // For a table whose rows lie on other servers.
    std::vector<std::function<void(const Chunk&)>> observers_;
    std::vector<FedView> views_;
    std::vector<Chunk> unfed_;  // The rows that the views have not seen yet.
    std::size_t unfed_rows_ = 0;
    std::size_t unfed_bytes_ = 0;
    std::uint64_t rows_ = 0;
};

}  // namespace howdah
