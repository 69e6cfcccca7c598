// BACKUP and RESTORE, which need a configured disk.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "tests/runner/raw_client.h"
#include "tests/wire/driver.h"

namespace howdah::testing {
namespace {

/// Runs statements that must succeed, and gives the first value of the last.
std::string run(const Driver& driver, const std::string& sql) {
    const Reply reply = driver.run(sql);
    REQUIRE_MESSAGE(reply.state().empty(), sql, ": ", reply.value());
    return PQntuples(reply.get()) > 0 ? reply.value() : "";
}

struct WithBackups {
    ScratchFolder folder;
    std::filesystem::path disk = folder.path() / "disk";
    std::string configuration = folder.write("howdah.toml", fmt::format("[backup_disks]\nd = '{}'", disk.string()));
    TestServer server{{"--config", configuration}};
    Driver driver{server};

    WithBackups() {
        run(driver, R"(
            CREATE DATABASE shop;
            CREATE TABLE shop.sales (day Date, amount UInt64) ENGINE = MergeTree PARTITION BY toYear(day) ORDER BY day;
            CREATE MATERIALIZED VIEW shop.total ENGINE = SummingMergeTree ORDER BY one
                AS SELECT 1 AS one, sum(amount) AS amount FROM shop.sales;
            CREATE VIEW shop.large AS SELECT * FROM shop.sales WHERE amount > 990;
            INSERT INTO shop.sales SELECT toDate('2024-12-31') + number % 2, number FROM numbers(1000))");
    }

    std::uint64_t copied_bytes(const std::string& sql) const {
        const Reply reply = driver.run(sql, {});
        REQUIRE_MESSAGE(reply.state().empty(), reply.value());
        return std::stoull(PQgetvalue(reply.get(), 0, PQfnumber(reply.get(), "copied_bytes")));
    }
};

TEST_CASE_FIXTURE(WithBackups, "everything comes back on another server, and survives a crash there") {
    run(driver, R"(
        DELETE FROM shop.sales WHERE amount = 999;
        CREATE TABLE notes (text String) ENGINE = Memory; INSERT INTO notes VALUES ('kept');
        CREATE TABLE hidden ENGINE = Log AS SELECT 5; DETACH TABLE hidden PERMANENTLY;
        CREATE FUNCTION twice AS x -> 2 * x;
        CREATE ROLE readers; GRANT SELECT ON shop.sales TO readers;
        CREATE USER ann PASSWORD 'secret'; GRANT readers TO ann)");
    run(driver, "BACKUP ALL TO Disk('d', 'all')");

    TestServer other({"--config", configuration});
    CHECK(run(Driver(other), "RESTORE ALL FROM Disk('d', 'all'); SELECT text FROM notes") == "kept");
    other.stop(SIGKILL);
    other.start();
    const Driver admin(other);
    CHECK(run(admin, "SELECT twice(count()) FROM shop.large") == "16");
    CHECK(run(admin, "ATTACH TABLE hidden; SELECT * FROM hidden") == "5");
    CHECK(run(admin, "INSERT INTO shop.sales VALUES ('2025-01-01', 500); SELECT sum(amount) FROM shop.total") ==
          "500000");
    const Driver ann(other, "user=ann password=secret");
    CHECK(run(ann, "SELECT count() FROM shop.sales") == "1000");
    CHECK(ann.run("SELECT * FROM shop.total").state() == "42501");
    CHECK(ann.run("BACKUP TABLE shop.sales TO Disk('d', 'own')").state() == "42501");
}

TEST_CASE_FIXTURE(WithBackups, "a database under another name has no tie to the original") {
    run(driver, "CREATE TABLE shop.buffer AS shop.sales ENGINE = Buffer(shop, sales, 1, 0, 0, 0, 0, 0, 0)");
    run(driver, "BACKUP DATABASE shop TO Disk('d', 'b')");
    run(driver,
        "RESTORE DATABASE shop AS copy FROM Disk('d', 'b'); INSERT INTO copy.buffer VALUES ('2025-01-01', 5000)");
    run(driver, "OPTIMIZE TABLE copy.buffer");
    CHECK(run(driver, "SELECT max(amount) FROM copy.large") == "5000");
    CHECK(run(driver, "SELECT sum(amount) FROM copy.total") == "504500");
    CHECK(run(driver, "SELECT sum(amount) FROM shop.total") == "499500");
}

TEST_CASE_FIXTURE(WithBackups, "a view under another database's name follows in its casts, columns and IN") {
    run(Driver(server, "dbname=shop"), R"(
        CREATE TYPE mood AS ENUM ('sad'); CREATE TABLE ids (id int); INSERT INTO ids VALUES (1);
        CREATE VIEW moods AS SELECT 'sad'::mood FROM ids;
        CREATE TABLE keys ENGINE = Log AS SELECT 2 AS k;
        CREATE VIEW known AS SELECT shop.keys.k FROM shop.keys WHERE k IN shop.keys)");
    run(driver, "BACKUP DATABASE shop TO Disk('d', 'b')");
    run(driver, "RESTORE DATABASE shop AS copy FROM Disk('d', 'b')");
    run(driver, "DROP DATABASE shop");
    CHECK(run(driver, "SELECT * FROM copy.moods") == "sad");
    CHECK(run(driver, "SELECT * FROM copy.known") == "2");
}

TEST_CASE_FIXTURE(WithBackups, "Postgres-style tables keep their keys, types and sequences") {
    const Driver shop(server, "dbname=shop");
    run(shop, R"(
        CREATE SCHEMA crm; CREATE TYPE mood AS ENUM ('sad', 'glad');
        CREATE TABLE crm.people (id serial PRIMARY KEY, mood mood);
        CREATE TABLE orders (person int REFERENCES crm.people);
        INSERT INTO crm.people (mood) VALUES ('sad'), ('sad'); INSERT INTO orders VALUES (2);
        UPDATE crm.people SET mood = 'glad' WHERE id = 2;
        CREATE TABLE moods ENGINE = MergeTree ORDER BY id AS SELECT * FROM crm.people;
        ALTER TYPE mood ADD VALUE 'calm' BEFORE 'glad')");
    run(shop, "BACKUP DATABASE shop TO Disk('d', 'b')");
    run(driver, "RESTORE DATABASE shop AS copy FROM Disk('d', 'b')");

    const Driver copy(server, "dbname=copy");
    CHECK(run(copy, "SELECT mood FROM orders JOIN crm.people ON id = person") == "glad");
    CHECK(run(copy, "SELECT mood FROM moods WHERE id = 2") == "glad");
    CHECK(run(copy, "INSERT INTO crm.people (mood) VALUES ('sad') RETURNING id") == "3");
    CHECK(run(shop, "INSERT INTO crm.people (mood) VALUES ('sad') RETURNING id") == "3");
    CHECK(copy.run("INSERT INTO crm.people VALUES (1, 'sad')").state() == "23505");
    CHECK(copy.run("INSERT INTO orders VALUES (9)").state() == "23503");
    CHECK(copy.run("DROP TYPE mood").state() == "2BP01");
    CHECK(run(shop, "DROP TABLE orders; RESTORE TABLE orders FROM Disk('d', 'b'); SELECT person FROM orders") == "2");
}

TEST_CASE_FIXTURE(WithBackups, "a Postgres-style table comes back beside the original") {
    run(driver, "CREATE TABLE orders (id serial PRIMARY KEY); INSERT INTO orders DEFAULT VALUES");
    run(driver, "BACKUP TABLE orders TO Disk('d', 'b')");
    run(driver, "RESTORE TABLE orders AS earlier FROM Disk('d', 'b')");
    run(driver, "ALTER TABLE orders RENAME TO broken; RESTORE TABLE orders FROM Disk('d', 'b')");

    for (const char* table : {"orders", "earlier", "broken"}) {
        CHECK(run(driver, fmt::format("INSERT INTO {} DEFAULT VALUES RETURNING id", table)) == "2");
        CHECK(driver.run(fmt::format("INSERT INTO {} VALUES (1)", table)).state() == "23505");
    }
    CHECK(run(driver, "SELECT string_agg(indexname, ' ' ORDER BY tablename) FROM pg_indexes") ==
          "orders_pkey orders_pkey_restored orders_pkey_restored1");
}

TEST_CASE_FIXTURE(WithBackups, "a backup removes what a crash has left of another") {
    create_directories(disk / ".yesterday.unfinished/files");
    run(driver, "BACKUP ALL TO Disk('d', 'today')");
    CHECK(!exists(disk / ".yesterday.unfinished"));
}

TEST_CASE_FIXTURE(WithBackups, "a table and its view agree in a backup that is taken among inserts and merges") {
    const std::jthread writer([&](const std::stop_token& stop) {
        for (const Driver own(server); !stop.stop_requested();) {
            own.run("INSERT INTO shop.sales VALUES ('2025-01-01', 1)");
            own.run("OPTIMIZE TABLE shop.sales FINAL");
        }
    });
    for (int round = 0; round < 5; ++round) {
        run(driver, fmt::format("BACKUP DATABASE shop TO Disk('d', 'b{}')", round));
        run(driver, fmt::format("RESTORE DATABASE shop AS s{0} FROM Disk('d', 'b{0}'); USE s{0}", round));
        CHECK(run(driver, "SELECT sum(amount) FROM sales") == run(driver, "SELECT sum(amount) FROM total"));
    }
}

TEST_CASE_FIXTURE(WithBackups, "an incremental backup copies only what is new, and needs its base") {
    run(driver, "INSERT INTO shop.sales SELECT '2020-01-01', cityHash64(number) FROM numbers(200000)");
    CHECK(copied_bytes("BACKUP TABLE shop.sales TO Disk('d', 'one')") > 1'000'000);
    run(driver, "INSERT INTO shop.sales VALUES ('2030-01-01', 1)");
    CHECK(copied_bytes("BACKUP TABLE shop.sales TO Disk('d', 'two') SETTINGS base_backup = Disk('d', 'one')") < 10'000);
    CHECK(copied_bytes("BACKUP TABLE shop.sales TO Disk('d', 'three') SETTINGS base_backup = Disk('d', 'two')") == 0);
    CHECK(run(driver, "RESTORE TABLE shop.sales AS again FROM Disk('d', 'three'); SELECT count() FROM again") ==
          "201001");

    for (const auto& entry : std::filesystem::directory_iterator(disk / "one" / "files")) {
        resize_file(entry.path(), entry.file_size() / 2);
    }
    CHECK(copied_bytes("BACKUP TABLE shop.sales TO Disk('d', 'four') SETTINGS base_backup = Disk('d', 'two')") >
          1'000'000);
    run(driver, "RESTORE TABLE shop.sales FROM Disk('d', 'four') SETTINGS verify_only = 1");

    remove_all(disk / "one");
    const Reply broken = driver.run("RESTORE TABLE shop.sales FROM Disk('d', 'three') SETTINGS verify_only = 1");
    CHECK(broken.state() == "XX001");
    CHECK(broken.value().find("of backup \"one\" is missing") != std::string::npos);
}

TEST_CASE_FIXTURE(WithBackups, "a changed byte in any file fails the restore, which leaves nothing") {
    run(driver, "BACKUP TABLE shop.sales TO Disk('d', 'b')");
    const std::string restore = "RESTORE TABLE shop.sales AS again FROM Disk('d', 'b')";
    for (const auto& entry : std::filesystem::recursive_directory_iterator(disk)) {
        if (!entry.is_regular_file()) {
            continue;
        }
        const auto flip = [&] {
            std::fstream file(entry.path(), std::ios::in | std::ios::out | std::ios::binary);
            const int byte = file.seekg(20).get();
            file.seekp(20).put(static_cast<char>(~byte));
        };
        flip();
        CHECK(driver.run(restore).state() == "XX001");
        CHECK(driver.run(restore + " SETTINGS verify_only = 1").state() == "XX001");
        flip();
    }
    run(driver, restore + " SETTINGS verify_only = 1");
    CHECK(driver.run("SELECT * FROM again").state() == "42P01");
    CHECK(run(driver, restore + " SETTINGS structure_only = 1; SELECT count() FROM again") == "0");
}

TEST_CASE_FIXTURE(WithBackups, "what cannot be backed up or restored is refused") {
    run(driver, "BACKUP DATABASE shop TO Disk('d', 'b')");
    for (const auto& [sql, state] : std::initializer_list<std::pair<std::string, std::string>>{
             {"BACKUP ALL TO Disk('d', 'b')", "42710"},
             {"BACKUP ALL TO Disk('e', 'c')", "42704"},
             {"BACKUP ALL TO Disk('d', '../c')", "42602"},
             {"BACKUP ALL TO File('c')", "0A000"},
             {"BACKUP ALL TO Disk('d', 'c') SETTINGS base_backup = Disk('d', 'absent')", "42704"},
             {"BACKUP TABLE system.parts TO Disk('d', 'c')", "42809"},
             {"RESTORE DATABASE shop FROM Disk('d', 'b')", "42P07"},
             {"RESTORE TABLE shop.absent FROM Disk('d', 'b')", "42704"},
             {"DROP DATABASE shop; RESTORE TABLE shop.total FROM Disk('d', 'b')", "42P01"}}) {
        CHECK_MESSAGE(driver.run(sql).state() == state, sql);
    }
    CHECK(http_request(server.http_port(), "GET /?query=BACKUP+ALL+TO+Disk('d','c')").status == 403);
    CHECK(std::distance(std::filesystem::directory_iterator(disk), {}) == 1);
    CHECK(run(driver, "SELECT count() FROM shop.sales") == "1000");
}

}  // namespace
}  // namespace howdah::testing
