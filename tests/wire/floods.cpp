// Many connections that insert a row at a time, whose commits share parts and are acknowledged by one another's
// threads.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <atomic>
#include <thread>

#include "tests/wire/driver.h"

namespace howdah::testing {
namespace {

TEST_CASE_FIXTURE(Connected, "each insert of a flood is acknowledged once, and is visible by then") {
    constexpr int clients = 12;
    constexpr int inserts = 150;
    driver.run("CREATE TABLE t (id Int64, kind UInt8) ENGINE = MergeTree PARTITION BY kind ORDER BY id");
    std::atomic<int> faults = 0;
    const auto flood = [&](int client) {
        const Driver own(server);
        for (int number = 0; number < inserts; ++number) {
            const std::string id = std::to_string(client * inserts + number);
            const std::string kind = std::to_string(number % 3);
            const Reply reply = client % 2 == 0 ? own.run(fmt::format("INSERT INTO t VALUES ({}, {})", id, kind))
                                                : own.run("INSERT INTO t VALUES ($1, $2)", {{id}, {kind}});
            const bool is_seen = number % 10 != 0 || own.run("SELECT kind FROM t WHERE id = " + id).value() == kind;
            faults += reply.tag() == "INSERT 0 1" && is_seen ? 0 : 1;
        }
    };
    {
        std::vector<std::jthread> threads;
        threads.reserve(clients);
        for (int client = 0; client < clients; ++client) {
            threads.emplace_back(flood, client);
        }
    }
    CHECK(faults == 0);
    CHECK(driver.run("SELECT concat(count(), ' ', uniqExact(id)) FROM t").value() == "1800 1800");
    CHECK(driver.run("SELECT count() FROM t WHERE _partition_id != toString(id % 3)").value() == "0");
    CHECK(driver.run("DROP TABLE t").tag() == "DROP TABLE");  // No lock is left behind.
}

}  // namespace
}  // namespace howdah::testing
