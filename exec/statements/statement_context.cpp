#include "exec/statements/statement_context.h"

#include "exec/binder/binder.h"
#include "exec/engines/table_sources.h"
#include "exec/operators/evaluator.h"
#include "exec/planner/planner.h"

namespace howdah {

ast::TableName make_table_name(std::string_view database, std::string_view table, bool quoted) {
    ast::TableName name{.table = {.text = std::string(table), .quoted = quoted}};
    if (!database.empty()) {
        name.database = ast::Name{.text = std::string(database)};
    }
    return name;
}

StatementContext::StatementContext(Transaction& open_transaction, TableKeysCache& keys, Cancellation& cancellation)
    : transaction(open_transaction), table_keys(keys), cancellation_(cancellation) {
    query.cancellation = &cancellation;
    query.open_table = [this](std::string_view database, std::string_view name, bool quoted) {
        const Snapshot snapshot = transaction.snapshot();
        return open_source(transaction, snapshot,
                           snapshot.table(make_table_name(database, name, quoted), query.database));
    };
}

BoundQuery StatementContext::bind(const ast::Query& select, std::span<const Type> expected) {
    const auto timeout = query.settings.statement_timeout;
    BoundQuery bound = bind_query(select, query, expected);
    restart_timeout_if_changed(timeout);
    return bound;
}

void StatementContext::apply(const ast::Settings& settings) {
    if (!settings.empty()) {
        const auto timeout = query.settings.statement_timeout;
        apply_settings(settings, query.settings);
        restart_timeout_if_changed(timeout);
    }
}

void StatementContext::restart_timeout_if_changed(std::chrono::milliseconds before) {
    if (query.settings.statement_timeout != before) {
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
                    found->system != nullptr ? "system table" : "view")
            .at(name.table.offset);
    }
    return found;
}

}  // namespace howdah
