// The statements of ddl.h, by the file that has each. They check rights themselves, since `authorize` does not know
// their objects.
#pragma once
#include "exec/statements/outcome.h"
#include "exec/statements/statement_context.h"
#include "sql/ddl.h"

namespace howdah::postgres {

// create_table.cpp
/// Whether the statement makes a Postgres-style table.
bool makes_postgres_table(const ast::CreateTable& create, StatementContext& context);
Outcome create_table(const ast::CreateTable& create, StatementContext& context);

// alter_table.cpp
/// Whether its `postgres` reading is the one to run. Throws if it has none, and the table needs it.
bool takes_postgres_reading(const ast::AlterTable& alter, StatementContext& context);
Outcome alter_table(const ast::AlterTable& alter, StatementContext& context);

// indexes.cpp
Outcome run(const ddl::CreateIndex& create, StatementContext& context);

// sequences.cpp
Outcome run(const ddl::CreateSequence& create, StatementContext& context);
Outcome run(const ddl::AlterSequence& alter, StatementContext& context);

// enums.cpp
Outcome run(const ddl::CreateEnum& create, StatementContext& context);
Outcome run(const ddl::AddEnumValue& add, StatementContext& context);
Outcome run(const ddl::RenameEnumValue& rename, StatementContext& context);

// schemas.cpp
Outcome run(const ddl::CreateSchema& create, StatementContext& context);
Outcome run(const ddl::CreateExtension& create, StatementContext& context);
Outcome run(const ddl::SetDatabaseSetting& set, StatementContext& context);

// views.cpp
Outcome run(const ddl::Refresh& refresh, StatementContext& context);

// statements.cpp
Outcome run(const ddl::AlterObject& alter, StatementContext& context);
Outcome run(const ddl::Drop& drop, StatementContext& context);
Outcome run(const ddl::Comment& comment, StatementContext& context);
Outcome run(const ddl::Maintain& maintain, StatementContext& context);
Outcome run(const ddl::Block& block, StatementContext& context);

}  // namespace howdah::postgres
