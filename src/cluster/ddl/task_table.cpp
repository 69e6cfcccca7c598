// system.distributed_ddl_queue.
#include "catalog/catalog.h"
#include "catalog/login.h"
#include "cluster/ddl/on_cluster.h"
#include "cluster/ddl/task_queue.h"
#include "cluster/node.h"

namespace howdah::cluster {
namespace {

struct Row {
    std::string entry;
    std::shared_ptr<const Task> task;
    Address host;
    std::optional<Report> report;

    const Error* error() const { return report && report->error ? &*report->error : nullptr; }
};

std::vector<Row> task_rows(const Node& node, ZooKeeper& zookeeper, Transaction& transaction) {
    const SessionPointer session = zookeeper.session();
    TaskQueue queue(*session, node.configuration()->secret);
    std::vector<Row> rows;
    for (const std::string& path : queue.paths()) {
        std::optional<Task> found = queue.task(path);
        if (!found || !(transaction.rights().is_superuser() || found->user == transaction.login().user().name)) {
            continue;
        }
        const auto task = std::make_shared<const Task>(std::move(*found));
        for (const Address& host : task->hosts) {
            rows.push_back({path.substr(path.rfind('/') + 1), task, host, queue.report(path, host)});
        }
    }
    return rows;
}

}  // namespace

void add_task_table(Node& node, ZooKeeper* zookeeper) {
    const auto rows = [&node, zookeeper](Transaction& transaction) {
        return zookeeper != nullptr ? task_rows(node, *zookeeper, transaction) : std::vector<Row>();
    };
    node.catalog().system_tables().add(make_system_table<Row>(
        "distributed_ddl_queue", "The recent statements with ON CLUSTER, with a row for each of their hosts.", rows,
        {
            {"entry", TypeId::string, "Its name in the queue.",
             [](const Row& row) { return Value::string(row.entry); }},
            {"initiator_host", TypeId::string, "The host that it was given to.",
             [](const Row& row) { return Value::string(row.task->initiator.host); }},
            {"initiator_port", TypeId::uint16, "That host's port.",
             [](const Row& row) { return Value::integer(row.task->initiator.port); }},
            {"cluster", TypeId::string, "The cluster that it names.",
             [](const Row& row) { return Value::string(row.task->cluster); }},
            {"query", TypeId::string, "The statement, unless it may hold a password.",
             [](const Row& row) { return Value::string(row.task->shown); }},
            {"query_create_time", TypeId::date_time, "When it was queued.",
             [](const Row& row) { return Value::integer(row.task->created_at); }},
            {"host", TypeId::string, "The host that this row is about.",
             [](const Row& row) { return Value::string(row.host.host); }},
            {"port", TypeId::uint16, "That host's port.", [](const Row& row) { return Value::integer(row.host.port); }},
            {"status", TypeId::string, "Finished once the host has reported, and Inactive until then.",
             [](const Row& row) { return Value::string(row.report ? "Finished" : "Inactive"); }},
            {"exception_code", Type(TypeId::uint16).nullable(), "1 if it failed there, and 0 if it succeeded.",
             [](const Row& row) { return row.report ? Value::integer(row.error() != nullptr ? 1 : 0) : Value(); }},
            {"exception_text", Type(TypeId::string).nullable(), "The message that it failed with, or empty.",
             [](const Row& row) {
                 return row.report ? Value::string(row.error() != nullptr ? row.error()->message() : "") : Value();
             }},
            {"query_finish_time", Type(TypeId::date_time).nullable(), "When it ended there.",
             [](const Row& row) { return row.report ? Value::integer(row.report->finished_at) : Value(); }},
        }));
}

}  // namespace howdah::cluster
