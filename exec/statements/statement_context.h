#pragma once
#include <chrono>
#include <memory>
#include <string_view>

#include "catalog/transaction.h"
#include "exec/planner/plan.h"
#include "exec/query_context.h"
#include "exec/session.h"

namespace howdah {
class Coordinator;
class TableKeysCache;
struct QueryRun;

/// The settings of a user that the user cannot loosen. Zero is no limit.
struct UserLimits {
    bool readonly = false;
    std::uint64_t memory_bytes = 0;
    std::chrono::milliseconds time{0};
};

/// A superuser, who could change the settings anyway, has none.
UserLimits limits_of(const Login& login);

/// What one statement runs in, or is described in. The session fills in `query`.
struct StatementContext {
    StatementContext(Transaction& open_transaction, TableKeysCache& keys, Cancellation& cancellation);

    Transaction& transaction;
    TableKeysCache& table_keys;
    QueryContext query;
    /// Null while the statement is only described.
    Client* client = nullptr;
    /// Null without ZooKeeper.
    Coordinator* coordinator = nullptr;
    /// The whole text that the statement was parsed from.
    std::string_view sql;

    /// What the query log will say of it. Null while it is only described.
    std::shared_ptr<QueryRun> run;

    UserLimits limits;
    /// Follows `max_memory_usage`. Whoever computes the rows of a result must count them against it too.
    MemoryBudget memory;

    bool describe_only() const { return query.describe_only; }

    /// `bind_query`, and starts the timeout that its SETTINGS may give.
    BoundQuery bind(const ast::Query& select, std::span<const Type> expected = {});
    /// Applies the statement's own SETTINGS, and the user's limits.
    void apply(const ast::Settings& settings);
    /// For NOWAIT: a lock that is not free fails the statement.
    void limit_lock_waits() { cancellation_.set_lock_timeout(std::chrono::milliseconds(1)); }
    /// The one row of an expression that reads no column.
    Vector evaluate(const ExpressionPointer& expression);

    /// True if there is no pattern.
    bool matches(const std::string& name, const std::optional<ast::NamePattern>& like);

    /// Tells the client that IF EXISTS has skipped something.
    void notice_missing(std::string_view kind, const ast::Name& name) const;

    TablePtr table(const ast::TableName& name);
    /// Locks the table that holds the rows of a table or materialized view. While describing, it only finds it.
    TablePtr lock_rows(const ast::TableName& name, LockMode mode);

private:
    void enforce_limits(std::chrono::milliseconds timeout_before);

    Cancellation& cancellation_;
};

/// The name that `QueryContext::open_table` is given, as syntax.
ast::TableName make_table_name(std::string_view database, std::string_view table, bool quoted);

}  // namespace howdah
