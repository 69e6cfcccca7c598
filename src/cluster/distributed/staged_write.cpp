#include "cluster/distributed/staged_write.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "catalog/catalog.h"
#include "cluster/distributed/plan_format.h"
#include "cluster/distributed/staged_target.h"
#include "cluster/replication/commit_plan.h"
#include "cluster/replication/quorum.h"
#include "exec/engines/table_sources.h"
#include "exec/statements/deduplication.h"
#include "exec/statements/insertion.h"

namespace howdah::cluster {
namespace {

/// What a `begin` message holds.
struct Beginning {
    explicit Beginning(ByteReader& in)
        : caller(in),
          database(in.read_string()),
          table(make_table_name(database, in.read_string(), true)),
          columns(read_schema(in)) {}

    Caller caller;
    std::string database;
    ast::TableName table;
    Schema columns;
};

std::uint64_t insert_rows(StatementContext& context, const TablePtr& table, const Schema& columns,
                          const StagedWrite::NextRows& next) {
    ast::Names names(columns.size());
    std::vector<Type> types(columns.size());
    for (std::size_t position = 0; position < columns.size(); ++position) {
        names[position] = {.text = columns[position].name, .quoted = true};
        types[position] = columns[position].type;
    }
    const MemoryBudgetScope budget(&context.memory);
    const bool takes_materialized = context.query.settings.insert_allow_materialized_columns;
    return insert_once(context, table, listed_columns(table->definition, names, takes_materialized),
                       [&](Insertion& insertion) {
                           while (const std::optional<std::string> message = next()) {
                               for (ByteReader in = body_of(*message); !in.at_end();) {
                                   insertion.add_chunk(read_chunk(in, types));
                               }
                           }
                       });
}

/// Adds `table` and all that its materialized views feed, but for those that are there.
void add_tables_reached(const Snapshot& snapshot, const TablePtr& table, std::vector<TablePtr>& reached) {
    if (std::ranges::count(reached, table->id, &Table::id) == 0) {
        reached.push_back(table);
        for (const TablePtr& view : snapshot.views_fed_by(*table)) {
            add_tables_reached(snapshot, holder_of(snapshot, view), reached);
        }
    }
}

/// The commit would refuse this too, but by then the other shards have committed.
void require_committable(const std::vector<TablePtr>& tables) {
    const auto replicated = std::ranges::find_if(tables, &Table::is_replicated);
    const auto postgres = std::ranges::find_if(tables, [](const TablePtr& one) { return one->definition.is_postgres; });
    if (replicated != tables.end() && postgres != tables.end()) {
        throw cannot_commit_together(**replicated, **postgres);
    }
}

Settings without_limits(Settings settings) {
    settings.statement_timeout = {};
    settings.max_memory_usage = 0;
    settings.others.erase("insert_quorum");
    return settings;
}

/// ADD CONSTRAINT does not look at the rows that a table has, and these were committed before it.
TablePtr without_checks(const Table& table) {
    auto copy = std::make_shared<Table>(table);
    copy->definition.storage.checks.clear();
    return copy;
}

}  // namespace

StagedWrite::StagedWrite(const Node& node, const std::string& user, Cancellation& cancellation)
    : session_(node, user, cancellation) {}

bool StagedWrite::insert(ByteReader& begin, const NextRows& next) {
    Transaction& transaction = session_.transaction();
    transaction.begin_statement();
    const Transaction::Savepoint start = transaction.savepoint();
    try {
        return inserts_.emplace_back(run(begin, next, start)).rows > 0;
    } catch (...) {
        transaction.rollback_to(start);
        throw;
    }
}

StagedWrite::Insert StagedWrite::run(ByteReader& begin, const NextRows& next, const Transaction::Savepoint& start) {
    const Beginning insert(begin);
    const auto context = session_.make_context(insert.caller.settings, insert.database);
    if (context->limits.readonly) {
        throw Error(SqlState::read_only_sql_transaction, "user \"{}\" is read-only", insert.caller.user);
    }
    Transaction& transaction = session_.transaction();
    transaction.require(Privilege::insert, *context->table(insert.table));
    TablePtr table = context->lock_rows(insert.table, LockMode::insert);
    std::vector<TablePtr> reached = inserts_.empty() ? std::vector<TablePtr>() : inserts_.back().reached;
    add_tables_reached(transaction.snapshot(), table, reached);
    require_committable(reached);
    const std::uint64_t rows = insert_rows(*context, table, insert.columns, next);
    for (const TablePtr& one : reached) {  // The commit checks too, but by then the other shards have committed.
        require_live_quorum(transaction.catalog(), *one, quorum_of(insert.caller.settings));
    }
    return {start, std::move(table), std::move(reached), rows};
}

void StagedWrite::undo(std::size_t kept) {
    if (kept < inserts_.size()) {
        session_.transaction().rollback_to(inserts_[kept].start);
        inserts_.resize(kept);
    }
}

void StagedWrite::write_targets(ByteWriter& out) const {
    for (const Insert& made : inserts_) {
        StagedTarget(*made.table).write(out);
    }
}

void StagedWrite::replay(ByteReader& begin, ByteReader& targets, const NextRows& next) {
    const Beginning insert(begin);
    session_.transaction().begin_statement();
    const auto context = session_.make_context(without_limits(insert.caller.settings), insert.database);
    context->query.user = insert.caller.user;  // For a default such as `currentUser()`.
    const TablePtr table = StagedTarget(targets).lock(session_.transaction());
    if (!table) {
        spdlog::warn("table \"{}\" has been dropped, and its staged rows go with it", insert.table.table.text);
        while (next()) {
        }
        return;
    }
    insert_rows(*context, without_checks(*table), insert.columns, next);
}

void StagedWrite::commit(const Receipt& receipt) {
    put_receipt(session_.transaction(), receipt);
    session_.transaction().commit();
}

}  // namespace howdah::cluster
