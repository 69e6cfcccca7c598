// MaterializeMySQL against a real source. $HOWDAH_SEED and $HOWDAH_ROUNDS vary the random test.
#include <doctest/doctest.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <csignal>
#include <cstdlib>
#include <future>
#include <thread>

#include "tests/runner/sql_client.h"
#include "tests/wire/random_mysql.h"

namespace howdah::testing {
namespace {

std::uint64_t number_from_environment(const char* name, std::uint64_t otherwise) {
    const char* text = std::getenv(name);
    return text != nullptr ? std::stoull(text) : otherwise;
}

/// Rows as the source's client prints them, or the error.
std::string ask(const TestServer& server, const std::string& sql) {
    const Answer answer = connect_by_postgres(server)->run(sql);
    std::string text = answer.error.value_or("");
    for (const Row& row : answer.rows) {
        text += fmt::format("{}\n", fmt::join(row, "\t"));
    }
    return text;
}

std::string create_copy(const TestServer& server, const TestMySql& source, std::string_view name,
                        std::string_view settings) {
    return ask(server, fmt::format("CREATE DATABASE {} ENGINE = MaterializeMySQL('{}', 'shop', 'root', '') SETTINGS {}",
                                   name, source.address(), settings));
}

void await_position(const TestServer& server, const TestMySql& source, std::string_view name) {
    const std::string wanted =
        "following\t" + source.run(source.is_mariadb() ? "SELECT @@gtid_binlog_pos" : "SELECT @@gtid_executed");
    const std::string status = fmt::format("FROM system.materialized_mysql_databases WHERE name = '{}'", name);
    for (int tries = 0; tries < 600 && ask(server, "SELECT state, position " + status) != wanted; ++tries) {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    // doctest evaluates an INFO as it unwinds, where a second exception would end the program.
    const std::string details = ask(server, "SELECT * " + status);
    INFO(details);
    REQUIRE(ask(server, "SELECT state, position " + status) == wanted);
}

/// Expressions that print a column alike, for the source and for the copy.
std::pair<std::string, std::string> printed(const MySqlColumn& column) {
    if (RE2::FullMatch(column.type, ".*char|.*text|enum|set|json")) {
        return {fmt::format("CONCAT('x', HEX(CONVERT({} USING utf8mb4)))", column.name),
                fmt::format("'x' || hex(toString({}))", column.name)};
    }
    if (RE2::FullMatch(column.type, "binary|blob")) {
        return {fmt::format("CONCAT('x', HEX({}))", column.name), fmt::format("'x' || hex({})", column.name)};
    }
    return {column.type == "bit" ? column.name + " + 0" : column.name, column.name};
}

std::string without_padding(std::string rows) {
    RE2::GlobalReplace(&rows, R"(\+00\b)", "");
    RE2::GlobalReplace(&rows, R"(\.0+\b|(\.\d*?[1-9])0+\b)", R"(\1)");
    return rows;
}

void check_equal(const TestServer& server, const TestMySql& source, std::string_view copy) {
    await_position(server, source, copy);
    std::string names;
    for (const auto& [table, columns] : tables_of(source)) {
        std::string in_source = "0";
        std::string in_copy = "0";
        std::string column_names;
        for (const MySqlColumn& column : columns) {
            in_source += ", " + printed(column).first;
            in_copy += ", " + printed(column).second;
            column_names += column.name + "\n";
        }
        const std::string_view order = table == "leaf" ? "up, id" : "id";
        const std::string definition = source.run("SHOW CREATE TABLE shop." + table);
        INFO(definition);
        REQUIRE(
            ask(server,
                fmt::format("SELECT name FROM system.columns WHERE database = '{}' AND table = '{}' ORDER BY position",
                            copy, table)) == column_names + "_sign\n_version\n");
        REQUIRE(
            without_padding(
                ask(server, fmt::format("SELECT {} FROM {}.{} ORDER BY {}", in_copy, copy, table, order))) ==
            without_padding(source.run(fmt::format("SELECT {} FROM shop.{} ORDER BY {}", in_source, table, order))));
        names += table + "\n";
    }
    CHECK(ask(server, fmt::format("SHOW TABLES FROM {}", copy)) == names);
}

}  // namespace

TEST_CASE("a copy of MySQL ends equal through random writes, schema changes and kills of both sides") {
    const std::uint64_t seed = number_from_environment("HOWDAH_SEED", 1);
    const std::uint64_t rounds = number_from_environment("HOWDAH_ROUNDS", 16);
    INFO("seed ", seed);
    RandomMySqlWork work(seed);
    TestMySql source;
    TestServer server;
    source.run(RandomMySqlWork::setup());
    const std::string settings =
        "max_flush_data_time = 5, definition_check_interval = 1, max_wait_time_when_mysql_unavailable = 50";
    REQUIRE(create_copy(server, source, "copy", settings).empty());

    for (std::uint64_t round = 1; round <= rounds; ++round) {
        std::future<void> writes =
            std::async(std::launch::async, [&source, sql = work.next(tables_of(source))] { source.attempt(sql); });
        std::this_thread::sleep_for(std::chrono::milliseconds(work.below(150)));
        if (round % 6 == 3) {
            source.stop(SIGKILL);
            writes.wait();
            source.start();
        } else if (work.below(2) == 0) {
            server.stop(work.below(4) == 0 ? SIGINT : SIGKILL);
            server.start();
        }
        do {
            const std::string total = ask(server, "SELECT sum(balance) FROM copy.account");
            REQUIRE_MESSAGE((total == "0\n" || total.starts_with("42P01")), total);
        } while (writes.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready);
        if (round % 4 == 0) {
            check_equal(server, source, "copy");
        }
    }
    check_equal(server, source, "copy");
    REQUIRE(create_copy(server, source, "late", settings).empty());
    check_equal(server, source, "late");
    CHECK(ask(server, "SELECT sum(length(failed_tables)) FROM system.materialized_mysql_databases") == "0\n");
    CHECK(server.stop(SIGINT) == 0);
}

TEST_CASE("a copy of MySQL checks its source's certificate") {
    const TestServer server;
    const std::filesystem::path files = server.data_folder() / "user_files";
    std::filesystem::create_directories(files);
    for (const std::string name : {"source", "stranger"}) {
        REQUIRE(run_to_end({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1",
                            "-nodes", "-subj", "/CN=" + name, "-addext", "subjectAltName=IP:127.0.0.1", "-keyout",
                            files / (name + ".key"), "-out", files / (name + ".pem")})
                    .status == 0);
    }
    const TestMySql source({"--ssl-cert=" + (files / "source.pem").string(),
                            "--ssl-key=" + (files / "source.key").string(), "--require-secure-transport=ON"});
    source.run(RandomMySqlWork::setup());

    CHECK(RE2::PartialMatch(create_copy(server, source, "plain", "ssl_mode = 'disabled'"), "^(08006|28P01)"));
    CHECK(RE2::PartialMatch(
        create_copy(server, source, "fooled", "ssl_mode = 'verify_identity', ssl_ca = 'stranger.pem'"), "^08006.*TLS"));
    REQUIRE(create_copy(server, source, "safe", "ssl_mode = 'verify_identity', ssl_ca = 'source.pem'").empty());
    check_equal(server, source, "safe");
    source.run("DELETE FROM shop.account WHERE id = 0");
    check_equal(server, source, "safe");
}

}  // namespace howdah::testing
