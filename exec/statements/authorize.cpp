#include "exec/statements/authorize.h"

#include "catalog/login.h"
#include "exec/engines/table_sources.h"
#include "exec/statements/statements.h"
#include "exec/statements/view_query.h"

namespace howdah {
namespace {

using enum Privilege;

/// What each kind of statement takes. A name that is not found is left for the statement to report.
class Rules {
public:
    explicit Rules(StatementContext& context)
        : transaction_(context.transaction),
          rights_(transaction_.rights()),
          snapshot_(transaction_.latest_snapshot()),
          current_(context.query.database) {}

    void check(const ast::Insert& statement) { need_rows(insert, statement.table); }
    void check(const ast::Update& statement) { need_rows(update, statement.table); }
    void check(const ast::Delete& statement) { need_rows(delete_rows, statement.table); }
    void check(const ast::Optimize& statement) { need_rows(alter, statement.table); }
    void check(const ast::CheckTable& statement) { need(select, statement.table); }
    void check(const ast::DetachTable& statement) { need(drop, statement.table); }
    void check(const ast::ShowCreateTable& statement) { need_any(statement.table); }

    void check(const ast::CreateDictionary& statement) { need_name(statement.dictionary, statement.or_replace); }
    void check(const ast::DropDictionary& statement) { need(drop, statement.dictionary); }

    void check(const ast::ReloadDictionaries& statement) {
        if (statement.dictionary) {
            need(alter, *statement.dictionary);
        } else {
            rights_.require_superuser("reload all dictionaries");
        }
    }

    void check(const ast::Copy& statement) {
        if (statement.direction == ast::Copy::Direction::from_client) {
            need_rows(insert, std::get<ast::TableName>(statement.subject));
        }
    }

    void check(const ast::Describe& statement) {
        if (const auto* name = std::get_if<ast::TableName>(&statement.subject.source)) {
            need_any(*name);
        }
    }

    void check(const ast::CreateDatabase& /*statement*/) {
        if (!rights_.can_create_databases()) {
            throw Error(SqlState::insufficient_privilege, "permission denied to create a database")
                .with_hint("It takes ALTER USER with CREATEDB, or GRANT CREATE ON *.*.");
        }
    }

    void check(const ast::DropDatabase& statement) {
        if (const DatabasePtr database = snapshot_.find_database(statement.name)) {
            rights_.require(drop, *database);
            for (const TablePtr& table : snapshot_.tables(*database)) {
                transaction_.require(drop, *table);
            }
        }
    }

    void check(const ast::CreateTable& statement) {
        if (statement.temporary) {
            rights_.require(temporary, *snapshot_.database({current_, true}));
        } else {
            need_name(statement.table, statement.or_replace);
        }
        if (statement.clone) {
            need_rows(select, *statement.as_table);
        } else if (statement.as_table) {
            need_any(*statement.as_table);
        }
    }

    void check(const ast::CreateView& statement) {
        if (!statement.temporary) {
            need_name(statement.view, statement.or_replace);
        }
        // The rights to what a view without these reads are checked as its query is bound.
        if (statement.materialized && (statement.to || statement.storage.engine || statement.storage.order_by)) {
            need_source(*statement.query);
        }
        if (statement.to) {
            need_rows(select, *statement.to);
            need_rows(insert, *statement.to);
        }
    }

    /// PostgreSQL's own definitions check rights as they find their objects.
    void check(const ast::Definition& /*statement*/) {}

    void check(const ast::DropTable& statement) {
        for (const ast::TableName& name : statement.tables) {
            need(drop, name);
        }
    }

    void check(const ast::Truncate& statement) {
        if (statement.database) {
            rights_.require_superuser("truncate the tables of a database");
        }
        for (const ast::TableName& name : statement.tables) {
            need_rows(truncate, name);
        }
    }

    void check(const ast::Rename& statement) {
        if (statement.databases) {
            return rights_.require_superuser("rename a database");
        }
        for (const auto& [from, to] : statement.pairs) {
            need_move(from, to);
        }
    }

    void check(const ast::Exchange& statement) {
        need_move(statement.first, statement.second);
        need_move(statement.second, statement.first);
    }

    void check(const ast::AttachTable& statement) {
        rights_.require(create, *snapshot_.database_of(statement.table, current_));
    }

    void check(const ast::AlterTable& statement) {
        for (const ast::AlterCommand& command : statement.commands) {
            check_command(command, statement.table);
        }
    }

    void check(const ast::System& statement) {
        if (statement.action == ast::System::Action::drop_replica) {
            rights_.require_superuser("drop a replica");
        } else if (statement.table) {
            need_rows(alter, *statement.table);
        } else {
            rights_.require_superuser("run SYSTEM on all tables");
        }
    }

    void check(const ast::AlterRole& statement) {
        const ast::RoleOptions& options = statement.options;
        const RolePtr role = snapshot_.find_role(statement.name);
        const bool changes_more = statement.new_name || options.login || options.superuser || options.create_database ||
                                  options.create_role || !options.member_of.empty() || !options.settings.empty() ||
                                  options.reset_settings;
        if (changes_more || !role || role->id != transaction_.login().user().id) {
            rights_.require_superuser("change anything of a role but your own password");
        }
    }

    void check(const ast::Grant& statement) {
        using Kind = ast::GrantTarget::Kind;
        for (const ast::GrantTarget& target : statement.targets) {
            if (target.kind == Kind::everything) {
                rights_.require_superuser("change privileges on all databases");
            } else if (target.kind == Kind::table || target.kind == Kind::sequence) {
                const TablePtr table = snapshot_.table(target.table, current_);
                need_ownership(rights_.owns(*snapshot_.database_of(*table), *table), table->name);
            } else {
                const DatabasePtr database = snapshot_.database_of(target.table, current_);
                need_ownership(rights_.owns(*database), database->name);
            }
        }
    }

    void check(const ast::ShowGrants& statement) {
        if (statement.role && !rights_.has_role(snapshot_.role(*statement.role)->id)) {
            rights_.require_superuser("see the grants of others");
        }
    }

private:
    TablePtr need(Privilege privilege, const ast::TableName& name) {
        TablePtr table = snapshot_.find_table(name, current_);
        if (table) {
            transaction_.require(privilege, *table);
        }
        return table;
    }

    /// What is done to the rows of a materialized view with TO is done to its target.
    void need_rows(Privilege privilege, const ast::TableName& name) {
        if (const TablePtr table = need(privilege, name)) {
            transaction_.require(privilege, *holder_of(snapshot_, table));
        }
    }

    TablePtr need_any(const ast::TableName& name) {
        TablePtr table = snapshot_.find_table(name, current_);
        if (table && !rights_.can_see(*snapshot_.database_of(*table), *table)) {
            transaction_.require(select, *table);
        }
        return table;
    }

    void need_name(const ast::TableName& name, bool replaces) {
        const DatabasePtr database = snapshot_.database_of(name, current_);
        rights_.require(create, *database);
        if (replaces) {
            need(drop, {ast::Name{database->name, true}, {name.table.text, true}});
        }
    }

    /// As much as it would take to copy the table and drop it.
    void need_move(const ast::TableName& from, const ast::TableName& to) {
        need(select, from);
        need(drop, from);
        need_name(to, false);
    }

    void need_source(const ast::Query& query) {
        if (const ast::TableName* source = source_name(query)) {
            need_rows(select, *source);
        }
    }

    static void need_ownership(bool owns, const std::string& name) {
        if (!owns) {
            throw Error(SqlState::insufficient_privilege, "permission denied to change the privileges on \"{}\"", name)
                .with_hint("Only its owner or a superuser may do that.");
        }
    }

    void check_command(const ast::AlterCommand& command, const ast::TableName& table) {
        using Kind = ast::AlterCommand::Kind;
        switch (command.kind) {
            case Kind::update:
            case Kind::clear_column: return need_rows(update, table);
            case Kind::delete_rows:
            case Kind::detach_partition:
            case Kind::drop_partition:
            case Kind::drop_detached: return need_rows(delete_rows, table);
            case Kind::move_partition:
                need_rows(select, table);
                need_rows(delete_rows, table);
                return need_rows(insert, *command.other_table);
            case Kind::replace_partition: need_rows(delete_rows, table); [[fallthrough]];
            case Kind::attach_partition:
                need_rows(insert, table);
                return command.other_table ? need_rows(select, *command.other_table) : void();
            case Kind::modify_query: need_source(*command.query); [[fallthrough]];
            default: return need_rows(alter, table);
        }
    }

    Transaction& transaction_;
    const Rights& rights_;
    const Snapshot snapshot_;
    const std::string& current_;
};

}  // namespace

void authorize(const ast::Statement& statement, StatementContext& context) {
    const bool changes = effect_of(statement) != Effect::reads;
    if (changes && !context.describe_only() && context.limits.readonly) {
        throw Error(SqlState::read_only_sql_transaction, "user \"{}\" is read-only", context.query.user);
    }
    if (context.transaction.rights().is_superuser()) {
        return;
    }
    std::visit(
        [&](const auto& node) {
            if constexpr (requires(Rules rules) { rules.check(node); }) {
                Rules(context).check(node);
            } else if (changes) {
                context.transaction.rights().require_superuser("run this statement");
            }
        },
        statement.node);
}

}  // namespace howdah
