// Names as PostgreSQL's functions read and write them.
#pragma once
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/postgres_types.h"
#include "sql/postgres_quoting.h"

namespace howdah {
struct QueryContext;
namespace postgres {
struct Scene;
}

/// The parts of `a."B"`, with those that have no quotes in lower case. Throws if it is malformed.
std::vector<std::string> parse_postgres_name(std::string_view text);

/// `regclass`, `regtype` or another such type, which knows the names that the statement sees.
Type object_id_type(Oid flavour, const QueryContext& context);

/// Shows `look` the catalog as the statement sees it, unless that is only described.
void with_scene(const QueryContext& context, const std::function<void(const postgres::Scene&)>& look);

/// For each row of a relation such as pg_class, by its OID: whether its bare name finds it.
std::map<Int128, bool> visible_objects(const QueryContext& context, std::string_view table,
                                       std::string_view name_column, std::string_view schema_column);

/// Some columns of each row of a table, such as one of pg_catalog's. No rows while the statement is only described.
std::vector<Value::List> catalog_rows(const QueryContext& context, std::string_view table,
                                      const std::vector<std::string_view>& columns,
                                      std::string_view schema = "pg_catalog");

}  // namespace howdah
