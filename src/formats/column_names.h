#pragma once
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/type.h"

namespace howdah {

/// The column of this name or, failing that, the one whose name differs only by case, spaces and underscores.
std::optional<std::size_t> find_column(const Schema& columns, std::string_view name);

/// What a column without a name is called: `c1`, `c2` and so on.
std::string name_by_position(std::size_t position);

/// A header's fields as names: trimmed, none empty, and with `_2`, `_3` and so on after those that repeat.
std::vector<std::string> distinct_names(const std::vector<std::string>& fields);

}  // namespace howdah
