// The ON CLUSTER statements in ZooKeeper:
//
//     /howdah/ddl/query-NUMBER            a task, encrypted
//     /howdah/ddl/query-NUMBER/HOST:PORT  that host's report
//     /howdah/ddl/query-NUMBER/done-HASH  that a replica has made the change for all replicas of its table
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster/configuration.h"
#include "cluster/zookeeper/session.h"
#include "core/settings.h"

namespace howdah::cluster {

struct Task {
    /// Also what the macro `{uuid}` gives on all hosts.
    std::string uuid;
    std::string cluster;
    std::vector<Address> hosts;
    Address initiator;
    std::int64_t created_at = 0;
    std::string user;
    std::string database;
    std::string sql;
    /// What may be shown of it.
    std::string shown;
    Settings settings;
};

/// How a task ended on one host.
struct Report {
    std::int64_t finished_at = 0;
    std::optional<Error> error;
};

/// The queue, in one session. Cheap to make.
class TaskQueue {
public:
    static constexpr std::string_view root = "/howdah";

    TaskQueue(ZooKeeperSession& session, std::string secret) : session_(session), secret_(std::move(secret)) {}

    /// Gives its path.
    std::string add(const Task& task);
    /// Oldest first. With `watch`, a new task is an event of the session.
    std::vector<std::string> paths(bool watch = false);
    /// Nothing if it has gone, or was not written with this secret.
    std::optional<Task> task(const std::string& path);

    void put_report(const std::string& path, const Address& host, const Report& report);
    std::optional<Report> report(const std::string& path, const Address& host);

    /// Removes old tasks that all hosts have reported on, and any that are a week old.
    void trim();

private:
    ZooKeeperSession& session_;
    std::string secret_;
};

}  // namespace howdah::cluster
