#include "exec/operators/fill/fill.h"
#include "exec/planner/builder.h"

namespace howdah {

Relation Builder::build(const FillNode& node, const Plan& plan, const Demand& demand) {
    std::vector<Computed> columns;
    for (const ExpressionPointer& column : node.columns) {
        columns.push_back({column->column, column});
    }
    Relation relation = build_extended(plan.inputs[0], {}, columns);
    relation.ranges.clear();
    relation.rows = make_fill(std::move(relation.rows), node.spec, demand.limit, context_);
    return relation;
}

}  // namespace howdah
