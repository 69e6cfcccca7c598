#pragma once
#include <mutex>
#include <set>
#include <string>

#include "cluster/ddl/task_queue.h"
#include "cluster/zookeeper/zookeeper.h"

namespace howdah {
class Session;
}

namespace howdah::cluster {
class Node;

/// In the settings of a task's session, where no client can put them: the task's path, and its uuid.
inline constexpr std::string_view task_path_setting = "cluster_task_path";
inline constexpr std::string_view task_uuid_setting = "cluster_task_uuid";

/// Runs the queue's tasks for this node in their order, each in a session of the user who gave it.
class TaskWorker {
public:
    TaskWorker(Node& node, ZooKeeper& zookeeper);
    /// Cancels the running task, which is then run again after the next start.
    ~TaskWorker();

private:
    Clock::time_point work();
    void work_on(TaskQueue& queue, const ZooKeeperSession& session, const std::string& path);
    Report run(const std::string& path, Task task);
    bool set_running(Session* session);

    Node& node_;
    ZooKeeper& zookeeper_;
    std::uint64_t session_number_ = 0;
    std::set<std::string> seen_;  // In that session.
    Clock::time_point next_trim_;

    std::mutex mutex_;  // Guards these two.
    Session* running_ = nullptr;
    bool is_stopping_ = false;
    BackgroundWorker worker_;
};

}  // namespace howdah::cluster
