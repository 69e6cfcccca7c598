#include "cluster/ddl/task_worker.h"

#include <algorithm>

#include "cluster/distributed/engine.h"
#include "cluster/node.h"
#include "cluster/silent_client.h"
#include "exec/session.h"
#include "storage/state/stored_part.h"

namespace howdah::cluster {
namespace {

constexpr std::chrono::minutes trim_interval{5};

}  // namespace

TaskWorker::TaskWorker(Node& node, ZooKeeper& zookeeper)
    : node_(node), zookeeper_(zookeeper), worker_("work on the ON CLUSTER queue", [this] { return work(); }) {
    zookeeper_.listen([this] { worker_.wake_by(Clock::now()); });
    worker_.wake_by(Clock::now());
}

TaskWorker::~TaskWorker() {
    zookeeper_.listen({});
    {
        const std::lock_guard lock(mutex_);
        is_stopping_ = true;
        if (running_ != nullptr) {
            running_->cancel();
        }
    }
    worker_.stop();
}

/// False if it is stopping.
bool TaskWorker::set_running(Session* session) {
    const std::lock_guard lock(mutex_);
    running_ = session;
    return !is_stopping_;
}

Clock::time_point TaskWorker::work() {
    if (!zookeeper_.is_connected()) {
        return never;  // Connecting is an event.
    }
    const SessionPointer session = zookeeper_.session();
    if (std::exchange(session_number_, session->number()) != session->number()) {
        seen_.clear();
    }
    TaskQueue queue(*session, node_.configuration()->secret);
    const std::vector<std::string> paths = queue.paths(true);
    std::erase_if(seen_, [&](const std::string& path) { return !std::ranges::binary_search(paths, path); });
    for (const std::string& path : paths) {
        if (!set_running(nullptr)) {
            return never;
        }
        if (!seen_.contains(path)) {
            work_on(queue, *session, path);
            seen_.insert(path);
        }
    }
    if (Clock::now() >= next_trim_) {
        queue.trim();
        next_trim_ = Clock::now() + trim_interval;
    }
    return next_trim_;
}

void TaskWorker::work_on(TaskQueue& queue, const ZooKeeperSession& session, const std::string& path) {
    const std::optional<Task> task = queue.task(path);
    if (!task) {
        return;
    }
    for (const Address& host : task->hosts) {
        if (!node_.is_self(host) || queue.report(path, host)) {
            continue;
        }
        // An insert that this node has missed came first, and the task may change its table.
        DistributedTables::instance()->spools()->settle_all();
        const Report report = run(path, *task);
        // Without a report it is run again, which does nothing if it was committed.
        if (session.is_connected() && (set_running(nullptr) || !report.error)) {
            queue.put_report(path, host, report);
        } else if (!session.is_connected()) {
            throw zookeeper_unreachable();
        }
    }
}

Report TaskWorker::run(const std::string& path, Task task) {
    task.settings.others[std::string(task_path_setting)] = path;
    task.settings.others[std::string(task_uuid_setting)] = task.uuid;
    task.settings.statement_timeout = {};  // That is for the initiator's wait.
    std::optional<Session> session;
    Report report;
    try {
        session.emplace(node_.engine(), task.user, task.database, task.settings);
        session->settings() = task.settings;  // The text means what it meant where it was given.
        if (!set_running(&*session)) {
            throw Error(SqlState::admin_shutdown, "the server is stopping");
        }
        SilentClient client;
        session->execute(session->parse(task.sql).at(0), {}, client);
        session->finish_batch();
    } catch (...) {
        report.error = current_error();
        if (session) {
            session->fail();
        }
    }
    set_running(nullptr);
    report.finished_at = current_time();
    return report;
}

}  // namespace howdah::cluster
