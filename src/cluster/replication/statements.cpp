#include "cluster/replication/statements.h"

#include <algorithm>
#include <set>

#include "cluster/replication/replicas.h"
#include "core/hash.h"
#include "exec/engines/table_sources.h"
#include "exec/statements/authorize.h"
#include "exec/statements/redefinition.h"
#include "exec/statements/statements.h"

namespace howdah::cluster {
namespace {

using Action = ast::System::Action;

/// The tables whose parts or columns the statement changes.
std::vector<ast::TableName> changed_tables(const ast::Statement& statement) {
    if (const auto* alter = statement.as<ast::AlterTable>()) {
        return {alter->table};
    }
    if (const auto* update = statement.as<ast::Update>()) {
        return {update->table};
    }
    if (const auto* deletion = statement.as<ast::Delete>()) {
        return {deletion->table};
    }
    if (const auto* optimize = statement.as<ast::Optimize>()) {
        return {optimize->table};
    }
    const auto* truncate = statement.as<ast::Truncate>();
    return truncate != nullptr ? truncate->tables : std::vector<ast::TableName>();
}

/// In the order of their ids, in which they are locked.
std::set<ObjectId> changed_replicas(const ast::Statement& statement, const Transaction& transaction,
                                    std::string_view database) {
    const auto is_views_own = [](const ast::AlterCommand& command) {
        return command.kind == ast::AlterCommand::Kind::modify_query;
    };
    const auto* alter = statement.as<ast::AlterTable>();
    if (alter != nullptr && std::ranges::all_of(alter->commands, is_views_own)) {
        return {};
    }
    std::set<ObjectId> ids;
    for (const ast::TableName& name : changed_tables(statement)) {
        const Snapshot snapshot = transaction.latest_snapshot();
        const TablePtr named = snapshot.find_table(name, database);
        const TablePtr table = named && named->definition.view_target != no_object
                                   ? snapshot.find_table(named->definition.view_target)
                                   : named;
        if (table && table->is_replicated()) {
            ids.insert(table->id);
        }
    }
    return ids;
}

ReplicaPointer replica_named(const ast::TableName& name, StatementContext& context, Replicas& replicas) {
    const TablePtr table = holder_of(context.transaction.snapshot(), context.table(name));
    if (ReplicaPointer replica = replicas.find(table->id)) {
        return replica;
    }
    throw Error(SqlState::wrong_object_type, "table \"{}\" is not replicated", table->name).at(name.table.offset);
}

void drop_replica(const ast::System& system, StatementContext& context, Replicas& replicas) {
    std::set<std::string> paths;
    if (system.table) {
        paths.insert(replica_named(*system.table, context, replicas)->replication().path);
    } else if (!system.path.empty()) {
        paths.insert(system.path.substr(0, system.path.find_last_not_of('/') + 1));
    } else {
        for (const ReplicaPointer& replica : replicas.all()) {
            paths.insert(replica->replication().path);
        }
    }
    const SessionPointer session = replicas.zookeeper().session();
    bool has_dropped = false;
    for (const std::string& path : paths) {
        ReplicaLog log(*session, {path, system.replica});
        if (std::ranges::count(log.live_replicas(), system.replica, &LiveReplica::name) > 0) {
            throw Error(SqlState::object_in_use, R"(replica "{}" of "{}" is live)", system.replica, path)
                .with_hint("Use DROP TABLE on its own server.");
        }
        if (std::ranges::count(log.replica_names(), system.replica) > 0) {
            log.remove_replica(true);
            has_dropped = true;
        }
    }
    if (!has_dropped) {
        throw Error(SqlState::undefined_object, "replica \"{}\" does not exist", system.replica);
    }
}

void restore_replica(Replica& replica, Replicas& replicas, const Cancellation& cancellation) {
    const SessionPointer session = replicas.zookeeper().session();
    ReplicaLog log = replica.log(*session);
    if (log.membership() && log.replica_names().size() == 1 && log.head().position != replica.position()) {
        log.remove_replica();  // What it lacks has gone with the others, so it begins a log of its own.
    }
    if (!log.membership()) {
        replicas.enrol(*session, *replica.table());
    }
    replica.catch_up(*session, Reach::definition, cancellation).member.reset();
    replica.verify(cancellation);
    replica.repair(*session, cancellation);
}

Outcome run_system(const ast::System& system, StatementContext& context, Replicas& replicas) {
    const Cancellation& cancellation = context.transaction.cancellation();
    if (system.action == Action::drop_replica) {
        drop_replica(system, context, replicas);
        return {.tag = "SYSTEM"};
    }
    const ReplicaPointer replica = replica_named(system.table.value(), context, replicas);
    if (system.action == Action::restore_replica) {
        restore_replica(*replica, replicas, cancellation);
    }
    const SessionPointer session = replicas.zookeeper().session();
    replica->catch_up(*session, Reach::definition, cancellation);
    replica->repair(*session, cancellation);
    return {.tag = "SYSTEM"};
}

Reach reach_of(const ast::Statement& statement) {
    const auto* alter = statement.as<ast::AlterTable>();
    return alter != nullptr && std::ranges::any_of(alter->commands, edits_definition) ? Reach::definition
                                                                                      : Reach::parts;
}

}  // namespace

bool is_for_replicas(const ast::Statement& statement, const Transaction& transaction, std::string_view database) {
    if (const auto* system = statement.as<ast::System>()) {
        return system->action == Action::sync_replica || system->action == Action::restore_replica ||
               system->action == Action::drop_replica;
    }
    return !changed_replicas(statement, transaction, database).empty();
}

Outcome run_on_replicas(const ast::Statement& statement, StatementContext& context, Replicas& replicas,
                        const std::string& task) {
    if (context.describe_only()) {
        return run_statement(statement, context);
    }
    authorize(statement, context);  // Before it locks others out.
    if (const auto* system = statement.as<ast::System>()) {
        return run_system(*system, context, replicas);
    }
    Transaction& transaction = context.transaction;
    std::vector<std::shared_ptr<TableLock>> locks;
    for (const ObjectId table : changed_replicas(statement, transaction, context.query.database)) {
        if (const ReplicaPointer replica = replicas.find(table)) {
            TableLock& lock = *locks.emplace_back(replica->lock(reach_of(statement), transaction.cancellation()));
            lock.receipt =
                task.empty() ? "" : fmt::format("{}/done-{:x}", task, hash_bytes(replica->replication().path));
        }
    }
    const auto is_done = [](const auto& lock) {
        return !lock->receipt.empty() && lock->session()->read(lock->receipt);
    };
    if (!locks.empty() && std::ranges::all_of(locks, is_done)) {
        return {};
    }
    for (const auto& lock : locks) {
        lock->receipt = is_done(lock) ? "" : lock->receipt;
    }
    transaction.begin_statement();
    Outcome outcome = run_statement(statement, context);
    transaction.commit();
    for (const auto& lock : locks) {
        if (!lock->receipt.empty()) {  // A statement that changed nothing is done too.
            lock->session()->attempt({Operation::Kind::create, lock->receipt});
        }
    }
    return outcome;
}

}  // namespace howdah::cluster
