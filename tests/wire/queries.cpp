// Statements as libpq sends them.
#include <doctest/doctest.h>
#include <poll.h>

#include <array>

#include "tests/wire/driver.h"

namespace howdah::testing {
namespace {

constexpr ::Oid int4_oid = 23;
constexpr ::Oid int8_oid = 20;
constexpr ::Oid text_oid = 25;
constexpr ::Oid numeric_oid = 1700;
constexpr const char* endless_query = "SELECT sum(intHash64(number)) FROM numbers(1000000000000000)";

struct WithTable : Connected {
    WithTable() {
        REQUIRE(driver.run("CREATE TABLE t (id Int32, name Nullable(String)) ENGINE = MergeTree ORDER BY id").tag() ==
                "CREATE TABLE");
    }
    std::string count() const { return driver.run("SELECT count() FROM t").value(); }

    Reply copy_in(std::initializer_list<std::string_view> pieces, const char* failure = nullptr) const {
        REQUIRE(driver.run("COPY t FROM STDIN").status() == PGRES_COPY_IN);
        for (const std::string_view piece : pieces) {
            PQputCopyData(driver.get(), piece.data(), static_cast<int>(piece.size()));
        }
        PQputCopyEnd(driver.get(), failure);
        return driver.next();
    }
};

TEST_CASE_FIXTURE(Connected, "a prepared statement takes the labels that its enum has now") {
    driver.run("CREATE TYPE size AS ENUM ('small', 'large'); CREATE TABLE boxes (id int, size size)");
    REQUIRE(Reply(PQprepare(driver.get(), "find", "SELECT id FROM boxes WHERE size = $1", 0, nullptr)).state().empty());
    driver.run("ALTER TYPE size ADD VALUE 'medium' BEFORE 'large'");
    driver.run("INSERT INTO boxes VALUES (1, 'large'), (2, 'medium')");
    const auto find = [&](const char* label) {
        return Reply(PQexecPrepared(driver.get(), "find", 1, &label, nullptr, nullptr, 0)).value();
    };
    CHECK(find("large") == "1");
    CHECK(find("medium") == "2");
}

TEST_CASE_FIXTURE(Connected, "settings are reported at the start and when they change") {
    const auto reported = [&](const char* name) { return std::string(PQparameterStatus(driver.get(), name)); };
    CHECK(PQserverVersion(driver.get()) == 150'000);
    CHECK(reported("standard_conforming_strings") == "on");
    CHECK(reported("integer_datetimes") == "on");

    driver.run("SET TimeZone = 'Asia/Tokyo'; SET dialect = 'clickhouse'");

    CHECK(reported("TimeZone") == "Asia/Tokyo");
    CHECK(reported("standard_conforming_strings") == "off");
}

TEST_CASE_FIXTURE(Connected, "the startup packet's settings apply, and a bad login is told why") {
    CHECK(Driver(server, "options='-c TimeZone=Asia/Tokyo'").run("SHOW TimeZone").value() == "Asia/Tokyo");
    for (const char* option : {"dbname=absent", "user=absent", "options='-c absent=1'"}) {
        const Driver refused(server, option);
        CHECK(PQstatus(refused.get()) == CONNECTION_BAD);
        CHECK(std::string(PQerrorMessage(refused.get())).find("absent") != std::string::npos);
    }
}

TEST_CASE_FIXTURE(Connected, "a comparison is a bool, but a number in ClickHouse's dialect") {
    CHECK(driver.run("SELECT 1 = 1").value() == "t");
    driver.run("SET dialect = 'clickhouse'");
    CHECK(driver.run("SELECT 1 = 1").value() == "1");
    CHECK(driver.run("SELECT [1 = 1]", {}).value() == "{1}");
}

TEST_CASE_FIXTURE(Connected, "an error's position counts characters") {
    CHECK(driver.run("SELECT '茶茶', absent").field(PG_DIAG_STATEMENT_POSITION) == "14");
    CHECK(driver.run("SELECT '茶茶', absent", {}).field(PG_DIAG_STATEMENT_POSITION) == "14");
}

TEST_CASE_FIXTURE(Connected, "an empty statement is a ping") {
    CHECK(driver.run("-- ping").status() == PGRES_EMPTY_QUERY);
    CHECK(driver.run(";", {}).status() == PGRES_EMPTY_QUERY);
}

TEST_CASE_FIXTURE(WithTable, "a Query message is one transaction, and ReadyForQuery tells its state") {
    CHECK(driver.run("INSERT INTO t VALUES (1, 'a'); SELECT absent").state() == "42703");
    CHECK(count() == "0");
    driver.run("BEGIN");
    CHECK(PQtransactionStatus(driver.get()) == PQTRANS_INTRANS);
    driver.run("SELECT absent");
    CHECK(PQtransactionStatus(driver.get()) == PQTRANS_INERROR);
    CHECK(driver.run("SELECT 1", {}).state() == "25P02");
    CHECK(driver.run("COMMIT", {}).tag() == "ROLLBACK");
    CHECK(PQtransactionStatus(driver.get()) == PQTRANS_IDLE);
}

TEST_CASE_FIXTURE(WithTable, "Describe gives the types of parameters and columns, and runs nothing") {
    const auto describe = [&](const char* sql) {
        REQUIRE(Reply(PQprepare(driver.get(), "", sql, 0, nullptr)).state().empty());
        return Reply(PQdescribePrepared(driver.get(), ""));
    };
    const Reply select = describe("SELECT name FROM t WHERE id = $1 LIMIT $2");
    CHECK(PQparamtype(select.get(), 0) == int4_oid);
    CHECK(PQparamtype(select.get(), 1) == int8_oid);
    CHECK(PQftype(select.get(), 0) == text_oid);

    const Reply insert = describe("INSERT INTO t VALUES (1, $1)");
    CHECK(PQparamtype(insert.get(), 0) == text_oid);
    CHECK(PQnfields(insert.get()) == 0);
    CHECK(count() == "0");
}

TEST_CASE_FIXTURE(WithTable, "a result column names the table column that it passes on") {
    const Reply result = driver.run("SELECT name, id + 1 FROM t", {});
    CHECK(std::to_string(PQftable(result.get(), 0)) ==
          driver.run("SELECT oid FROM pg_class WHERE relname = 't'").value());
    CHECK(PQftablecol(result.get(), 0) == 2);
    CHECK(PQftable(result.get(), 1) == 0);
}

TEST_CASE_FIXTURE(WithTable, "a cursor takes parameters, and is described as a portal") {
    driver.run("INSERT INTO t VALUES (1, 'a'), (2, 'b'); BEGIN");
    CHECK(driver.run("DECLARE names CURSOR FOR SELECT name FROM t WHERE id > $1", {{"1"}}).tag() == "DECLARE CURSOR");
    CHECK(PQftype(Reply(PQdescribePortal(driver.get(), "names")).get(), 0) == text_oid);
    CHECK(driver.run("FETCH 5 FROM names", {}).value() == "b");
}

TEST_CASE_FIXTURE(WithTable, "a session that idles in a transaction is ended, and its locks freed") {
    const Driver idler(server, "options='-c idle_in_transaction_session_timeout=20'");
    REQUIRE(idler.run("BEGIN; DROP TABLE t").state().empty());
    CHECK(driver.run("DROP TABLE t").tag() == "DROP TABLE");
    idler.run("SELECT 1");
    CHECK(std::string(PQerrorMessage(idler.get())).find("idle-in-transaction") != std::string::npos);
}

TEST_CASE_FIXTURE(WithTable, "pg_terminate_backend ends a session that does not read its result") {
    const Driver stalled(server);
    REQUIRE(stalled.run("BEGIN; DROP TABLE t").state().empty());
    PQsendQuery(stalled.get(), "SELECT number FROM numbers(1000000000000000)");
    CHECK(driver.run("SELECT pg_terminate_backend($1)", {{std::to_string(PQbackendPID(stalled.get()))}}).value() ==
          "t");
    CHECK(driver.run("DROP TABLE t").tag() == "DROP TABLE");
}

TEST_CASE_FIXTURE(WithTable, "parameters are values, never SQL") {
    const std::string name = R"('); DROP TABLE t; -- \)";
    CHECK(driver.run("INSERT INTO t VALUES ($1, $2), (2, $3)", {{"1"}, {name}, {std::nullopt}}).tag() == "INSERT 0 2");
    CHECK(driver.run("SELECT name FROM t WHERE id = $1", {{"1"}}).value() == name);
    CHECK(driver.run("SELECT name FROM t WHERE id = $1", {{"2"}}).value() == "NULL");
    CHECK(driver.run("SELECT count() FROM t WHERE id < $1", {{"1.25", numeric_oid}}).value() == "1");

    const Reply refused = driver.run("SELECT name FROM t WHERE id = $1", {{"one"}});
    CHECK(refused.state() == "22P02");
    CHECK(refused.value().find("$1") != std::string::npos);
}

TEST_CASE_FIXTURE(WithTable, "a named statement lasts until it is deallocated, and notices a changed result") {
    const auto prepare = [&] { return Reply(PQprepare(driver.get(), "ids", "SELECT id FROM t", 0, nullptr)).state(); };
    const auto execute = [&] { return Reply(PQexecPrepared(driver.get(), "ids", 0, nullptr, nullptr, nullptr, 0)); };
    CHECK(prepare().empty());
    CHECK(prepare() == "42P05");
    driver.run("INSERT INTO t VALUES (7, 'a')");
    CHECK(execute().value() == "7");

    driver.run("CREATE OR REPLACE TABLE t (id String) ENGINE = Memory");
    CHECK(execute().state() == "0A000");

    driver.run("DEALLOCATE ids");
    CHECK(execute().state() == "26000");
}

TEST_CASE_FIXTURE(WithTable, "an error in a pipeline undoes and skips everything up to Sync") {
    const auto send = [&](const char* sql) { PQsendQueryParams(driver.get(), sql, 0, {}, {}, {}, {}, 0); };
    PQenterPipelineMode(driver.get());
    send("INSERT INTO t VALUES (1, 'undone')");
    send("SELECT absent");
    send("INSERT INTO t VALUES (2, 'skipped')");
    PQpipelineSync(driver.get());
    send("INSERT INTO t VALUES (4, 'kept')");
    PQpipelineSync(driver.get());

    for (const auto expected : {PGRES_COMMAND_OK, PGRES_FATAL_ERROR, PGRES_PIPELINE_ABORTED, PGRES_PIPELINE_SYNC,
                                PGRES_COMMAND_OK, PGRES_PIPELINE_SYNC}) {
        REQUIRE(driver.next().status() == expected);
        REQUIRE((expected == PGRES_PIPELINE_SYNC || driver.next().get() == nullptr));
    }
    PQexitPipelineMode(driver.get());
    CHECK(driver.run("SELECT sum(id) FROM t").value() == "4");
}

TEST_CASE_FIXTURE(WithTable, "COPY takes data cut anywhere, and stores all of it or none") {
    CHECK(copy_in({"1\tone\n2", "\t\\", "N\n"}).tag() == "COPY 2");
    CHECK(copy_in({"3\tthree\n\\.\n"}).tag() == "COPY 1");
    CHECK(copy_in({"4\tfour\n", "five\t5\n"}).state() == "22P02");
    CHECK(copy_in({"6\tsix\n"}, "changed my mind").state() == "57014");
    CHECK(count() == "3");
}

TEST_CASE_FIXTURE(Connected, "COPY TO sends a message for each row") {
    REQUIRE(driver.run("COPY (SELECT number, 'a,b' FROM numbers(2)) TO STDOUT (FORMAT csv)").status() ==
            PGRES_COPY_OUT);
    std::vector<std::string> rows;
    for (char* row = nullptr; PQgetCopyData(driver.get(), &row, 0) > 0; PQfreemem(row)) {
        rows.emplace_back(row);
    }
    CHECK(rows == std::vector<std::string>{"0,\"a,b\"\n", "1,\"a,b\"\n"});
    CHECK(driver.next().tag() == "COPY 2");
}

TEST_CASE_FIXTURE(Connected, "a cancel request ends the statement and leaves the connection usable") {
    const std::unique_ptr<PGcancel, decltype(&PQfreeCancel)> key(PQgetCancel(driver.get()), PQfreeCancel);
    PQsendQuery(driver.get(), endless_query);
    // A request that overtakes the statement is lost, as in PostgreSQL.
    for (pollfd reply{.fd = PQsocket(driver.get()), .events = POLLIN}; ::poll(&reply, 1, 50) == 0;) {
        std::array<char, 256> problem{};
        REQUIRE(PQcancel(key.get(), problem.data(), problem.size()) == 1);
    }
    CHECK(driver.next().state() == "57014");
    CHECK(driver.run("SELECT 1").value() == "1");
}

TEST_CASE_FIXTURE(WithTable, "a client that vanishes has its statement ended and its locks freed") {
    {
        const Driver vanishing(server);
        REQUIRE(vanishing.run("BEGIN; DROP TABLE t").state().empty());
        PQsendQuery(vanishing.get(), endless_query);
    }
    CHECK(driver.run("DROP TABLE t").tag() == "DROP TABLE");
}

}  // namespace
}  // namespace howdah::testing
