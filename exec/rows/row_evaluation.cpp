#include "exec/rows/row_evaluation.h"

#include <algorithm>
#include <numeric>

#include "exec/operators/evaluator.h"
#include "exec/planner/planner.h"

namespace howdah {

void RowEvaluation::include_inputs(const ExpressionPointer& expression) {
    any_part(*expression, [&](const Expression& part) {
        if (part.is_column() && std::ranges::count(columns, part.column, &Expression::column) == 0) {
            columns.push_back(make_column(part.column, part.type, part.name));
        }
        return false;
    });
}

Chunk RowEvaluation::compute(const Expressions& expressions, const Chunk& rows, QueryContext& context) const {
    if (std::ranges::none_of(expressions, has_subquery)) {
        return Evaluator(expressions, ids_of(columns)).evaluate(rows);
    }
    // Correlated subqueries become joins, which do not keep the order of rows.
    auto numbered = std::make_shared<Chunk>(rows);
    auto* numbers =
        numbered->columns.emplace_back(Vector::allocate(TypeId::uint64, rows.rows)).mutable_values<std::uint64_t>();
    std::iota(numbers, numbers + rows.rows, 0);
    RowsNode node{columns, std::move(numbered)};
    node.columns.push_back(spare);
    Expressions results = expressions;
    results.push_back(spare);
    Chunk computed = run_query({.plan = {std::move(node)}, .results = std::move(results)}, context);
    const Vector order = computed.columns.back().flatten();
    computed.columns.pop_back();
    CountedVector<std::uint32_t> places(rows.rows);
    for (std::uint32_t row = 0; row < rows.rows; ++row) {
        places[order.values<std::uint64_t>()[row]] = row;
    }
    return computed.take(places);
}

Chunk RowEvaluation::filter(const ExpressionPointer& condition, const Chunk& rows, QueryContext& context) const {
    if (!condition || rows.rows == 0) {
        return rows;
    }
    const CountedVector<std::uint32_t> kept = true_rows(compute({condition}, rows, context).columns[0]);
    return kept.size() == rows.rows ? rows : rows.take(kept);
}

bool has_subquery(const ExpressionPointer& expression) {
    return expression && any_part(*expression, [](const Expression& part) { return part.subquery != nullptr; });
}

}  // namespace howdah
