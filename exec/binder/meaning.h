// Which dialect's meaning a query has, where the same text means different things.
#pragma once
#include "exec/binder/binding.h"

namespace howdah::binder {

/// Whether `query` has PostgreSQL's meaning: by the setting `dialect`, or else if it has tables and all of them are
/// Postgres-style, as the catalog's relations and `generate_series` are.
bool has_postgres_meaning(const ast::Query& query, const Environment& environment);

/// What such a query is bound under. Within the binder, `Dialect::postgres` stands for the meaning.
Settings with_postgres_meaning(Settings settings);

}  // namespace howdah::binder
