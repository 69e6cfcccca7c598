#include "exec/statements/statement_context.h"

#include "catalog/login.h"
#include "exec/binder/binder.h"
#include "exec/engines/table_sources.h"
#include "exec/operators/evaluator.h"
#include "exec/planner/planner.h"
#include "exec/session.h"

namespace howdah {

ast::TableName make_table_name(std::string_view database, std::string_view table, bool quoted) {
    ast::TableName name{.table = {.text = std::string(table), .quoted = quoted}};
    if (!database.empty()) {
        name.database = ast::Name{.text = std::string(database)};
    }
    return name;
}

UserLimits limits_of(const Login& login) {
    if (login.user().definition.is_superuser) {
        return {};
    }
    Settings settings;
    apply_settings(login.settings(), settings);
    return {.readonly = settings.readonly != 0,
            .memory_bytes = settings.max_memory_usage,
            .time = settings.statement_timeout};
}

StatementContext::StatementContext(Transaction& open_transaction, TableKeysCache& keys, Cancellation& cancellation)
    : transaction(open_transaction), table_keys(keys), cancellation_(cancellation) {
    query.cancellation = &cancellation;
    query.transaction = &transaction;
    query.notice = [this](const Error& notice) {
        if (client != nullptr) {
            client->notice(notice);
        }
    };
    query.open_table = [this](std::string_view database, std::string_view name, bool quoted) {
        const Snapshot snapshot = transaction.snapshot();
        return open_source(transaction, snapshot,
                           snapshot.table(make_table_name(database, name, quoted), query.database),
                           {query.database, &query.settings});
    };
}

/// A statement's own SETTINGS may not lift what keeps its session or its transaction from writing.
static void require_still_read_only(const ast::Settings& assignments, const Settings& before) {
    const auto is_read_only = [](const Settings& settings) {
        return settings.readonly != 0 || settings.show("transaction_read_only") == "on";
    };
    if (assignments.empty() || !is_read_only(before)) {
        return;
    }
    Settings after = before;
    apply_settings(assignments, after);
    if (!is_read_only(after)) {
        throw Error(SqlState::read_only_sql_transaction, "SETTINGS cannot make a read-only statement writable")
            .at(assignments[0].name.offset);
    }
}

BoundQuery StatementContext::bind(const ast::Query& select, std::span<const Type> expected) {
    const auto timeout = query.settings.statement_timeout;
    require_still_read_only(select.settings, query.settings);
    BoundQuery bound = bind_query(select, query, expected);
    enforce_limits(timeout);
    return bound;
}

void StatementContext::apply(const ast::Settings& settings) {
    const auto timeout = query.settings.statement_timeout;
    if (!settings.empty()) {
        require_still_read_only(settings, query.settings);
        apply_settings(settings, query.settings);
    }
    const auto search_path = query.settings.others.find("search_path");
    transaction.follow_search_path(search_path == query.settings.others.end() ? nullptr : &search_path->second);
    enforce_limits(timeout);
}

void StatementContext::notice_missing(std::string_view kind, const ast::Name& name) const {
    client->notice(Error(SqlState::successful_completion, "{} \"{}\" does not exist, skipping", kind, name.text));
}

/// The stricter of two limits, where zero is none.
template <typename T>
static T stricter(T first, T second) {
    return first == T() || second == T() ? std::max(first, second) : std::min(first, second);
}

void StatementContext::enforce_limits(std::chrono::milliseconds timeout_before) {
    query.settings.statement_timeout = stricter(query.settings.statement_timeout, limits.time);
    memory.limit = query.settings.max_memory_usage = stricter(query.settings.max_memory_usage, limits.memory_bytes);
    if (query.settings.statement_timeout != timeout_before) {
        cancellation_.check();
        cancellation_.restart(query.settings.statement_timeout);
    }
}

Vector StatementContext::evaluate(const ExpressionPointer& expression) {
    if (expression->is_constant()) {
        return expression->constant;
    }
    return Evaluator({resolve_subqueries(expression, query)}).evaluate({.rows = 1}).columns[0];
}

bool StatementContext::matches(const std::string& name, const std::optional<ast::NamePattern>& like) {
    if (!like) {
        return true;
    }
    const auto text = [](const std::string& value) { return make_constant(TypeId::string, Value::string(value)); };
    const Vector result =
        evaluate(make_call(like->ignore_case ? "ilike" : "like", {text(name), text(like->pattern)}, query.settings));
    return (result.value_at(0).as_integer() != 0) != like->negated;
}

TablePtr StatementContext::table(const ast::TableName& name) {
    return transaction.snapshot().table(name, query.database);
}

TablePtr StatementContext::lock_rows(const ast::TableName& name, LockMode mode) {
    TablePtr found = describe_only() ? table(name) : transaction.lock_table(name, query.database, mode);
    while (found->definition.view_target != no_object) {
        const TablePtr target = holder_of(transaction.snapshot(), found);
        if (const TablePtr locked = describe_only() ? target : transaction.lock_table(target->id, mode)) {
            found = locked;
        }
    }
    if (!found->format) {
        throw Error(SqlState::wrong_object_type, "\"{}\" is a {} and stores no rows", found->name,
                    found->system != nullptr
                        ? "system table"
                        : found->definition.engine() + (found->definition.storage.engine ? " table" : ""))
            .with_hint("Name one of the tables that it reads.")
            .at(name.table.offset);
    }
    return found;
}

}  // namespace howdah
