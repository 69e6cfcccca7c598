// The tables of WITH.
#pragma once
#include "exec/binder/query.h"

namespace howdah::binder {

/// Nothing if no WITH in reach defines the name.
std::optional<Relation> bind_common_table(const ast::Name& name, const Environment& environment);

/// A query whose copies all give the same rows, as long as it reads no outer row.
BoundQuery run_once(BoundQuery query, const Environment& environment);

}  // namespace howdah::binder
