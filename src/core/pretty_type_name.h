#pragma once
#include <string>

#include "core/type.h"

namespace howdah {

/// As `toTypeName` and DESCRIBE show it: `Type::name`, but with each named field of a Tuple on a line of its own.
std::string pretty_type_name(const Type& type);

}  // namespace howdah
