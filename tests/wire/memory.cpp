// Life under a small memory limit.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <csignal>

#include "tests/wire/driver.h"

namespace howdah::testing {
namespace {

/// A server with 48 MiB, and a connection to it.
struct Limited {
    TestServer server{{"--memory-limit=48MiB"}};
    Driver driver{server};

    void run(const std::string& sql) const {
        const Reply reply = driver.run(sql);
        CAPTURE(sql);
        REQUIRE_MESSAGE(reply.state().empty(), reply.value());
    }
    std::string value(const std::string& sql) const { return driver.run(sql).value(); }
    std::string state(const std::string& sql) const { return driver.run(sql).state(); }

    /// Sends a line for each number below `rows`, and returns the SQLSTATE.
    template <typename Line>
    std::string copy(const std::string& table, int rows, const Line& line_of) const {
        REQUIRE(driver.run(fmt::format("COPY {} FROM STDIN", table)).status() == PGRES_COPY_IN);
        for (int row = 0; row < rows; ++row) {
            const std::string line = line_of(row);
            PQputCopyData(driver.get(), line.data(), static_cast<int>(line.size()));
        }
        PQputCopyEnd(driver.get(), nullptr);
        const Reply reply = driver.next();
        driver.next();
        return reply.state();
    }
};

/// 100 bytes that depend on `number`.
constexpr const char* label = "repeat(toString(number + 1000000000), 10)";

TEST_CASE_FIXTURE(Limited, "a table larger than the limit is loaded, merged in stages, changed and scanned") {
    run("CREATE TABLE t (key UInt64, n UInt64, label String) ENGINE = ReplacingMergeTree(n) ORDER BY key");
    run("CREATE MATERIALIZED VIEW sizes ENGINE = SummingMergeTree ORDER BY bucket AS "
        "SELECT n % 1000 AS bucket, count() AS rows FROM t GROUP BY bucket");
    run("SYSTEM STOP MERGES t");
    run(fmt::format("INSERT INTO t SELECT intHash64(number % 1000000), number, {} FROM numbers(1200000)", label));
    CHECK(value("SELECT sum(rows) FROM sizes") == "1200000");

    const std::string summary = "SELECT (count(), sum(cityHash64(label)))::String FROM ";
    const std::string expected =
        value(summary + fmt::format("(SELECT {} AS label FROM numbers(200000, 1000000))", label));
    CHECK(value(summary + "t FINAL") == expected);
    run("SYSTEM START MERGES t");
    run("OPTIMIZE TABLE t FINAL");
    CHECK(value(summary + "t") == expected);
    CHECK(std::filesystem::is_empty(server.data_folder() / "temporary"));

    run("ALTER TABLE t UPDATE label = concat(label, '!') WHERE n % 4 = 0");
    run("DELETE FROM t WHERE n % 2 = 1");
    CHECK(value("SELECT sum(length(label)) FROM t") == "50250000");
}

TEST_CASE_FIXTURE(Limited, "long strings are merged, changed and scanned a few at a time") {
    run("CREATE TABLE t (key UInt64, body String) ENGINE = MergeTree ORDER BY key");
    const auto line = [](int row) { return fmt::format("{}\t{:x>50000}\n", row * 7919 % 2000, row); };
    REQUIRE(copy("t", 2000, line).empty());
    run("OPTIMIZE TABLE t FINAL");
    run("ALTER TABLE t UPDATE body = replaceAll(body, 'x', 'y') WHERE key % 2 = 0");
    CHECK(value("SELECT countIf(startsWith(body, 'y')) FROM t") == "1000");
    CHECK(value("SELECT countIf(toUInt64(trim(LEADING 'xy' FROM right(body, 5))) * 7919 % 2000 = key) FROM t") ==
          "2000");
}

TEST_CASE_FIXTURE(Limited, "a primary key holds over more keys than fit in memory") {
    run("CREATE TABLE t (key bigint PRIMARY KEY)");
    run("INSERT INTO t SELECT number FROM numbers(2000000)");
    run("OPTIMIZE TABLE t FINAL");
    CHECK(value("SELECT key FROM t WHERE key = 1234567") == "1234567");

    run("INSERT INTO t VALUES (2100000); DELETE FROM t WHERE key = 1999999");
    CHECK(state("INSERT INTO t SELECT number FROM numbers(2000000, 200000)") == "23505");  // With the recent row.
    CHECK(state("INSERT INTO t SELECT if(number = 7, 7, -number) FROM numbers(1, 200000)") == "23505");
    CHECK(state("INSERT INTO t SELECT -1 - number % 199999 FROM numbers(200000)") == "23505");  // With each other.
    run("INSERT INTO t SELECT number FROM numbers(1999999, 100000)");
    CHECK(value("SELECT count(*) FROM t") == "2100000");
}

TEST_CASE_FIXTURE(Limited, "what cannot fit is refused, and the session goes on") {
    std::string list = "0";
    for (int item = 1; item < 1'000'000; ++item) {
        list += ",1";
    }
    const std::string labels = fmt::format("(SELECT {} AS label FROM numbers(1000000))", label);
    run("CREATE TABLE kept (label String) ENGINE = Memory");
    for (const std::string& sql :
         {"SELECT length(groupArray(label)) FROM " + labels, "INSERT INTO kept SELECT label FROM " + labels,
          "DECLARE held CURSOR WITH HOLD FOR SELECT label FROM " + labels, "SELECT 1 IN (" + list + ")"}) {
        CAPTURE(sql.substr(0, 40));
        CHECK(state(sql) == "53200");
        CHECK(value("SELECT count() FROM kept") == "0");
    }
}

TEST_CASE_FIXTURE(Limited, "small inserts cannot fill the memory, and others work beside them") {
    SUBCASE("into a Memory table") {
        run("CREATE TABLE t (label String) ENGINE = Memory");
    }
    SUBCASE("in one transaction") {
        run("CREATE TABLE t (label String) ENGINE = MergeTree ORDER BY label");
        run("BEGIN");
    }
    std::string refusal;
    for (int count = 0; count < 10'000 && refusal.empty(); ++count) {
        refusal = state(fmt::format("INSERT INTO t SELECT {} FROM numbers(100)", label));
    }
    CHECK(refusal == "53200");
    CHECK(Driver(server).run("SELECT uniqExact(number) FROM numbers(10000)").value() == "10000");
}

TEST_CASE_FIXTURE(Limited, "a statement's budget counts what it holds, not what has passed through it") {
    run("CREATE TABLE t (label String) ENGINE = MergeTree ORDER BY tuple(); SET max_memory_usage = 30000000");
    run(fmt::format("INSERT INTO t SELECT {} FROM numbers(600000)", label));
    CHECK(PQntuples(driver.run("SELECT upper(label) FROM t").get()) == 600'000);
}

TEST_CASE("data that was written under a high limit is recovered and read under a low one") {
    const ScratchFolder folder;
    TestServer server({"--config", folder.write("howdah.toml", "memory_limit = '8GiB'")});
    const Reply loaded = Driver(server).run(
        "CREATE TABLE t (label String) ENGINE = MergeTree ORDER BY tuple();"
        "INSERT INTO t SELECT repeat(toString(intDiv(number, 2) + 1000000000), 20) FROM numbers(500000)");
    REQUIRE(loaded.state().empty());
    server.stop(SIGKILL);
    folder.write("howdah.toml", "memory_limit = '32MiB'");
    server.start();
    CHECK(Driver(server).run("SELECT countIf(label LIKE '%1000000007') FROM t").value() == "2");
}

}  // namespace
}  // namespace howdah::testing
