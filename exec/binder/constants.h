// Values that must be known before a query runs.
#pragma once
#include "exec/binder/binding.h"

namespace howdah::binder {

/// `value` as a constant, with its subqueries run. Null if it is not known while the statement is only described.
/// Throws if it reads a column, naming it as an argument of `clause`.
ExpressionPointer evaluate_constant(const ExpressionPointer& value, std::string_view clause, QueryContext& context);

/// A constant, if only subqueries that stand alone keep `value` from being one and the statement is being run.
/// Otherwise `value` itself.
ExpressionPointer with_subqueries_run(const ExpressionPointer& value, QueryContext& context);

/// `{name:Type}`, as the parser gives it.
ExpressionPointer bind_query_parameter(const ast::Call& call, const Environment& environment);

inline ExpressionPointer make_count(std::uint64_t count) {
    return make_constant(TypeId::uint64, Value::integer(count));
}

}  // namespace howdah::binder
