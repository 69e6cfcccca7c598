// Names as PostgreSQL's functions read and write them.
#pragma once
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/postgres_types.h"

namespace howdah {
struct QueryContext;

/// In double quotes, unless it is in lower case and no keyword.
std::string quote_postgres_name(std::string_view name);

/// The parts of `a."B"`, with those that have no quotes in lower case. Throws if it is malformed.
std::vector<std::string> parse_postgres_name(std::string_view text);

/// `regclass`, `regtype` or another such type, which knows the names that the statement sees.
Type object_id_type(Oid flavour, const QueryContext& context);

/// Some columns of each row of a table, such as one of pg_catalog's. No rows while the statement is only described.
std::vector<Value::List> catalog_rows(const QueryContext& context, std::string_view table,
                                      const std::vector<std::string_view>& columns,
                                      std::string_view schema = "pg_catalog");

}  // namespace howdah
