// Table functions that read what is stored: `merge`, and a view with parameters.
#pragma once
#include <optional>

#include "exec/binder/query.h"

namespace howdah::binder {

bool is_stored_function(const ast::TableFunction& function);

/// Nothing if `function` is neither.
std::optional<Relation> bind_stored_function(const ast::TableFunction& function, const Environment& environment,
                                             const Aliases& aliases);

}  // namespace howdah::binder
