// Every statement that acts on the database, by the file that has it. Those that act on the session are Session's.
#pragma once
#include "exec/statements/outcome.h"
#include "exec/statements/statement_context.h"
#include "sql/statement.h"

namespace howdah {

/// What a kind of statement may do, which says where it is allowed.
enum class Effect : std::uint8_t {
    reads,
    writes_rows,
    /// Changes definitions. While it is only described, it is not run at all.
    defines,
    /// As `defines`, but no rollback undoes it.
    irrevocable,
};
Effect effect_of(const ast::Statement& statement);

/// Runs a statement. Under `describe_only` it changes nothing, reads no rows, and finds the result's columns and the
/// parameters' types.
Outcome run_statement(const ast::Statement& statement, StatementContext& context);

// select.cpp and explain.cpp
Outcome run(const ast::SelectStatement& select, StatementContext& context);
Outcome run(const ast::Explain& explain, StatementContext& context);

// insert.cpp and copy.cpp
Outcome run(const ast::Insert& insert, StatementContext& context);
Outcome run(const ast::Copy& copy, StatementContext& context);
/// The data after `FORMAT name` in `sql`; nothing if it is the client's to send.
std::optional<std::string_view> inline_data(const ast::FormattedData& data, std::string_view sql);

// create.cpp and create_view.cpp
Outcome run(const ast::CreateDatabase& create, StatementContext& context);
Outcome run(const ast::CreateTable& create, StatementContext& context);
Outcome run(const ast::CreateView& create, StatementContext& context);
/// MODIFY QUERY. Call `check_dependent_views` on the result.
TablePtr modify_view_query(const TablePtr& view, const ast::Query& query, StatementContext& context);

// drop.cpp
Outcome run(const ast::DropDatabase& drop, StatementContext& context);
Outcome run(const ast::DropTable& drop, StatementContext& context);
Outcome run(const ast::Rename& rename, StatementContext& context);
Outcome run(const ast::Truncate& truncate, StatementContext& context);
Outcome run(const ast::Exchange& exchange, StatementContext& context);
Outcome run(const ast::DetachTable& detach, StatementContext& context);
Outcome run(const ast::AttachTable& attach, StatementContext& context);

// roles.cpp and grant.cpp
Outcome run(const ast::CreateRole& create, StatementContext& context);
Outcome run(const ast::AlterRole& alter, StatementContext& context);
Outcome run(const ast::DropRole& drop, StatementContext& context);
Outcome run(const ast::GrantRole& grant, StatementContext& context);
Outcome run(const ast::Grant& grant, StatementContext& context);
Outcome run(const ast::ShowGrants& show, StatementContext& context);

// dictionaries.cpp, sql_functions.cpp and kill.cpp
Outcome run(const ast::CreateDictionary& create, StatementContext& context);
Outcome run(const ast::DropDictionary& drop, StatementContext& context);
Outcome run(const ast::ReloadDictionaries& reload, StatementContext& context);
Outcome run(const ast::CreateFunction& create, StatementContext& context);
Outcome run(const ast::DropFunction& drop, StatementContext& context);
Outcome run(const ast::KillQuery& kill, StatementContext& context);

// alter.cpp
Outcome run(const ast::AlterTable& alter, StatementContext& context);

// update.cpp and locks.cpp
Outcome run(const ast::Update& update, StatementContext& context);
Outcome run(const ast::Delete& deletion, StatementContext& context);
Outcome run(const ast::LockTables& lock, StatementContext& context);
Outcome run(const ast::SetConstraints& set, StatementContext& context);

// postgres/statements.cpp
Outcome run(const ast::Definition& definition, StatementContext& context);

// ../backup/backup.cpp
Outcome run(const ast::Backup& statement, StatementContext& context);

// upkeep.cpp
Outcome run(const ast::Optimize& optimize, StatementContext& context);
Outcome run(const ast::CheckTable& check, StatementContext& context);
Outcome run(const ast::System& system, StatementContext& context);

// show.cpp
Outcome run(const ast::ShowDatabases& show, StatementContext& context);
Outcome run(const ast::ShowTables& show, StatementContext& context);
Outcome run(const ast::ShowCreateDatabase& show, StatementContext& context);
Outcome run(const ast::ShowCreateTable& show, StatementContext& context);
Outcome run(const ast::Describe& describe, StatementContext& context);
Outcome run(const ast::ExistsDatabase& exists, StatementContext& context);
Outcome run(const ast::ExistsTable& exists, StatementContext& context);

}  // namespace howdah
