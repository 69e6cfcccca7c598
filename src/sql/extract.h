#pragma once
#include "sql/expression.h"

namespace howdah::ast {

/// `EXTRACT(field FROM x)` is the operator `extract('field', x)`. This gives ClickHouse's call for it, such as
/// `toHour(x)`, or null for a field that only PostgreSQL knows.
ExpressionPtr clickhouse_extract(const Call& extract);

}  // namespace howdah::ast
