#include "cluster/replication/system_tables.h"

#include "catalog/catalog.h"
#include "catalog/system/built_in.h"
#include "catalog/transaction.h"
#include "cluster/replication/replicas.h"

namespace howdah::cluster {
namespace {

struct ReplicaRow : TableRow {
    Replication name;
    Replica::Status status;
    std::uint64_t position = 0;
    bool has_session = false;
    std::uint64_t head = 0;
    std::size_t replicas = 0;
    std::size_t live_replicas = 0;
    bool is_live = false;
    /// The entries after `position` that have not been trimmed, by their positions.
    std::map<std::uint64_t, LogEntry> queue;

    std::int64_t oldest_time() const { return queue.empty() ? 0 : queue.begin()->second.time; }
    Value queued(const std::function<bool(const LogEntry&)>& counts) const {
        return Value::integer(std::ranges::count_if(queue, [&](const auto& entry) { return counts(entry.second); }));
    }
};

void ask_zookeeper(ReplicaRow& row, ZooKeeperSession& session) {
    ReplicaLog log(session, row.name);
    row.has_session = true;
    row.head = log.head().position;
    row.replicas = log.replica_names().size();
    const std::vector<LiveReplica> live = log.live_replicas();
    row.live_replicas = live.size();
    row.is_live = std::ranges::count(live, row.name.replica, &LiveReplica::name) > 0;
    row.status.is_leader = row.is_live && live.front().name == row.name.replica;
    for (std::uint64_t position = row.head; position > row.position; --position) {
        const std::optional<LogEntry> entry = log.entry(position);
        if (!entry) {
            break;
        }
        row.queue[position] = *entry;
    }
}

std::vector<ReplicaRow> replica_rows(Replicas* replicas, Transaction& transaction) {
    std::vector<ReplicaRow> rows;
    for (const TableRow& table : all_tables(transaction.latest_snapshot(), transaction.rights())) {
        const ReplicaPointer replica = replicas != nullptr ? replicas->find(table.table->id) : nullptr;
        if (!replica) {
            continue;
        }
        ReplicaRow& row =
            rows.emplace_back(ReplicaRow{table, replica->replication(), replica->status(), replica->position()});
        try {
            ask_zookeeper(row, *replicas->zookeeper().session_at_hand());
        } catch (const Error& error) {
            row.status = {.last_error = error.message()};
        }
    }
    return rows;
}

std::string_view type_of(const LogEntry& entry) {
    if (entry.reach == Reach::parts) {
        return entry.is_merge ? "MERGE_PARTS" : "MUTATE_PART";
    }
    return entry.reach == Reach::new_rows ? "GET_PART" : "ALTER_METADATA";
}

SystemTable replicas_table(Replicas* replicas) {
    using Row = ReplicaRow;
    return make_system_table<Row>(
        "replicas", "This server's replicated tables.",
        [replicas](Transaction& transaction) { return replica_rows(replicas, transaction); },
        {
            database_column<Row>(),
            table_column<Row>(),
            {"engine", TypeId::string, "The table's engine.",
             [](const Row& row) { return Value::string(row.table->definition.written_storage().engine.value().text); }},
            {"is_leader", TypeId::uint8, "Whether it is the replica that starts merges.",
             [](const Row& row) { return flag(row.status.is_leader); }},
            {"is_readonly", TypeId::uint8, "Whether it cannot take writes now.",
             [](const Row& row) { return flag(!row.is_live); }},
            {"is_session_expired", TypeId::uint8, "Whether ZooKeeper is unreachable.",
             [](const Row& row) { return flag(!row.has_session); }},
            {"zookeeper_path", TypeId::string, "The path that its replicas share.",
             [](const Row& row) { return Value::string(row.name.path); }},
            {"replica_name", TypeId::string, "Its name among them.",
             [](const Row& row) { return Value::string(row.name.replica); }},
            {"replica_path", TypeId::string, "Its own node in ZooKeeper.",
             [](const Row& row) { return Value::string(row.name.path + "/replicas/" + row.name.replica); }},
            {"queue_size", TypeId::uint32, "The entries of the log that it lacks.",
             [](const Row& row) { return Value::integer(std::max(row.head, row.position) - row.position); }},
            {"inserts_in_queue", TypeId::uint32, "The inserts among those that the log still has.",
             [](const Row& row) {
                 return row.queued([](const LogEntry& entry) { return entry.reach == Reach::new_rows; });
             }},
            {"merges_in_queue", TypeId::uint32, "The merges among them.",
             [](const Row& row) { return row.queued(&LogEntry::is_merge); }},
            {"queue_oldest_time", TypeId::date_time, "When the oldest of them was written.",
             [](const Row& row) { return Value::integer(row.oldest_time()); }},
            {"log_max_index", TypeId::uint64, "The position of the log's last entry.",
             [](const Row& row) { return Value::integer(row.head); }},
            {"log_pointer", TypeId::uint64, "The position after the last entry that it holds.",
             [](const Row& row) { return Value::integer(row.position + 1); }},
            {"absolute_delay", TypeId::uint64, "How many seconds it is behind.",
             [](const Row& row) {
                 return Value::integer(
                     row.queue.empty() ? 0 : std::max<std::int64_t>(0, current_time() - row.oldest_time()));
             }},
            {"total_replicas", TypeId::uint32, "The replicas of the table.",
             [](const Row& row) { return Value::integer(row.replicas); }},
            {"active_replicas", TypeId::uint32, "The live ones.",
             [](const Row& row) { return Value::integer(row.live_replicas); }},
            {"last_queue_update_exception", TypeId::string, "Why it cannot catch up, or empty.",
             [](const Row& row) { return Value::string(row.status.last_error); }},
        });
}

struct QueueRow : TableRow {
    std::string replica;
    std::uint64_t position = 0;
    LogEntry entry;
    std::string last_error;
};

std::vector<QueueRow> queue_rows(Replicas* replicas, Transaction& transaction) {
    std::vector<QueueRow> rows;
    for (const ReplicaRow& row : replica_rows(replicas, transaction)) {
        for (const auto& [position, entry] : row.queue) {
            rows.push_back({row, row.name.replica, position, entry, row.status.last_error});
        }
    }
    return rows;
}

SystemTable queue_table(Replicas* replicas) {
    using Row = QueueRow;
    return make_system_table<Row>(
        "replication_queue", "The entries of their logs that this server's replicas have yet to apply.",
        [replicas](Transaction& transaction) { return queue_rows(replicas, transaction); },
        {
            database_column<Row>(),
            table_column<Row>(),
            {"replica_name", TypeId::string, "The replica that lacks it.",
             [](const Row& row) { return Value::string(row.replica); }},
            {"position", TypeId::uint64, "Its position in the log.",
             [](const Row& row) { return Value::integer(row.position); }},
            {"type", TypeId::string,
             "GET_PART, MERGE_PARTS, ALTER_METADATA, or MUTATE_PART for other changes to parts.",
             [](const Row& row) { return Value::string(std::string(type_of(row.entry))); }},
            {"create_time", TypeId::date_time, "When it was written.",
             [](const Row& row) { return Value::integer(row.entry.time); }},
            {"source_replica", TypeId::string, "The replica that wrote it.",
             [](const Row& row) { return Value::string(row.entry.author); }},
            {"last_exception", TypeId::string, "Why the replica cannot catch up, or empty.",
             [](const Row& row) { return Value::string(row.last_error); }},
        });
}

}  // namespace

void add_replica_tables(SystemTables& tables, Replicas* replicas) {
    tables.add(replicas_table(replicas));
    tables.add(queue_table(replicas));
}

}  // namespace howdah::cluster
