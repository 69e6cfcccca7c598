#pragma once
#include <map>
#include <mutex>

#include "exec/planner/external_rows.h"
#include "exec/planner/plan.h"
#include "sql/query.h"

namespace howdah {

/// A query that runs once, so that all who read it in a statement see the same rows.
class SharedRows final : public ExternalRows, public std::enable_shared_from_this<SharedRows> {
public:
    explicit SharedRows(BoundQuery query) : query_(std::move(query)) {}

    const BoundQuery& query() const { return query_; }
    /// Notes one more RowsNode of it. One that `repeats` may be planned several times, as in a subquery.
    void add_reader(bool repeats) { is_kept_ = std::exchange(has_reader_, true) || repeats; }

    std::uint64_t estimated_rows() const override { return chunk_rows; }
    OperatorPointer read(std::vector<std::size_t> columns, QueryContext& context) const override;

    /// Puts each query that is read only once in its reader's place, where it streams and takes conditions.
    static void inline_unshared(Plan& plan);

private:
    const Chunk& rows(QueryContext& context) const;

    BoundQuery query_;
    bool has_reader_ = false;
    bool is_kept_ = false;
    mutable std::mutex mutex_;  // Guards the rows.
    mutable std::optional<Chunk> rows_;
};

struct SharedTables {
    /// By the query of each table of WITH. Null for a write that has no RETURNING.
    std::map<ast::QueryPtr, std::shared_ptr<SharedRows>> rows;
};

}  // namespace howdah
