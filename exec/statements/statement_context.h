#pragma once
#include <memory>
#include <string_view>

#include "catalog/transaction.h"
#include "exec/planner/plan.h"
#include "exec/query_context.h"
#include "exec/session.h"

namespace howdah {
class TableKeysCache;

/// What one statement runs in, or is described in. The session fills in `query`.
struct StatementContext {
    StatementContext(Transaction& open_transaction, TableKeysCache& keys, Cancellation& cancellation);

    Transaction& transaction;
    TableKeysCache& table_keys;
    QueryContext query;
    /// Null while the statement is only described.
    Client* client = nullptr;
    /// The whole text that the statement was parsed from.
    std::string_view sql;

    bool describe_only() const { return query.describe_only; }

    /// `bind_query`, and starts the timeout that its SETTINGS may give.
    BoundQuery bind(const ast::Query& select, std::span<const Type> expected = {});
    /// Applies the statement's own SETTINGS.
    void apply(const ast::Settings& settings);
    /// The one row of an expression that reads no column.
    Vector evaluate(const ExpressionPointer& expression);

    TablePtr table(const ast::TableName& name);
    /// Locks the table that holds the rows of a table or materialized view. While describing, it only finds it.
    TablePtr lock_rows(const ast::TableName& name, LockMode mode);

private:
    void restart_timeout_if_changed(std::chrono::milliseconds before);

    Cancellation& cancellation_;
};

/// The name that `QueryContext::open_table` is given, as syntax.
ast::TableName make_table_name(std::string_view database, std::string_view table, bool quoted);

}  // namespace howdah
