#include "cluster/distributed/staged_write.h"

#include <algorithm>
#include <set>

#include "cluster/distributed/plan_format.h"
#include "cluster/replication/commit_plan.h"
#include "cluster/replication/quorum.h"
#include "exec/engines/table_sources.h"
#include "exec/statements/deduplication.h"
#include "exec/statements/insertion.h"

namespace howdah::cluster {
namespace {

void add_rows(std::string_view message, std::span<const Type> types, Insertion& insertion) {
    ByteReader in(message.substr(sizeof(Step)));
    while (!in.at_end()) {
        insertion.add_chunk(read_chunk(in, types));
    }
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

/// The table whose token says that an insert into `table` has been made. A Null or Memory table forgets its tokens at
/// a restart, so one that its views feed stands in.
TablePtr lock_witness(Transaction& transaction, const TablePtr& table) {
    std::vector<TablePtr> reached;
    add_tables_reached(transaction.snapshot(), table, reached);
    const auto durable = std::ranges::find_if(reached, &Table::has_durable_rows);
    const TablePtr locked =
        durable != reached.end() ? transaction.lock_table((*durable)->id, LockMode::insert) : nullptr;
    return locked ? locked : table;
}

/// The commit would refuse this too, but by then the other shards have committed.
void require_committable(const std::vector<TablePtr>& tables) {
    const auto replicated = std::ranges::find_if(tables, &Table::is_replicated);
    const auto postgres = std::ranges::find_if(tables, [](const TablePtr& one) { return one->definition.is_postgres; });
    if (replicated != tables.end() && postgres != tables.end()) {
        throw cannot_commit_together(**replicated, **postgres);
    }
}

}  // namespace

StagedWrite::StagedWrite(const Node& node, const Opening& opening, Cancellation& cancellation)
    : session_(node, opening.user, cancellation), token_("write:" + opening.name) {}

void StagedWrite::insert(ByteReader& begin, const NextRows& next) {
    Transaction& transaction = session_.transaction();
    transaction.begin_statement();
    const Transaction::Savepoint start = transaction.savepoint();
    try {
        inserts_.push_back(run(begin, next, start));
    } catch (...) {
        transaction.rollback_to(start);
        throw;
    }
}

StagedWrite::Insert StagedWrite::run(ByteReader& begin, const NextRows& next, const Transaction::Savepoint& start) {
    const Caller caller(begin);
    const std::string database(begin.read_string());
    const ast::TableName name = make_table_name(database, begin.read_string(), true);
    const auto context = session_.make_context(caller.settings, database);
    if (context->limits.readonly) {
        throw Error(SqlState::read_only_sql_transaction, "user \"{}\" is read-only", caller.user);
    }
    const MemoryBudgetScope budget(&context->memory);
    Transaction& transaction = session_.transaction();
    transaction.require(Privilege::insert, *context->table(name));
    const TablePtr table = context->lock_rows(name, LockMode::insert);
    std::vector<TablePtr> reached = inserts_.empty() ? std::vector<TablePtr>() : inserts_.back().reached;
    add_tables_reached(transaction.snapshot(), table, reached);
    require_committable(reached);
    TablePtr witness = lock_witness(transaction, table);
    if (transaction.has_token(*witness, token_)) {
        while (next()) {
        }
        return {start, nullptr, std::move(reached)};
    }

    ast::Names names;
    std::vector<Type> types;
    for (NamedType& column : read_schema(begin)) {
        names.push_back({.text = std::move(column.name), .quoted = true});
        types.push_back(std::move(column.type));
    }
    insert_once(*context, table, listed_columns(table->definition, names), [&](Insertion& insertion) {
        while (const std::optional<std::string> message = next()) {
            add_rows(*message, types, insertion);
        }
    });
    for (const TablePtr& one : reached) {  // The commit checks too, but by then the other shards have committed.
        require_live_quorum(transaction.catalog(), *one, quorum_of(caller.settings));
    }
    return {start, std::move(witness), std::move(reached)};
}

void StagedWrite::undo(std::size_t kept) {
    if (kept < inserts_.size()) {
        session_.transaction().rollback_to(inserts_[kept].start);
        inserts_.resize(kept);
    }
}

void StagedWrite::commit() {
    Transaction& transaction = session_.transaction();
    std::set<ObjectId> marked;
    for (const Insert& made : inserts_) {
        if (made.witness && marked.insert(made.witness->id).second) {
            transaction.add_token(*made.witness, token_, transaction.savepoint());
        }
    }
    transaction.commit();
}

}  // namespace howdah::cluster
