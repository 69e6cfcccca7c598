#include "tests/runner/script.h"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <csignal>
#include <future>
#include <map>
#include <thread>

#include "tests/runner/test_cluster.h"
#include "tests/runner/test_mysql.h"
#include "tests/runner/text.h"
#include "tests/runner/verdict.h"

namespace howdah::testing {
namespace {

constexpr std::chrono::seconds eventual_patience{30};
constexpr std::chrono::milliseconds retry_interval{100};

Record with_value(Record record, const std::string& variable, const std::string& value) {
    boost::replace_all(record.sql, variable, value);
    boost::replace_all(record.argument, variable, value);
    for (std::string& line : record.expected) {
        boost::replace_all(line, variable, value);
    }
    return record;
}

void check_record(const Record& record, SqlClient& client) {
    const auto deadline = std::chrono::steady_clock::now() + eventual_patience;
    for (int turn = 0; turn < record.repeats; ++turn) {
        const Record filled = with_value(record, "${I}", std::to_string(turn));
        while (const auto difference = find_difference(filled, client.run(filled.sql))) {
            if (!record.is_eventual || std::chrono::steady_clock::now() >= deadline) {
                throw std::runtime_error(*difference);
            }
            std::this_thread::sleep_for(retry_interval);
        }
    }
}

bool sends_sql(const Record& record) {
    return record.kind == "query" || record.kind == "folder" ||
           (record.kind == "statement" && (record.argument == "ok" || record.argument.starts_with("error ")));
}

class Script {
public:
    explicit Script(bool needs_cluster) { needs_cluster ? void(cluster_.emplace()) : void(single_.emplace()); }

    void run(const Record& record) {
        if (sends_sql(record)) {
            send(with_ports(record));
        } else if (record.kind == "connection") {
            current_ = record.argument;
        } else if (record.kind == "mysql") {
            (mysql_ ? *mysql_ : mysql_.emplace()).run(record.sql);
        } else if (record.kind == "wait") {
            wait();
        } else if (record.kind == "restart" || record.kind == "crash") {
            stop(node_, record.kind == "crash" ? SIGKILL : SIGINT);
            server(node_).start();
        } else if (record.kind == "node") {
            node_ = std::stoul(record.argument);
        } else if (record.kind == "stop" || record.kind == "start" || record.kind == "wipe") {
            control(record.kind, record.argument);
        } else if (record.kind == "sleep") {
            std::this_thread::sleep_for(std::chrono::duration<double>(std::stod(record.argument)));
        } else if (record.kind != "reference" && record.kind != "cluster") {
            throw std::runtime_error("unknown record");
        }
    }

    /// The clean stop lets the sanitizers report leaks.
    void finish() {
        wait();
        for (std::size_t node = 1; node <= (cluster_ ? TestCluster::size : 1); ++node) {
            if (server(node).is_running()) {
                stop(node, SIGINT);
            }
        }
    }

private:
    TestServer& server(std::size_t node) { return cluster_ ? cluster_->node(node) : single_.value(); }

    Record with_ports(Record record) {
        for (std::size_t node = 1; cluster_ && node <= TestCluster::size; ++node) {
            record =
                with_value(std::move(record), fmt::format("${{PORT{}}}", node), std::to_string(server(node).port()));
        }
        return mysql_ ? with_value(std::move(record), "${MYSQL}", mysql_->address()) : record;
    }

    void control(const std::string& action, const std::string& subject) {
        if (subject == "mysql") {
            action == "stop" ? mysql_.value().stop(SIGTERM) : mysql_.value().start();
        } else if (subject != "zookeeper") {
            const std::size_t node = std::stoul(subject);
            if (action == "wipe") {
                std::filesystem::remove_all(server(node).data_folder());
            } else {
                action == "stop" ? stop(node, SIGINT) : server(node).start();
            }
        } else if (TestZooKeeper& zookeeper = cluster_.value().zookeeper(); action == "start") {
            zookeeper.start();
            cluster_->await_zookeeper();
        } else {
            action == "stop" ? zookeeper.kill() : zookeeper.lose_data();
        }
    }

    void send(const Record& record) {
        if (record.is_background) {
            background_.push_back(std::async(std::launch::async, [record, client = connect_by_postgres(server(node_))] {
                check_record(record, *client);
            }));
            return;
        }
        auto& client = clients_[node_][current_];
        if (!client) {
            client = current_ == "http" ? connect_by_http(server(node_)) : connect_by_postgres(server(node_));
        }
        check_record(record, *client);
    }

    void wait() {
        for (; !background_.empty(); background_.pop_back()) {
            background_.back().get();
        }
    }

    void stop(std::size_t node, int signal) {
        if (const int status = server(node).stop(signal); status != 0 && signal != SIGKILL) {
            throw std::runtime_error(fmt::format("the server stopped with status {}", status));
        }
        clients_.erase(node);
    }

    std::vector<std::future<void>> background_;  // Destroyed after the server, whose end unblocks them.
    std::optional<TestMySql> mysql_;
    std::optional<TestServer> single_;
    std::optional<TestCluster> cluster_;
    std::map<std::size_t, std::map<std::string, std::unique_ptr<SqlClient>>> clients_;  // By node and name.
    std::size_t node_ = 1;
    std::string current_ = "main";
};

}  // namespace

void run_script(const std::filesystem::path& file) {
    const std::vector<Record> records = parse_records(read_file(file));
    if (std::ranges::none_of(records, sends_sql)) {
        throw std::runtime_error("the file has no SQL");
    }
    Script script(std::ranges::count(records, "cluster", &Record::kind) > 0);
    for (const Record& record : records) {
        try {
            script.run(record);
        } catch (const std::exception& failure) {
            throw std::runtime_error(fmt::format("{}:{}: {} {}\n{}\n{}", file.string(), record.line, record.kind,
                                                 record.argument, record.sql, failure.what()));
        }
    }
    script.finish();
}

}  // namespace howdah::testing
