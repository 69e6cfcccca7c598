#pragma once
#include "core/settings.h"
#include "core/type.h"
#include "sql/expression.h"

namespace howdah::binder {

/// The type of a column of a Postgres-style table, without Nullable; an array's elements are Nullable. Nothing for a
/// name that PostgreSQL lacks, such as an enum's or `UInt8`, or an array of one. Throws for a type that Howdah lacks.
std::optional<Type> find_postgres_column_type(const ast::TypeName& name);

/// `bind_type` for a cast. On the Postgres port, a name that both dialects know is PostgreSQL's, unless it is spelled
/// exactly as ClickHouse spells it.
Type bind_cast_type(const ast::TypeName& name, const Settings& settings);

}  // namespace howdah::binder
