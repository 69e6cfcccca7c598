#include "exec/planner/shared_rows.h"

#include "exec/operators/sources.h"
#include "exec/planner/planner.h"

namespace howdah {

const Chunk& SharedRows::rows(QueryContext& context) const {
    const std::lock_guard lock(mutex_);
    return rows_ ? *rows_ : rows_.emplace(run_query(query_, context));
}

OperatorPointer SharedRows::read(std::vector<std::size_t> columns, QueryContext& context) const {
    return make_sequence("Shared rows", nullptr, [self = shared_from_this(), columns, &context](Operator* /*input*/) {
        const Chunk& all = self->rows(context);
        Chunk wanted{.rows = all.rows};
        for (const std::size_t position : columns) {
            wanted.columns.push_back(all.columns[position]);
        }
        return rows_of(std::move(wanted));
    });
}

void SharedRows::inline_unshared(Plan& plan) {
    const auto* node = std::get_if<RowsNode>(&plan.node);
    if (const auto* shared = node != nullptr ? dynamic_cast<const SharedRows*>(node->external.get()) : nullptr;
        shared != nullptr && !shared->is_kept_) {
        ComputeNode results;
        for (std::size_t i = 0; i < node->columns.size(); ++i) {
            results.columns.push_back({node->columns[i]->column, shared->query_.results[i]});
        }
        plan = plan_of(std::move(results), shared->query_.plan);
    }
    for (Plan& input : plan.inputs) {
        inline_unshared(input);
    }
}

}  // namespace howdah
