// PostgreSQL's set-returning functions. Each gives its rows as arrays, which an array join then opens.
#pragma once
#include <string>
#include <vector>

#include "exec/binder/binding.h"

namespace howdah::binder {

/// The rows of a call: an array for each column, all of one length and none of them NULL.
struct RowArrays {
    Expressions arrays;
    /// Empty for a single column, which is named after its function or alias.
    std::vector<std::string> names;
};

bool is_set_function(std::string_view name);

/// Requires: `is_set_function(name)`.
RowArrays bind_set_function(std::string_view name, const Expressions& arguments, const Environment& environment);

/// 1, 2, ... for the elements of `array`.
ExpressionPointer ordinals_of(const ExpressionPointer& array, const Environment& environment);

/// `array`, with NULL as an empty one.
ExpressionPointer empty_if_null(const ExpressionPointer& array, const Settings& settings);

}  // namespace howdah::binder
