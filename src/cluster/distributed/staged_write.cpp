#include "cluster/distributed/staged_write.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "catalog/catalog.h"
#include "cluster/distributed/plan_format.h"
#include "cluster/replication/commit_plan.h"
#include "cluster/replication/quorum.h"
#include "exec/engines/table_sources.h"
#include "exec/statements/deduplication.h"
#include "exec/statements/insertion.h"
#include "storage/state/store.h"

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

/// Rows that come for a column without a name are left out.
void insert_rows(StatementContext& context, const TablePtr& table, const Schema& columns,
                 const StagedWrite::NextRows& next) {
    ast::Names names;
    std::vector<Type> types(columns.size());
    std::vector<std::size_t> kept;
    for (std::size_t position = 0; position < columns.size(); ++position) {
        types[position] = columns[position].type;
        if (!columns[position].name.empty()) {
            names.push_back({.text = columns[position].name, .quoted = true});
            kept.push_back(position);
        }
    }
    const MemoryBudgetScope budget(&context.memory);
    const auto listed = names.empty() ? std::vector<std::size_t>() : listed_columns(table->definition, names);
    insert_once(context, table, listed, [&](Insertion& insertion) {
        while (const std::optional<std::string> message = next()) {
            for (ByteReader in = body_of(*message); !in.at_end();) {
                const Chunk sent = read_chunk(in, types);
                Chunk rows{.columns = std::vector<Vector>(kept.size()), .rows = sent.rows};
                std::ranges::transform(kept, rows.columns.begin(), [&](std::size_t one) { return sent.columns[one]; });
                insertion.add_chunk(std::move(rows));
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

/// The table with this id, under any name. If it has been dropped, the one that has its old name, or null.
TablePtr lock_successor(StatementContext& context, ObjectId id, const ast::TableName& name) {
    Transaction& transaction = context.transaction;
    if (TablePtr table = transaction.lock_table(id, LockMode::insert)) {
        return table;
    }
    if (const ObjectPtr detached = transaction.catalog().store().root()->definitions.find(id)) {
        throw Error(SqlState::object_not_in_prerequisite_state, "table \"{}\" is detached", detached->name);
    }
    return transaction.snapshot().find_table(name, "") ? context.lock_rows(name, LockMode::insert) : nullptr;
}

/// What a column of `before` is called in `table`, or nothing if that takes no values for it any more. It counts as
/// renamed if a new column of its type has its place.
std::string present_name(const std::string& name, const Schema& before, const TableDefinition& table) {
    const std::vector<ColumnDefinition>& columns = table.columns;
    auto column = std::ranges::find(columns, name, &ColumnDefinition::name);
    const std::ptrdiff_t place = std::ranges::find(before, name, &NamedType::name) - before.begin();
    if (column == columns.end() && place < std::min(std::ssize(before), std::ssize(columns)) &&
        columns[place].type == before[place].type &&
        std::ranges::count(before, columns[place].name, &NamedType::name) == 0) {
        column = columns.begin() + place;
    }
    const bool takes_values = column != columns.end() && column->default_kind != ast::DefaultKind::materialized &&
                              column->default_kind != ast::DefaultKind::alias;
    return takes_values ? column->name : "";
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
    insert_rows(*context, table, insert.columns, next);
    for (const TablePtr& one : reached) {  // The commit checks too, but by then the other shards have committed.
        require_live_quorum(transaction.catalog(), *one, quorum_of(insert.caller.settings));
    }
    return {start, std::move(table), std::move(reached)};
}

void StagedWrite::undo(std::size_t kept) {
    if (kept < inserts_.size()) {
        session_.transaction().rollback_to(inserts_[kept].start);
        inserts_.resize(kept);
    }
}

void StagedWrite::write_targets(ByteWriter& out) const {
    for (const Insert& made : inserts_) {
        out.write_varint(made.table->id);
        write_schema(out, made.table->definition.schema());
    }
}

void StagedWrite::replay(ByteReader& begin, ByteReader& targets, const NextRows& next) {
    Beginning insert(begin);
    const ObjectId id = targets.read_varint();
    const Schema before = read_schema(targets);
    session_.transaction().begin_statement();
    const auto context = session_.make_context(without_limits(insert.caller.settings), insert.database);
    context->query.user = insert.caller.user;  // For a default such as `currentUser()`.
    const TablePtr table = lock_successor(*context, id, insert.table);
    if (!table) {
        spdlog::warn("table \"{}\" has been dropped, and its staged rows go with it", insert.table.table.text);
        while (next()) {
        }
        return;
    }
    for (NamedType& column : insert.columns) {
        column.name = present_name(column.name, before, table->definition);
    }
    insert_rows(*context, without_checks(*table), insert.columns, next);
}

void StagedWrite::commit(const Receipt& receipt) {
    put_receipt(session_.transaction(), receipt);
    session_.transaction().commit();
}

}  // namespace howdah::cluster
