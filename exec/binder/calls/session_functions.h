// Functions whose value is known when they are bound: it comes from the session, or from an argument's type.
#pragma once
#include "exec/binder/binding.h"

namespace howdah::binder {

bool is_session_function(std::string_view name);

/// Requires: `is_session_function(call.name)`.
ExpressionPointer bind_session_function(const ast::Call& call, const Expressions& arguments,
                                        const Environment& environment);

/// What SQL writes without parentheses, such as CURRENT_DATE. Null for any other name.
ExpressionPointer bind_bare_function(const ast::Name& name, const Environment& environment);

}  // namespace howdah::binder
