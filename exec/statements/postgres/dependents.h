// What depends on a table, a sequence or a type, and what CASCADE does to it.
#pragma once
#include <string>
#include <vector>

#include "exec/statements/statement_context.h"

namespace howdah::postgres {

/// Throws dependent_objects_still_exist, or else tells the client that `dependent` goes. Both are such as `table t`.
void allow_cascade(const std::string& dropped, const std::string& dependent, bool cascade, StatementContext& context);

/// Drops tables, views or sequences, which may depend on each other, with the sequences that they own.
/// Rights are the caller's to check.
void drop_relations(std::vector<ObjectId> relations, bool cascade, StatementContext& context);
void drop_type(const EnumType& type, bool cascade, StatementContext& context);

/// Adds to `tables` those that reference one of them, or throws if there are any and `cascade` is not set.
void add_referencing_tables(std::vector<TablePtr>& tables, bool cascade, StatementContext& context);

/// Renames a table, or moves it to another schema with its sequences. The views that read it follow.
void move_relation(const Table& table, const Database& schema, const ast::Name& name, StatementContext& context);

}  // namespace howdah::postgres
