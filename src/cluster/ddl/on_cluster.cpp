#include "cluster/ddl/on_cluster.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "cluster/ddl/task_queue.h"
#include "cluster/node.h"
#include "core/parallel.h"
#include "core/setting_list.h"
#include "exec/engines/merge_tree.h"
#include "exec/engines/table_sources.h"
#include "exec/passwords.h"
#include "exec/query_log.h"
#include "exec/statements/authorize.h"

namespace howdah::cluster {
namespace {

using namespace std::chrono_literals;

/// What `distributed_ddl_output_mode` asks for.
struct OutputMode {
    std::string_view name;
    bool gives_rows = true;
    bool throws_failure = true;
    bool throws_timeout = true;
};

OutputMode output_mode(const Settings& settings) {
    constexpr std::array<OutputMode, 4> modes = {
        {{.name = "throw"},
         {.name = "none", .gives_rows = false},
         {.name = "null_status_on_timeout", .throws_timeout = false},
         {.name = "never_throw", .throws_failure = false, .throws_timeout = false}}};
    const std::string name = settings.show("distributed_ddl_output_mode");
    const auto* mode = std::ranges::find(modes, name, &OutputMode::name);
    if (mode == modes.end()) {
        throw Error(SqlState::feature_not_supported, "distributed_ddl_output_mode \"{}\" is not supported", name)
            .with_hint("Use throw, none, null_status_on_timeout or never_throw.");
    }
    return *mode;
}

Schema result_columns(const OutputMode& mode) {
    const auto of_report = [&](const Type& type) { return mode.throws_timeout ? type : type.nullable(); };
    return {{"host", TypeId::string},
            {"port", TypeId::uint16},
            {"status", of_report(TypeId::int64)},
            {"error", of_report(TypeId::string)},
            {"num_hosts_remaining", TypeId::uint64},
            {"num_hosts_active", TypeId::uint64}};
}

/// Whether the statement creates something and at once puts rows into a replicated table.
bool fills_replica(const ast::Statement& statement, StatementContext& context) {
    const auto is_replicated = [&](ast::Storage storage, const std::optional<ast::TableName>& otherwise) {
        if (storage.engine || !otherwise) {
            return normalize_engine(storage).has_value();
        }
        const Snapshot snapshot = context.transaction.snapshot();
        const TablePtr table = snapshot.find_table(*otherwise, context.query.database);
        return table && holder_of(snapshot, table)->is_replicated();
    };
    if (const auto* table = statement.as<ast::CreateTable>()) {
        return (table->clone || (table->as_query && !table->empty)) && is_replicated(table->storage, table->as_table);
    }
    const auto* view = statement.as<ast::CreateView>();
    return view != nullptr && view->populate && is_replicated(view->storage, view->to);
}

Task make_task(const ast::Statement& statement, const StatementContext& context, const Node& node) {
    const ast::OnCluster& clause = statement.on_cluster.value();
    ClusterPointer cluster;
    try {
        cluster = node.cluster(clause.cluster.text);
    } catch (Error& error) {
        throw error.at(clause.offset);
    }
    Task task{.uuid = random_uuid(),
              .cluster = cluster->name,
              .initiator = node.address(),
              .created_at = current_time(),
              .user = context.query.user,
              .database = context.query.database,
              .sql = std::string(context.sql.substr(statement.offset, statement.length)),
              .shown = context.run->text,
              .settings = context.query.settings};
    for (const Shard& shard : cluster->shards) {
        std::ranges::copy_if(shard.replicas, std::back_inserter(task.hosts),
                             [&](const Address& host) { return std::ranges::count(task.hosts, host) == 0; });
    }
    return task;
}

struct HostOutcome {
    Address host;
    std::optional<Report> report;
};

/// Outlasts a lost session, since the task is in the queue whatever happens.
std::vector<HostOutcome> await_reports(const std::string& path, const Task& task, const std::string& secret,
                                       ZooKeeper& zookeeper, Clock::time_point deadline,
                                       const Cancellation& cancellation) {
    std::vector<HostOutcome> outcomes(task.hosts.size());
    std::ranges::transform(task.hosts, outcomes.begin(), [](const Address& host) { return HostOutcome{host}; });
    const auto has_reported = [](const HostOutcome& outcome) { return outcome.report.has_value(); };
    for (auto pause = 4ms; !std::ranges::all_of(outcomes, has_reported) && Clock::now() < deadline;
         pause = std::min(pause + pause / 2, 100ms)) {
        cancellation.check();
        std::this_thread::sleep_for(pause);
        if (!zookeeper.is_connected()) {
            continue;
        }
        attempt("read the reports of ON CLUSTER", [&] {
            const SessionPointer session = zookeeper.session();
            for (HostOutcome& outcome : outcomes) {
                outcome.report =
                    outcome.report ? outcome.report : TaskQueue(*session, secret).report(path, outcome.host);
            }
        });
    }
    return outcomes;
}

void require_success(const std::vector<HostOutcome>& outcomes, const OutputMode& mode) {
    std::vector<std::string> silent;
    for (const auto& [host, report] : outcomes) {
        if (!report) {
            silent.push_back(host.text());
        } else if (report->error && mode.throws_failure) {
            throw Error(*report->error).within("on " + host.text());
        }
    }
    if (!silent.empty() && mode.throws_timeout) {
        throw Error(SqlState::query_canceled, "distributed_ddl_task_timeout has passed without word from {}",
                    fmt::join(silent, ", "))
            .with_detail("The statement stays in the queue, and they will run it when they can.")
            .with_hint("system.distributed_ddl_queue shows how far it is.");
    }
}

std::vector<Value::List> result_rows(const std::vector<HostOutcome>& outcomes) {
    std::vector<Value::List> rows;
    rows.reserve(outcomes.size());
    std::size_t remaining = outcomes.size();
    for (const auto& [host, report] : outcomes) {
        remaining -= report ? 1 : 0;
        rows.push_back({Value::string(host.host), Value::integer(host.port),
                        report ? Value::integer(report->error ? 1 : 0) : Value(),
                        report ? Value::string(report->error ? report->error->message() : "") : Value(),
                        Value::integer(remaining), Value::integer(0)});
    }
    return rows;
}

}  // namespace

std::string random_uuid() {
    std::string text;
    for (const char byte : random_bytes(16)) {
        const bool ends_group = text.size() == 8 || text.size() == 13 || text.size() == 18 || text.size() == 23;
        text += fmt::format("{}{:02x}", ends_group ? "-" : "", static_cast<unsigned char>(byte));
    }
    return text;
}

Outcome run_on_cluster(const ast::Statement& statement, StatementContext& context, Node& node, ZooKeeper& zookeeper) {
    const Settings& settings = context.query.settings;
    if (!is_switched_on(settings, "allow_distributed_ddl")) {
        throw Error(SqlState::insufficient_privilege, "ON CLUSTER is turned off by allow_distributed_ddl");
    }
    if (statement.parameter_count > 0) {
        throw Error(SqlState::feature_not_supported, "a statement with ON CLUSTER cannot have parameters");
    }
    authorize(statement, context);  // Each host does so again, by what the user may do there.
    if (fills_replica(statement, context)) {
        throw Error(SqlState::feature_not_supported, "ON CLUSTER cannot both create and fill a replicated table")
            .with_detail("Every replica would add the rows.")
            .with_hint("Create it with EMPTY AS, or without POPULATE. Then insert on one replica of each shard.");
    }
    const OutputMode mode = output_mode(settings);
    std::vector<HostOutcome> outcomes;
    if (!context.describe_only()) {
        const Task task = make_task(statement, context, node);
        const std::string secret = node.configuration()->secret;
        const std::string path = TaskQueue(*zookeeper.session(), secret).add(task);
        const std::chrono::seconds timeout(std::min(
            std::strtoll(settings.show("distributed_ddl_task_timeout").c_str(), nullptr, 10), 1'000'000'000LL));
        if (timeout != 0s) {
            outcomes = await_reports(path, task, secret, zookeeper, timeout < 0s ? never : Clock::now() + timeout,
                                     context.transaction.cancellation());
            require_success(outcomes, mode);
        }
    }
    return mode.gives_rows ? rows_outcome(result_columns(mode), result_rows(outcomes)) : Outcome{.tag = "ON CLUSTER"};
}

}  // namespace howdah::cluster
