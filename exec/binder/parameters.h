// `$1`: a typed value, whose type comes from the client or else from where it stands.
#pragma once
#include <string_view>

#include "exec/binder/binding.h"

namespace howdah::binder {

/// A constant. While the statement is only described it is a column that no plan makes, so that nothing is folded.
/// An untyped parameter takes the `expected` type, or String.
ExpressionPointer bind_parameter(const ast::Parameter& parameter, const Type* expected, QueryContext& context);

bool is_comparison(std::string_view function);

/// Whether `id` is of such a column.
bool is_unknown_parameter(ColumnId id);

/// Whether `expression` is a parameter that has no type yet.
bool is_untyped_parameter(const ast::Expression& expression, const QueryContext& context);

/// The type for a parameter that is compared with `other`. It holds what the client may send without rounding it.
Type type_to_compare_with(const Expression& other);

/// The type for the parameter at `position` of a call. Those of `arguments` that are null are untyped too.
Type type_for_argument(std::string_view function, const Expressions& arguments, std::size_t position,
                       const Environment& environment);

/// `make_call` for what a user wrote. It copes with a function that needs a constant and gets a parameter whose value
/// is not yet known. On the Postgres port, a quoted constant that the function does not take as text is read as a type
/// that it does take.
ExpressionPointer make_user_call(std::string_view function, Expressions arguments, const Environment& environment);

}  // namespace howdah::binder
