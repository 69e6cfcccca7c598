#pragma once
#include "core/settings.h"
#include "core/type.h"
#include "sql/expression.h"

namespace howdah::binder {

/// `bind_type` for a cast. On the Postgres port, a name that both dialects know is PostgreSQL's, unless it is spelled
/// exactly as ClickHouse spells it.
Type bind_cast_type(const ast::TypeName& name, const Settings& settings);

}  // namespace howdah::binder
