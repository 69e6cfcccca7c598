#include "tests/runner/script.h"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <csignal>
#include <future>
#include <map>
#include <thread>

#include "tests/runner/text.h"
#include "tests/runner/verdict.h"

namespace howdah::testing {
namespace {

constexpr std::chrono::seconds eventual_patience{30};
constexpr std::chrono::milliseconds retry_interval{100};

Record for_turn(Record record, int turn) {
    boost::replace_all(record.sql, "${I}", std::to_string(turn));
    for (std::string& line : record.expected) {
        boost::replace_all(line, "${I}", std::to_string(turn));
    }
    return record;
}

void check_record(const Record& record, SqlClient& client) {
    const auto deadline = std::chrono::steady_clock::now() + eventual_patience;
    for (int turn = 0; turn < record.repeats; ++turn) {
        const Record filled = for_turn(record, turn);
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
    void run(const Record& record) {
        if (sends_sql(record)) {
            send(record);
        } else if (record.kind == "connection") {
            current_ = record.argument;
        } else if (record.kind == "wait") {
            wait();
        } else if (record.kind == "restart" || record.kind == "crash") {
            stop(record.kind == "crash" ? SIGKILL : SIGINT);
            server_.start();
        } else if (record.kind == "sleep") {
            std::this_thread::sleep_for(std::chrono::duration<double>(std::stod(record.argument)));
        } else if (record.kind != "reference") {
            throw std::runtime_error("unknown record");
        }
    }

    /// The clean stop lets the sanitizers report leaks.
    void finish() {
        wait();
        stop(SIGINT);
    }

private:
    void send(const Record& record) {
        if (record.is_background) {
            background_.push_back(std::async(std::launch::async, [record, client = connect_by_postgres(server_)] {
                check_record(record, *client);
            }));
            return;
        }
        auto& client = clients_[current_];
        if (!client) {
            client = current_ == "http" ? connect_by_http(server_) : connect_by_postgres(server_);
        }
        check_record(record, *client);
    }

    void wait() {
        for (; !background_.empty(); background_.pop_back()) {
            background_.back().get();
        }
    }

    void stop(int signal) {
        if (const int status = server_.stop(signal); status != 0 && signal != SIGKILL) {
            throw std::runtime_error(fmt::format("the server stopped with status {}", status));
        }
        clients_.clear();
    }

    std::vector<std::future<void>> background_;  // Destroyed after the server, whose end unblocks them.
    TestServer server_;
    std::map<std::string, std::unique_ptr<SqlClient>> clients_;
    std::string current_ = "main";
};

}  // namespace

void run_script(const std::filesystem::path& file) {
    const std::vector<Record> records = parse_records(read_file(file));
    if (std::ranges::none_of(records, sends_sql)) {
        throw std::runtime_error("the file has no SQL");
    }
    Script script;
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
