#pragma once
#include "exec/statements/statement_context.h"
#include "sql/ddl.h"

namespace howdah::postgres {

/// Locks a type that the user owns. Null, with a notice, if `if_exists` finds none.
EnumTypePtr lock_type(const ast::TableName& name, bool if_exists, StatementContext& context);

/// Stores `changed` in place of `type`, and converts every column of that type. Labels keep their meaning by their
/// text, unless one is renamed.
void store_type(const EnumType& type, EnumType changed, StatementContext& context);

void alter_type(const ddl::AlterObject& alter, StatementContext& context);

}  // namespace howdah::postgres
