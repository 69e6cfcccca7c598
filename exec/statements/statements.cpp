#include "exec/statements/statements.h"
#include "exec/rows/written_rows.h"
#include "exec/statements/authorize.h"
#include "exec/statements/insert_into_file.h"
#include "exec/statements/writing_tables.h"

namespace howdah {

template <typename... Nodes>
static bool is_one_of(const ast::Statement& statement) {
    return ((statement.as<Nodes>() != nullptr) || ...);
}

Effect effect_of(const ast::Statement& statement) {
    if (const auto* insert = statement.as<ast::Insert>(); insert != nullptr && insert->function) {
        return Effect::irrevocable;
    }
    if (const auto* copy = statement.as<ast::Copy>()) {
        return copy->direction == ast::Copy::Direction::from_client ? Effect::writes_rows : Effect::reads;
    }
    if (is_one_of<ast::Insert, ast::Update, ast::Delete, ast::AlterTable>(statement) || has_writing_tables(statement)) {
        return Effect::writes_rows;
    }
    if (is_one_of<ast::CreateDatabase, ast::CreateTable, ast::CreateView, ast::CreateDictionary, ast::DropDictionary,
                  ast::CreateFunction, ast::DropFunction, ast::DropDatabase, ast::DropTable, ast::Rename, ast::Truncate,
                  ast::Exchange, ast::DetachTable, ast::AttachTable, ast::CreateRole, ast::AlterRole, ast::DropRole,
                  ast::GrantRole, ast::Grant, ast::Definition>(statement)) {
        return Effect::defines;
    }
    if (const auto* backup = statement.as<ast::Backup>()) {
        return backup->is_restore ? Effect::defines : Effect::irrevocable;
    }
    return is_one_of<ast::Optimize, ast::ReloadDictionaries, ast::System>(statement) ? Effect::irrevocable
                                                                                     : Effect::reads;
}

Outcome run_statement(const ast::Statement& statement, StatementContext& context) {
    if (const auto* insert = statement.as<ast::Insert>(); insert != nullptr && insert->function) {
        return insert_into_file(*insert, *insert->function, context);
    }
    if (statement.on_cluster) {  // With ZooKeeper, the Coordinator has taken it.
        throw Error(SqlState::object_not_in_prerequisite_state, "ON CLUSTER needs ZooKeeper")
            .with_hint("Give [zookeeper] hosts in the configuration file.")
            .at(statement.on_cluster->offset);
    }
    if (has_writing_tables(statement)) {
        const WrittenRows written;
        return run_statement(run_writing_tables(statement, context), context);
    }
    authorize(statement, context);
    const MemoryBudgetScope budget(&context.memory);
    if (context.describe_only() && effect_of(statement) >= Effect::defines && !is_one_of<ast::Backup>(statement)) {
        if (const auto* create = statement.as<ast::CreateTable>(); create != nullptr && create->as_query) {
            context.bind(*create->as_query);
        }
        return {};
    }
    return std::visit(
        [&](const auto& node) -> Outcome {
            if constexpr (requires { run(node, context); }) {
                return run(node, context);
            } else {
                throw Error(SqlState::internal_error, "a session's own statement was passed on");
            }
        },
        statement.node);
}

}  // namespace howdah
