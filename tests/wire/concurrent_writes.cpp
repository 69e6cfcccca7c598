// Many clients on the same rows of Postgres-style tables, and a server that is killed among them.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <array>
#include <atomic>
#include <csignal>
#include <functional>
#include <random>
#include <thread>

#include "tests/wire/driver.h"

namespace howdah::testing {
namespace {

constexpr int clients = 6;
constexpr int transactions_per_life = 600;

using Random = std::mt19937;
using Work = std::function<std::string(Random& random)>;

/// Runs `work` from all clients, and kills the server while they are at it. Returns how often it was acknowledged.
int run_until_killed(TestServer& server, const Work& work, unsigned seed) {
    std::atomic<int> tried = 0;
    std::atomic<int> acknowledged = 0;
    std::vector<std::jthread> threads;
    threads.reserve(clients);
    for (int client = 0; client < clients; ++client) {
        threads.emplace_back([&, client, driver = Driver(server)] {
            Random random(seed * clients + client);
            while (PQstatus(driver.get()) == CONNECTION_OK) {
                const Reply reply = driver.run(work(random));
                acknowledged += reply.status() == PGRES_COMMAND_OK ? 1 : 0;
                CHECK_MESSAGE(reply.state() != "XX000", reply.value());
                if (PQtransactionStatus(driver.get()) == PQTRANS_INERROR) {
                    driver.run("ROLLBACK");
                }
                if (++tried % 100 == 0) {
                    driver.run("SELECT count() FROM system.parts");  // It moves the recent rows into parts.
                }
                tried.notify_all();
            }
        });
    }
    for (int seen = 0; seen < transactions_per_life; seen = tried) {
        tried.wait(seen);
    }
    server.stop(SIGKILL);
    threads.clear();
    server.start();
    return acknowledged;
}

TEST_CASE("concurrent transfers lose no update, whatever their isolation, through kill -9") {
    TestServer server;
    Driver(server).run(
        "CREATE TABLE accounts (id int PRIMARY KEY, balance int, moves int);"
        "INSERT INTO accounts SELECT i, 100, 0 FROM generate_series(0, 9) i");
    const auto transfer = [](Random& random) {
        const unsigned from = random() % 9;
        return fmt::format(
            "BEGIN ISOLATION LEVEL {}; UPDATE accounts SET balance = balance - 7 WHERE id = {};"
            "UPDATE accounts SET balance = balance + 7, moves = moves + 1 WHERE id + 0 = {}; COMMIT",
            random() % 4 == 0 ? "REPEATABLE READ" : "READ COMMITTED", from, from + 1);
    };
    int acknowledged = 0;
    for (int life = 1; life <= 2; ++life) {
        acknowledged += run_until_killed(server, transfer, life);
        const Driver driver(server);
        CHECK(driver.run("SELECT sum(balance) || ' in ' || count(*) FROM accounts").value() == "1000 in 10");
        const int moves = std::stoi(driver.run("SELECT sum(moves) FROM accounts").value());
        CHECK(moves >= acknowledged);
        CHECK(moves <= acknowledged + life * clients);
    }
    CHECK(acknowledged > transactions_per_life);
}

TEST_CASE("concurrent writers leave no duplicate key and no orphan, through kill -9") {
    TestServer server;
    Driver(server).run(
        "CREATE TABLE parents (id int PRIMARY KEY, code int UNIQUE);"
        "CREATE TABLE kept (parent int REFERENCES parents);"
        "CREATE TABLE following (parent int REFERENCES parents ON DELETE CASCADE ON UPDATE CASCADE)");
    const auto any_write = [](Random& random) {
        constexpr std::array statements = {
            "INSERT INTO parents VALUES ({0}, {1})",
            "INSERT INTO parents VALUES ({0}, {1}) ON CONFLICT DO NOTHING",
            "INSERT INTO parents VALUES ({0}, {1}) ON CONFLICT (id) DO UPDATE SET code = excluded.code",
            "UPDATE parents SET id = {1} WHERE id = {0}",
            "DELETE FROM parents WHERE id = {0}",
            "INSERT INTO kept VALUES ({0})",
            "DELETE FROM kept",
            "INSERT INTO following VALUES ({0})",
            "UPDATE following SET parent = {1} WHERE parent = {0}"};
        return fmt::format(fmt::runtime(statements.at(random() % statements.size())), random() % 6, random() % 6);
    };
    for (int life = 1; life <= 3; ++life) {
        CHECK(run_until_killed(server, any_write, life) > transactions_per_life / 4);
        const Driver driver(server);
        CHECK(driver.run("SELECT 2 * count(*) - count(DISTINCT id) - count(DISTINCT code) FROM parents").value() ==
              "0");
        CHECK(driver
                  .run("SELECT count(*) FROM (SELECT * FROM kept UNION ALL SELECT * FROM following) children "
                       "WHERE parent NOT IN (SELECT id FROM parents)")
                  .value() == "0");
    }
}

TEST_CASE("a violation names its schema, table, column and constraint") {
    const Connected connected;
    const Driver& driver = connected.driver;
    driver.run("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
    const Reply duplicate = driver.run("INSERT INTO t VALUES ($1) RETURNING id", {{"1"}});
    CHECK(duplicate.field(PG_DIAG_SCHEMA_NAME) == "public");
    CHECK(duplicate.field(PG_DIAG_TABLE_NAME) == "t");
    CHECK(duplicate.field(PG_DIAG_CONSTRAINT_NAME) == "t_pkey");
    CHECK(driver.run("INSERT INTO t VALUES (NULL)").field(PG_DIAG_COLUMN_NAME) == "id");
    CHECK(driver.run("UPDATE t SET id = $1 WHERE id = $2 RETURNING id", {{"2"}, {"1"}}).tag() == "UPDATE 1");
}

}  // namespace
}  // namespace howdah::testing
