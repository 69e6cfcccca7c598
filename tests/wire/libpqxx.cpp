// A client library, used the way its manual shows.
#include <doctest/doctest.h>

#include <pqxx/pqxx>

#include "tests/runner/test_server.h"

namespace howdah::testing {
namespace {

TEST_CASE("libpqxx commits, rolls back, prepares and quotes") {
    const TestServer server;
    pqxx::connection connection(server.connection_string());
    pqxx::nontransaction(connection).exec("CREATE TABLE t (id Int64, name String) ENGINE = MergeTree ORDER BY id");
    connection.prepare("add", "INSERT INTO t VALUES ($1, $2)");
    const std::string name = R"(O'Neil \ 茶)";

    pqxx::work kept(connection);
    CHECK(kept.exec_prepared("add", 1, name).affected_rows() == 1);
    kept.commit();

    pqxx::work undone(connection);
    undone.exec_prepared("add", 2, name);
    undone.abort();

    pqxx::work reader(connection);
    const pqxx::row row = reader.exec1("SELECT id, name FROM t WHERE name = " + reader.quote(name));
    CHECK(row["id"].as<long>() == 1);
    CHECK(row["name"].as<std::string>() == name);
    CHECK_THROWS_AS(reader.exec("SELECT * FROM absent"), pqxx::undefined_table);
}

}  // namespace
}  // namespace howdah::testing
