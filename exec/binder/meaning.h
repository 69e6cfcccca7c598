// Which dialect's meaning a query has, where the same text means different things.
#pragma once
#include "exec/binder/binding.h"

namespace howdah::binder {

/// Whether `query` has PostgreSQL's meaning: by the setting `dialect`, or else if it has tables and all of them are
/// Postgres-style, as the catalog's relations and `generate_series` are.
bool has_postgres_meaning(const ast::Query& query, const Environment& environment);
bool has_postgres_meaning(const ast::Query& query, QueryContext& context);

/// Whether any of its tables is not Postgres-style, whatever the setting.
bool reads_clickhouse_table(const ast::Query& query, QueryContext& context);

/// What such a query is bound under. Within the binder, `Dialect::postgres` stands for the meaning.
Settings with_postgres_meaning(Settings settings);

}  // namespace howdah::binder
