#pragma once
#include <mutex>

#include "exec/planner/external_rows.h"
#include "exec/planner/plan.h"

namespace howdah {

/// A volatile table of WITH. Its query runs once, so that all who read it in a statement see the same rows.
class SharedRows final : public ExternalRows {
public:
    explicit SharedRows(BoundQuery query) : query_(std::move(query)) {}

    const BoundQuery& query() const { return query_; }
    /// Notes one more RowsNode of it. One that `repeats` is part of a subquery or a recursion.
    void add_reader(bool repeats) { reads_ += repeats ? 2 : 1; }

    std::uint64_t estimated_rows() const override { return chunk_rows; }
    OperatorPointer read(std::vector<std::size_t> columns, QueryContext& context) const override;

    /// Puts each query that is read only once in its reader's place, where it streams and takes conditions.
    static void inline_unshared(Plan& plan);

private:
    BoundQuery query_;
    std::size_t reads_ = 0;
    mutable std::mutex mutex_;  // Guards the rows.
    mutable std::optional<Chunk> rows_;
};

}  // namespace howdah
