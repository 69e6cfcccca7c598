// The actions of ALTER that any table, view or sequence takes. It is locked for defining.
#pragma once
#include "exec/statements/statement_context.h"
#include "sql/ddl.h"

namespace howdah::postgres {

void change(const ddl::SetOwner& set, const Table& table, StatementContext& context);
void change(const ddl::SetSchema& set, const Table& table, StatementContext& context);
void change(const ddl::RenameTo& rename, const Table& table, StatementContext& context);
void change(const ddl::StorageHint& hint, const Table& table, StatementContext& context);

}  // namespace howdah::postgres
