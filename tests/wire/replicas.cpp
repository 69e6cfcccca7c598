// What SQL files cannot observe of replicas and ON CLUSTER: files, pauses and other users.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <csignal>
#include <fstream>

#include "tests/runner/sql_client.h"
#include "tests/runner/test_cluster.h"
#include "tests/runner/text.h"

namespace howdah::testing {

/// The first cell of the answer, or the error.
static std::string ask(SqlClient& client, const std::string& sql) {
    const Answer answer = client.run(sql);
    return answer.error.value_or(answer.rows.empty() ? "" : answer.rows[0][0]);
}

TEST_CASE("replicas repair damaged parts, and ON CLUSTER keeps users' rights and passwords") {
    TestCluster cluster;
    const auto first = connect_by_postgres(cluster.node(1));
    ask(*first,
        "CREATE TABLE t ON CLUSTER two_by_two (n UInt64) ENGINE = ReplicatedMergeTree('/t/{shard}', '{replica}') ORDER "
        "BY n");
    REQUIRE(ask(*first, "INSERT INTO t SELECT intHash64(number) FROM numbers(200000)") == "");
    const std::string sum = ask(*first, "SELECT sum(n) FROM t");

    const std::filesystem::path part =
        ask(*connect_by_postgres(cluster.node(2)), "SELECT path FROM system.parts WHERE active");
    cluster.node(2).stop(SIGINT);
    for (const auto& file : std::filesystem::directory_iterator(part)) {
        if (file.file_size() > 100'000) {
            std::fstream(file.path(), std::ios::in | std::ios::out).seekp(50'000) << "damage";
        }
    }
    cluster.node(2).start();
    const auto second = connect_by_postgres(cluster.node(2));
    CHECK(ask(*second, "SELECT sum(n) FROM t").starts_with("XX001"));
    CHECK(ask(*second, "SYSTEM SYNC REPLICA t") == "");
    CHECK(ask(*second, "SELECT sum(n) FROM t") == sum);

    ask(*first, "CREATE USER ann ON CLUSTER four_shards IDENTIFIED BY 'a password to look for'");
    ask(*first, "GRANT CREATE ON default.* TO ann");
    CHECK(ask(*second, "SELECT count() FROM system.distributed_ddl_queue WHERE query LIKE '%to look for%'") == "0");
    for (const auto& file : std::filesystem::recursive_directory_iterator(cluster.zookeeper().data_folder())) {
        CHECK((file.is_directory() || read_file(file).find("to look for") == std::string::npos));
    }
    const auto as_ann = [&](std::size_t node) {
        return connect_by_postgres(cluster.node(node).connection_string() +
                                   " user=ann password='a password to look for'");
    };
    CHECK(ask(*as_ann(4), "SELECT currentUser()") == "ann");
    // She may create tables only on the first node.
    const auto ann = as_ann(1);
    CHECK(ask(*ann, "CREATE TABLE hers ON CLUSTER weighted (n UInt8) ENGINE = Memory")
              .starts_with(fmt::format("42501 on 127.0.0.1:{}", cluster.node(3).port())));
    CHECK(ask(*ann, "CREATE TABLE copy (n UInt64) ENGINE = ReplicatedMergeTree('/t/01', 'hers') ORDER BY n")
              .starts_with("42501"));
    CHECK(ask(*ann, "SELECT uniqExact(entry) FROM system.distributed_ddl_queue") == "1");
}

TEST_CASE("a replica that was paused during a write does not answer for its shard without it") {
    TestCluster cluster;
    const auto first = connect_by_postgres(cluster.node(1));
    const auto paused = connect_by_postgres(cluster.node(2));
    ask(*first, "CREATE TABLE t ON CLUSTER two_by_two (n UInt8) ENGINE = ReplicatedMergeTree ORDER BY n");
    ask(*paused, "CREATE TABLE spread AS t ENGINE = Distributed(two_by_two, default, t)");
    REQUIRE(ask(*paused, "SELECT count() FROM spread") == "0");

    cluster.node(2).send_signal(SIGSTOP);
    CHECK(ask(*first, "INSERT INTO t VALUES (1)") == "");
    cluster.node(2).send_signal(SIGCONT);
    CHECK(ask(*paused, "SELECT count() FROM spread") == "1");
}

}  // namespace howdah::testing
