#pragma once
#include "core/settings.h"
#include "exec/expression.h"

namespace howdah::binder {

/// `value.name`: a Tuple's field, that field of each Tuple in an Array, or one of ClickHouse's subcolumns `null`,
/// `size0`, `size`, `keys` and `values`. Null if the type has no such part.
ExpressionPointer subcolumn_of(const ExpressionPointer& value, const std::string& name, const Settings& settings);

/// The same for a `path` of names between dots. Throws if there is no such part.
ExpressionPointer subcolumn_at(ExpressionPointer value, std::string_view path, const Settings& settings);

}  // namespace howdah::binder
