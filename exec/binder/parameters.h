// `$1`: a typed value, whose type comes from the client or else from where it stands.
#pragma once
#include <string_view>

#include "exec/expression.h"
#include "exec/query_context.h"
#include "sql/expression.h"

namespace howdah::binder {

/// A constant. While the statement is only described it is a column that no plan makes, so that nothing is folded.
/// An untyped parameter takes the `expected` type, or String.
ExpressionPointer bind_parameter(const ast::Parameter& parameter, const Type* expected, QueryContext& context);

/// Whether `id` is of such a column.
bool is_unknown_parameter(ColumnId id);

/// Whether `expression` is a parameter that has no type yet.
bool is_untyped_parameter(const ast::Expression& expression, const QueryContext& context);

/// The type for a parameter that is compared with `other`. It holds what the client may send without rounding it.
Type type_to_compare_with(const Expression& other);

/// The type for the parameter at `position` of a call. Those of `arguments` that are null are untyped too.
Type type_for_argument(std::string_view function, const Expressions& arguments, std::size_t position,
                       const Settings& settings);

/// `make_call`, also where the function needs a constant and gets a parameter whose value is not yet known.
ExpressionPointer make_call_with_parameters(std::string_view function, Expressions arguments, const Settings& settings);

}  // namespace howdah::binder
