// The names of the enums that CREATE TYPE makes.
#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "catalog/definitions.h"
#include "exec/query_context.h"

namespace howdah {
class Snapshot;
}

namespace howdah::binder {

/// `name` may have its schema before a dot. It matches exactly or else in lower case, and never hides a type of
/// PostgreSQL's own. Null if there is none.
EnumTypePtr find_enum(const std::string& name, const Snapshot& snapshot, std::string_view current);

/// The enum, or the array of one, that `name` stands for.
std::optional<Type> find_declared_type(const ast::TypeName& name, const QueryContext& context);

}  // namespace howdah::binder
