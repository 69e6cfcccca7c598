// Finding the objects that a definition names, and naming those that it does not.
#pragma once
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "exec/statements/statement_context.h"
#include "sql/ddl.h"

namespace howdah::postgres {

/// `table`, `view`, `materialized view` or `sequence`.
std::string_view noun_of(const Table& table);
/// Throws wrong_object_type unless it is of this kind.
void require_kind(const Table& table, TableKind kind);

/// Locks a table for defining, once the user is found to have `privilege`. Null, with a notice, if `if_exists` finds
/// none.
TablePtr lock_relation(const ast::TableName& name, Privilege privilege, bool if_exists, StatementContext& context);
/// The table as it is now, locked for defining. Throws if it has been dropped.
TablePtr lock_again(ObjectId table, StatementContext& context);

/// The schema in which `name` is to be created, once the user is found to be allowed that.
DatabasePtr schema_to_create_in(const ast::TableName& name, bool temporary, StatementContext& context);
/// A schema of the current database. Throws invalid_schema_name.
DatabasePtr named_schema(const ast::Name& name, StatementContext& context);
/// The role that OWNER TO names. Throws unless the user `owns` the object and may act as that role.
ObjectId new_owner(const ddl::SetOwner& change, bool owns, StatementContext& context);
void require_ownership(bool owns, std::string_view noun, const std::string& name);

/// The table in `schema` that has an index of this name, or null.
TablePtr find_indexed_table(const Snapshot& snapshot, const Database& schema, std::string_view index);
/// Locks the name, and gives whether a table, type or index of the schema has it.
bool is_name_taken(const Database& schema, const std::string& name, StatementContext& context);
/// As `is_name_taken`, but throws duplicate_table or, given `if_not_exists`, tells the client.
bool claim_name(const Database& schema, const ast::Name& name, bool if_not_exists, StatementContext& context);

/// `table_columns_label`, cut to 63 bytes and numbered as PostgreSQL does.
std::string choose_name(const std::string& table, const std::vector<std::string>& columns, std::string_view label,
                        const std::function<bool(const std::string&)>& is_taken);
/// The name of an index or a constraint, cut as PostgreSQL cuts it.
std::string clipped(const ast::Name& name);

}  // namespace howdah::postgres
