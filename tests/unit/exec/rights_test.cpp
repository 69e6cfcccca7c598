#include <doctest/doctest.h>

#include "exec/passwords.h"
#include "tests/unit/exec/test_session.h"

namespace howdah {
namespace {

constexpr SqlState denied = SqlState::insufficient_privilege;
constexpr SqlState allowed = SqlState::successful_completion;

/// The user `ada` has no privilege yet.
struct TwoUsers {
    TwoUsers() {
        admin.run(R"(CREATE USER ada PASSWORD 'open sesame';
            CREATE TABLE pay (id UInt8, cents UInt32) ENGINE = MergeTree PARTITION BY id ORDER BY id;
            CREATE TABLE open AS pay;
            INSERT INTO pay VALUES (1, 100))");
        ada.emplace(engine, "ada");
    }

    FakeFileSystem disk;
    Engine engine{"/db", disk};
    TestSession admin{engine};
    std::optional<TestSession> ada;
};

}  // namespace

TEST_CASE_FIXTURE(TwoUsers, "each statement takes its own privilege, and no other will do") {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"SELECT", "SELECT count() FROM pay"},
        {"SELECT", "EXPLAIN SELECT * FROM pay"},
        {"SELECT", "COPY pay TO STDOUT"},
        {"SELECT", "CHECK TABLE pay"},
        {"INSERT", "INSERT INTO pay VALUES (2, 2)"},
        {"UPDATE", "UPDATE pay SET cents = 0"},
        {"UPDATE", "ALTER TABLE pay UPDATE cents = 1 WHERE 1"},
        {"DELETE", "DELETE FROM pay WHERE 0"},
        {"DELETE", "ALTER TABLE pay DROP PARTITION 2"},
        {"TRUNCATE", "TRUNCATE TABLE pay"},
        {"ALTER", "OPTIMIZE TABLE pay"},
        {"ALTER", "SYSTEM STOP MERGES pay"},
        {"CREATE", "CREATE TABLE hers (n UInt8) ENGINE = Memory"},
        {"DROP", "DROP TABLE pay"},
    };
    for (const auto& test : cases) {
        CAPTURE(test.second);
        admin.run("GRANT ALL ON default.* TO ada; REVOKE " + test.first + " ON default.* FROM ada");
        CHECK(ada->outcome(test.second) == denied);
        admin.run("REVOKE ALL ON *.* FROM ada; GRANT " + test.first + " ON default.* TO ada");
        CHECK(ada->outcome(test.second) == allowed);
    }
}

TEST_CASE_FIXTURE(TwoUsers, "no way of reading gets around a missing SELECT") {
    admin.run(R"(CREATE VIEW seen AS SELECT * FROM pay;
        CREATE TABLE lookup (id UInt8, cents UInt32) ENGINE = Join(ANY, LEFT, id);
        GRANT ALL ON default.* TO ada;
        REVOKE SELECT ON pay, lookup FROM ada)");
    for (const char* sql : {
             "SELECT * FROM seen",
             "SELECT (SELECT max(cents) FROM pay)",
             "SELECT 1 IN (SELECT id FROM pay)",
             "SELECT joinGet('lookup', 'cents', toUInt8(1))",
             "INSERT INTO open SELECT * FROM pay",
             "DELETE FROM pay WHERE cents = 5",
             "UPDATE pay SET cents = cents + 1",
             "ALTER TABLE pay UPDATE cents = 0 WHERE cents > 500",
             "ALTER TABLE open ATTACH PARTITION 1 FROM pay",
             "ALTER TABLE pay MOVE PARTITION 1 TO TABLE open",
             "EXCHANGE TABLES open AND pay",
             "RENAME TABLE pay TO mine",
             "CREATE TABLE copy ENGINE = Memory AS SELECT * FROM pay",
             "CREATE MATERIALIZED VIEW tap ENGINE = Memory AS SELECT * FROM pay",
             "CREATE MATERIALIZED VIEW kept AS SELECT * FROM pay WITH NO DATA",
             "CREATE MATERIALIZED VIEW window TO pay AS SELECT * FROM open",
             "CREATE TABLE everything AS open ENGINE = Merge(default, '^pay$'); SELECT * FROM everything",
             "CREATE TABLE front AS open ENGINE = Buffer(default, pay, 1, 1, 1, 1, 1, 1, 1); SELECT * FROM front",
         }) {
        CAPTURE(sql);
        CHECK(ada->outcome(sql) == denied);
    }
}

TEST_CASE_FIXTURE(TwoUsers, "system tables and SHOW reveal only tables that the user has a privilege on") {
    admin.run("GRANT INSERT ON open TO ada; ALTER TABLE pay UPDATE cents = 7 WHERE 1");
    CHECK(ada->run("SHOW TABLES") == "'open'");
    CHECK(ada->run("SELECT DISTINCT table FROM system.columns WHERE database = 'default'") == "'open'");
    CHECK(ada->run("SELECT (SELECT count() FROM system.parts), (SELECT count() FROM system.mutations)") == "0 0");
    CHECK(ada->run("SELECT name FROM system.users") == "'ada'");
    CHECK(ada->outcome("DESCRIBE pay") == denied);
    CHECK(ada->outcome("SHOW CREATE TABLE pay") == denied);
    CHECK(ada->outcome("SHOW GRANTS FOR default") == denied);
}

TEST_CASE_FIXTURE(TwoUsers, "a buffer takes INSERT on its target") {
    admin.run(R"(CREATE TABLE front AS pay ENGINE = Buffer(default, pay, 1, 99, 99, 99, 99, 9999, 9999);
        GRANT ALL ON default.* TO ada;
        REVOKE INSERT ON pay FROM ada)");
    CHECK(ada->outcome("INSERT INTO front VALUES (5, 5)") == denied);
    CHECK(ada->outcome("CREATE TABLE mine AS front") == denied);

    ada->run("CREATE TABLE early AS pay ENGINE = Buffer(default, later, 1, 99, 99, 99, 99, 9999, 9999)");
    ada->run("INSERT INTO early VALUES (5, 5)");
    admin.run("CREATE TABLE later AS pay; REVOKE INSERT ON later FROM ada");
    CHECK(admin.outcome("OPTIMIZE TABLE early") == denied);
}

TEST_CASE_FIXTURE(TwoUsers, "a view with a definer reads with the definer's rights, and only a superuser names one") {
    admin.run(R"(CREATE VIEW payees SQL SECURITY DEFINER AS SELECT count() FROM pay WHERE id = 1;
        GRANT ALL ON default.* TO ada;
        REVOKE SELECT ON pay FROM ada)");
    CHECK(ada->run("SELECT * FROM payees") == "1");
    CHECK(ada->outcome("SELECT * FROM payees, pay") == denied);
    admin.run("CREATE VIEW small SQL SECURITY DEFINER AS SELECT cents FROM pay WHERE cents < 50");
    CHECK(ada->outcome("EXPLAIN ANALYZE SELECT * FROM small WHERE cents > 90") == denied);
    CHECK(ada->outcome("EXPLAIN SELECT * FROM open, numbers(1), system.one") == allowed);
    CHECK(ada->outcome("CREATE VIEW mine DEFINER = default AS SELECT 1") == denied);
    CHECK(ada->outcome("CREATE VIEW mine SQL SECURITY NONE AS SELECT 1") == denied);
}

TEST_CASE_FIXTURE(TwoUsers, "any user's refreshed view may unite different tables") {
    admin.run("GRANT SELECT, CREATE ON default.* TO ada");
    CHECK(ada->outcome("CREATE MATERIALIZED VIEW ids AS SELECT id FROM pay UNION ALL SELECT id FROM open") == allowed);
}

TEST_CASE_FIXTURE(TwoUsers, "a materialized view is fed with its owner's rights") {
    admin.run(
        R"(CREATE MATERIALIZED VIEW paid ENGINE = Memory AS SELECT pay.cents AS cents FROM open JOIN pay USING (id);
        GRANT INSERT ON open TO ada)");
    ada->run("INSERT INTO open VALUES (1, 0)");
    CHECK(admin.run("SELECT cents FROM paid") == "100");
    CHECK(ada->outcome("SELECT * FROM pay") == denied);
}

TEST_CASE_FIXTURE(TwoUsers, "privileges come through roles, and go at the next statement even in a transaction") {
    admin.run(
        "CREATE ROLE reader; CREATE ROLE staff IN ROLE reader; GRANT SELECT ON pay TO reader; GRANT staff TO ada");
    CHECK(ada->run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT cents FROM pay") == "100");
    admin.run("DROP ROLE staff");
    CHECK(ada->outcome("SELECT cents FROM pay") == denied);
    CHECK(outcome_of([&] { TestSession(engine, "reader"); }) == SqlState::invalid_authorization_specification);
}

TEST_CASE_FIXTURE(TwoUsers, "an owner manages what it created, and only a superuser manages roles") {
    admin.run("GRANT CREATE ON SCHEMA public TO ada; CREATE USER bob");
    ada->run("CREATE TABLE hers (n UInt8) ENGINE = Memory; INSERT INTO hers VALUES (1); GRANT SELECT ON hers TO bob");
    ada->run("ALTER USER ada PASSWORD 'another'");
    CHECK(TestSession(engine, "bob").run("SELECT n FROM hers") == "1");
    for (const char* sql :
         {"GRANT SELECT ON pay TO ada", "GRANT SELECT ON *.* TO ada", "GRANT SELECT ON default.* TO ada",
          "ALTER USER ada SUPERUSER", "ALTER USER bob PASSWORD 'x'", "CREATE USER eve", "DROP USER bob",
          "GRANT bob TO ada", "CREATE DATABASE more", "SYSTEM STOP MERGES"}) {
        CAPTURE(sql);
        CHECK(ada->outcome(sql) == denied);
    }
}

TEST_CASE_FIXTURE(TwoUsers, "a database can be closed to everybody but some") {
    admin.run("CREATE DATABASE vault; REVOKE CONNECT ON DATABASE vault FROM PUBLIC");
    CHECK(outcome_of([&] { TestSession(engine, "ada", "vault"); }) == denied);
    CHECK(ada->outcome("USE vault") == denied);
    admin.run("GRANT CONNECT ON DATABASE vault TO ada");
    CHECK(ada->outcome("USE vault") == allowed);
}

TEST_CASE_FIXTURE(TwoUsers, "a user cannot loosen the limits that it was given") {
    admin.run("GRANT ALL ON *.* TO ada; ALTER USER ada SETTINGS readonly = 1, max_memory_usage = 20000000");
    ada.emplace(engine, "ada");
    CHECK(ada->outcome("SET readonly = 0") == denied);
    CHECK(ada->outcome("INSERT INTO pay SETTINGS readonly = 0 VALUES (3, 3)") == SqlState::read_only_sql_transaction);
    CHECK(ada->outcome("SELECT length(groupArray(number)) FROM numbers(30000000) SETTINGS max_memory_usage = 0") ==
          SqlState::out_of_memory);

    admin.run("ALTER USER ada SETTINGS max_execution_time = 0.05");
    ada.emplace(engine, "ada");
    CHECK(ada->outcome(
              "SELECT sum(1000003 % (number + 1)) FROM numbers(10000000000000) SETTINGS max_execution_time = 0") ==
          SqlState::query_canceled);
}

TEST_CASE_FIXTURE(TwoUsers, "PostgreSQL's definitions reach nothing that the user has no right to") {
    admin.run("SET dialect = 'auto'");
    ada->run("SET dialect = 'auto'");
    admin.run(R"(CREATE TABLE t (id serial PRIMARY KEY); CREATE TYPE mood AS ENUM ('sad'); CREATE SEQUENCE s;
        CREATE SCHEMA own AUTHORIZATION ada; GRANT INSERT ON t TO ada)");
    ada->run("INSERT INTO t VALUES (DEFAULT); CREATE TABLE own.a (id serial)");
    for (const char* sql :
         {"SELECT nextval('s')", "CREATE TABLE own.b (i int DEFAULT nextval('s'))",
          "ALTER TABLE own.a ALTER id TYPE int USING nextval('s')", "CREATE TABLE own.b (i int REFERENCES t)",
          "CREATE VIEW own.b AS SELECT * FROM t", "CREATE INDEX ON t (id)", "COMMENT ON TABLE t IS 'x'",
          "DROP TYPE mood", "DROP SCHEMA public CASCADE", "CREATE SCHEMA more", "ALTER TABLE own.a SET SCHEMA public",
          "DO 'BEGIN DROP TABLE t; END'"}) {
        CAPTURE(sql);
        CHECK(ada->outcome(sql) == denied);
    }
}

TEST_CASE_FIXTURE(TwoUsers, "a password is on disk only as its verifier") {
    for (const std::string& segment : disk.list("/db/log")) {
        CHECK(disk.read("/db/log/" + segment).find("sesame") == std::string::npos);
    }
    const PasswordVerifier verifier = make_verifier("open sesame");
    CHECK(matches(verifier, "open sesame"));
    CHECK(matches(verifier, "open\u00a0sesame"));
    CHECK(!matches(verifier, "open Sesame"));
    CHECK(make_verifier("open sesame").salt != verifier.salt);
}

TEST_CASE("a verifier that a client computed is taken as it is") {
    const PasswordVerifier verifier = make_verifier(
        "SCRAM-SHA-256$4096:aG93ZGFoIHRlc3Qgc2FsdA==$"
        "RLtNWagbIeeGWH6dQfOPj3vpkeYkKCrL0VNv0DAjIF0=:"
        "BzpQ0V+qaDvjGbXquD9YF7eeKazSKMx9LnNqJ2AvACQ=");
    CHECK(matches(verifier, "pencil"));
    CHECK(outcome_of([] { make_verifier("SCRAM-SHA-256$4096:short$a:b"); }) == SqlState::invalid_parameter_value);
}

}  // namespace howdah
