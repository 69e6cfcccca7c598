#include "cluster/ddl/task_queue.h"

#include <algorithm>

#include "cluster/ddl/encryption.h"
#include "cluster/settings_encoding.h"
#include "core/bytes.h"
#include "storage/state/stored_part.h"

namespace howdah::cluster {
namespace {

/// Below ZooKeeper's own limit for a request.
constexpr std::size_t largest_task = 900'000;
constexpr std::size_t kept_tasks = 100;
/// In seconds. An initiator must have time to read the reports.
constexpr std::int64_t shortest_life = 600;
constexpr std::int64_t longest_life = std::int64_t{7} * 24 * 3600;

std::string queue_path() {
    return fmt::format("{}/ddl", TaskQueue::root);
}

std::string report_path(const std::string& task, const Address& host) {
    return fmt::format("{}/{}", task, host.text());
}

}  // namespace

std::string TaskQueue::add(const Task& task) {
    ByteWriter out;
    for (const std::string* text : {&task.uuid, &task.cluster, &task.user, &task.database, &task.sql, &task.shown}) {
        out.write_string(*text);
    }
    out.write_string(task.initiator.text());
    out.write_fixed(task.created_at);
    write_settings(out, task.settings);
    for (const Address& host : task.hosts) {
        out.write_string(host.text());
    }
    if (out.bytes().size() > largest_task) {
        throw Error(SqlState::program_limit_exceeded, "a statement with ON CLUSTER can have at most {} bytes",
                    largest_task);
    }
    return session_.create_numbered(queue_path() + "/query-", encrypt(secret_, out.bytes()));
}

std::vector<std::string> TaskQueue::paths(bool watch) {
    if (watch) {
        session_.create_path(queue_path());  // Only what exists can be watched.
    }
    std::vector<std::string> paths = session_.children(queue_path(), watch);
    for (std::string& path : paths) {
        path.insert(0, queue_path() + "/");
    }
    return paths;
}

std::optional<Task> TaskQueue::task(const std::string& path) {
    const auto contents = session_.read(path);
    const std::optional<std::string> bytes = contents ? decrypt(secret_, contents->data) : std::nullopt;
    if (!bytes) {
        return std::nullopt;
    }
    ByteReader in(*bytes);
    Task task;
    for (std::string* text : {&task.uuid, &task.cluster, &task.user, &task.database, &task.sql, &task.shown}) {
        *text = in.read_string();
    }
    task.initiator = Address::parse(in.read_string());
    task.created_at = in.read_fixed<std::int64_t>();
    task.settings = read_settings(in);
    while (!in.at_end()) {
        task.hosts.push_back(Address::parse(in.read_string()));
    }
    return task;
}

void TaskQueue::put_report(const std::string& path, const Address& host, const Report& report) {
    constexpr std::size_t longest_text = 10'000;
    ByteWriter out;
    out.write_fixed(report.finished_at);
    if (report.error) {
        out.write_fixed(report.error->state());
        for (const std::string& text : {report.error->message(), report.error->detail(), report.error->hint()}) {
            out.write_string(text.substr(0, longest_text));
        }
    }
    session_.attempt({Operation::Kind::create, report_path(path, host), encrypt(secret_, out.bytes())});
}

std::optional<Report> TaskQueue::report(const std::string& path, const Address& host) {
    const auto contents = session_.read(report_path(path, host));
    const std::optional<std::string> bytes = contents ? decrypt(secret_, contents->data) : std::nullopt;
    if (!bytes) {
        return std::nullopt;
    }
    ByteReader in(*bytes);
    Report report{in.read_fixed<std::int64_t>()};
    if (!in.at_end()) {
        const auto state = in.read_fixed<SqlState>();
        Error& error = report.error.emplace(Error(state, "{}", in.read_string()));
        error.with_detail("{}", in.read_string());
        error.with_hint("{}", in.read_string());
    }
    return report;
}

void TaskQueue::trim() {
    std::vector<std::string> old = paths();
    old.resize(old.size() - std::min(old.size(), kept_tasks));
    for (const std::string& path : old) {
        const std::optional<Task> found = task(path);
        const std::int64_t age = found ? current_time() - found->created_at : 0;
        const auto has_reported = [&](const Address& host) { return report(path, host).has_value(); };
        if (found && (age > longest_life || (age > shortest_life && std::ranges::all_of(found->hosts, has_reported)))) {
            session_.first_failing(session_.removal_of(path));
        }
    }
}

}  // namespace howdah::cluster
