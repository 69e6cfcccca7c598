#include "exec/planner/volatility.h"

#include <algorithm>

namespace howdah {
namespace {

bool is_volatile_itself(const Expression& part) {
    return (part.function && !part.function->is_deterministic) || (part.subquery && is_volatile(part.subquery->query));
}

}  // namespace

bool any_part(Plan& plan, const ExpressionTest& test) {
    bool found = false;
    for_each_expression(plan, [&](const ExpressionPointer& value) { found = found || any_part(*value, test); });
    return found || std::ranges::any_of(plan.inputs, [&](Plan& input) { return any_part(input, test); });
}

bool any_part(BoundQuery query, const ExpressionTest& test) {
    return any_part(query.plan, test) ||
           std::ranges::any_of(query.results, [&](const ExpressionPointer& result) { return any_part(*result, test); });
}

bool is_volatile(const Expression& expression) {
    return any_part(expression, is_volatile_itself);
}

bool is_volatile(const BoundQuery& query) {
    return any_part(query, is_volatile_itself);
}

}  // namespace howdah
