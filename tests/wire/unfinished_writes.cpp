// What a node makes of the writes that a crash has cut short. Each test puts together the files that such a crash
// leaves.
#include <doctest/doctest.h>

#include <csignal>
#include <fstream>
#include <future>
#include <thread>

#include "tests/runner/sql_client.h"
#include "tests/runner/test_cluster.h"
#include "tests/runner/text.h"

namespace howdah::testing {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

void copy_folder(const fs::path& from, const fs::path& to) {
    fs::remove_all(to);
    fs::copy(from, to, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
}

/// The first cell of the answer, or the error.
std::string ask(const TestServer& node, const std::string& sql) {
    const Answer answer = connect_by_postgres(node)->run(sql);
    return answer.error.value_or(answer.rows.empty() ? "" : answer.rows[0][0]);
}

void run(const TestServer& node, const std::string& sql) {
    REQUIRE_MESSAGE(!connect_by_postgres(node)->run(sql).error, sql);
}

void await(const TestServer& node, const std::string& sql, const std::string& expected) {
    const auto deadline = std::chrono::steady_clock::now() + 30s;
    while (ask(node, sql) != expected && std::chrono::steady_clock::now() < deadline) {
        std::this_thread::sleep_for(20ms);
    }
    CHECK_MESSAGE(ask(node, sql) == expected, sql);
}

/// An insert through node 1 into the table `t` of nodes 2 and 3. Node 3 is the one that crashes.
class Insert {
public:
    explicit Insert(TestCluster& cluster) : cluster_(cluster), shard_(cluster.node(3)) {}

    /// Commits it, and keeps the shard's spool and its data from before. The shard is left stopped.
    void commit(const std::string& user = "default") {
        run(cluster_.node(1),
            "CREATE OR REPLACE TABLE spread (id UInt32, a UInt32, b String) "
            "ENGINE = Distributed(four_shards, default, t, id)");
        shard_.stop(SIGINT);
        copy_folder(shard_.data_folder(), scratch_.path() / "before");
        shard_.start();
        const auto client = connect_by_postgres(cluster_.node(1).connection_string() + " user=" + user);
        REQUIRE(client->run("BEGIN; INSERT INTO spread VALUES (1, 1, ''), (2, 300, 'x')").error.value_or("") == "");
        cluster_.node(2).send_signal(SIGSTOP);
        auto committed = std::async([&] { return client->run("COMMIT"); });
        await(shard_, "SELECT count() FROM system.staged_inserts", "1");
        path_ = ask(shard_, "SELECT path FROM system.staged_inserts");
        while (!fs::exists(path_) && committed.wait_for(5ms) == std::future_status::timeout) {
        }
        spool = read_file(path_);
        cluster_.node(2).send_signal(SIGCONT);
        REQUIRE(committed.get().error.value_or("") == "");
        shard_.stop(SIGKILL);
    }

    /// Takes the stopped shard back to before the insert.
    void rewind() const { copy_folder(scratch_.path() / "before", shard_.data_folder()); }

    void start_with(const std::string& bytes) const {
        std::ofstream(path_, std::ios::binary) << bytes;
        shard_.start();
    }

    /// Starts the shard as if it had missed the commit, with `change` made before it could ask about that.
    void replay_after(const std::string& change) const {
        rewind();
        shard_.start();
        run(shard_, change);
        shard_.stop(SIGINT);
        start_with(spool);
    }

    /// Waits until the spool is settled, asks `sql`, and stops the shard.
    std::string settled(const std::string& sql) const {
        await(shard_, "SELECT count() FROM system.staged_inserts", "0");
        std::string answer = ask(shard_, sql);
        shard_.stop(SIGKILL);
        return answer;
    }

    const fs::path& path() const { return path_; }

    std::string spool;

private:
    TestCluster& cluster_;
    TestServer& shard_;
    ScratchFolder scratch_;
    fs::path path_;
};

constexpr const char* all_rows = "SELECT toString(groupArray(tuple(*))) FROM t";

}  // namespace

TEST_CASE("a shard that has missed a commit adds the rows, whatever has become of their table and their user") {
    TestCluster cluster;
    TestServer& shard = cluster.node(3);
    for (const char* sql :
         {"CREATE TABLE t ON CLUSTER four_shards (id UInt32, a UInt32, b String) ENGINE = MergeTree ORDER BY id",
          "CREATE USER ann ON CLUSTER four_shards", "GRANT ON CLUSTER four_shards INSERT ON default.* TO ann"}) {
        run(shard, sql);
    }
    Insert insert(cluster);
    insert.commit("ann");
    insert.start_with(insert.spool);
    CHECK(insert.settled(all_rows) == "[(2,300,'x')]");

    insert.replay_after(
        "DROP USER ann; ALTER TABLE t ADD CONSTRAINT small CHECK a < 9; RENAME TABLE t TO old; "
        "CREATE TABLE t AS old");
    CHECK(insert.settled("SELECT concat(a, b, (SELECT count() FROM t)) FROM old") == "300x0");
    insert.replay_after("ALTER TABLE t ADD COLUMN d UInt8 DEFAULT 7, MODIFY COLUMN a String");
    CHECK(insert.settled(all_rows) == "[(2,'300','x',7)]");
    insert.replay_after("DROP TABLE t");
    CHECK(insert.settled("EXISTS TABLE t") == "0");
    insert.replay_after("CREATE OR REPLACE TABLE t (id UInt32, a UInt32, b String) ENGINE = MergeTree ORDER BY id");
    CHECK(insert.settled(all_rows) == "[]");

    // No value goes to a column that may be another one. The rows wait until the change is taken back.
    for (const auto& [change, back] :
         {std::pair("DROP COLUMN b, ADD COLUMN c String", "ADD COLUMN b String AFTER a, DROP COLUMN c"),
          std::pair("RENAME COLUMN b TO c; ALTER TABLE t ADD COLUMN b String",
                    "DROP COLUMN b; ALTER TABLE t RENAME COLUMN c TO b"),
          std::pair("DROP COLUMN a; ALTER TABLE t RENAME COLUMN b TO a",
                    "RENAME COLUMN a TO b; ALTER TABLE t ADD COLUMN a UInt32 AFTER id")}) {
        insert.replay_after(std::string("ALTER TABLE t ") + change);
        await(shard, "SELECT count() FROM system.staged_inserts WHERE last_exception LIKE '%(id, a, b)'", "1");
        run(shard, std::string("ALTER TABLE t ") + back);
        CHECK(insert.settled(all_rows) == "[(2,300,'x')]");
    }

    // Rows that no longer fit wait until they do.
    insert.replay_after("ALTER TABLE t MODIFY COLUMN a UInt8");
    await(shard, "SELECT count() FROM system.staged_inserts WHERE last_exception LIKE '%300%' AND user = 'ann'", "1");
    run(shard, "ALTER TABLE t MODIFY COLUMN a UInt16");
    CHECK(insert.settled(all_rows) == "[(2,300,'x')]");

    // A damaged spool is shown until it is removed, and keeps nothing else from working.
    std::string flipped = insert.spool;
    flipped[flipped.size() / 2] ^= 1;
    for (const std::string& damaged :
         {std::string(), "damage" + insert.spool.substr(6), flipped, insert.spool.substr(0, insert.spool.size() - 1)}) {
        insert.rewind();
        insert.start_with(damaged);
        await(shard, "SELECT count() FROM system.staged_inserts WHERE last_exception LIKE '%is damaged'", "1");
        fs::remove(insert.path());
        CHECK(insert.settled(all_rows) == "[]");
    }

    // The insert comes before a statement that the shard has missed too.
    insert.rewind();
    run(cluster.node(2),
        "SET distributed_ddl_task_timeout = 0; ALTER TABLE t ON CLUSTER four_shards RENAME COLUMN b TO c");
    insert.start_with(insert.spool);
    await(shard, "SELECT max(c) FROM t", "x");
}

TEST_CASE("shards keep an insert for as long as its failed commit may be in the coordinator's log") {
    TestCluster cluster;
    TestServer& coordinator = cluster.node(1);
    run(coordinator, "CREATE TABLE t ON CLUSTER four_shards (id UInt32) ENGINE = MergeTree ORDER BY id");
    run(coordinator, "CREATE TABLE spread AS t ENGINE = Distributed(four_shards, default, t, id)");

    coordinator.allow_writes(false);
    CHECK(connect_by_postgres(coordinator)->run("INSERT INTO t VALUES (0); INSERT INTO spread VALUES (1), (2)").error);
    for (const std::size_t shard : {2, 3}) {
        await(cluster.node(shard), "SELECT count() FROM system.staged_inserts WHERE last_exception != ''", "1");
    }

    coordinator.allow_writes(true);
    await(coordinator, "SELECT count() FROM cluster(four_shards, system.staged_inserts)", "0");
    coordinator.stop(SIGKILL);
    coordinator.start();
    CHECK(ask(coordinator, "SELECT count() FROM spread") == "0");
}

TEST_CASE("a shard that crashes in or after its commit does not repeat the rows") {
    TestCluster cluster;
    TestServer& shard = cluster.node(3);
    const std::string columns = "(id UInt32, a UInt32, b String)";
    run(cluster.node(2), "CREATE TABLE t " + columns + " ENGINE = Null");

    // Its table passes them on, and so keeps nothing itself.
    run(cluster.node(1), "CREATE TABLE leaf " + columns + " ENGINE = MergeTree ORDER BY id");
    run(shard, "CREATE TABLE t " + columns + " ENGINE = Distributed(weighted, default, leaf, 0)");
    Insert insert(cluster);
    insert.commit();
    insert.start_with(insert.spool);
    CHECK(insert.settled("SELECT count() FROM t WHERE _shard_num = 1") == "1");

    // ZooKeeper has its commit, and it has only the saved write, which may be damaged too.
    shard.start();
    run(shard, "DROP TABLE t");
    for (const std::size_t number : {3, 4}) {
        run(cluster.node(number),
            "CREATE TABLE t " + columns + " ENGINE = ReplicatedMergeTree('/t', '{replica}') ORDER BY id");
    }
    insert.commit();
    const fs::path saved = fs::directory_iterator(shard.data_folder() / "replication")->path() / "changes";
    const std::string changes = read_file(saved);
    for (const std::string& bytes : {changes, std::string(), changes.substr(0, 20) + "damage" + changes.substr(26)}) {
        insert.rewind();
        fs::create_directories(saved.parent_path());
        std::ofstream(saved, std::ios::binary) << bytes;
        insert.start_with(insert.spool);
        CHECK(insert.settled(std::string("SYSTEM SYNC REPLICA t; ") + all_rows) == "[(2,300,'x')]");
    }

    // Its commit is not forgotten with the replica, whichever node drops that.
    shard.start();
    const std::string name = ask(shard, "SYSTEM SYNC REPLICA t; SELECT replica_name FROM system.replicas");
    shard.stop(SIGINT);
    run(cluster.node(4), "SYSTEM DROP REPLICA '" + name + "'");
    insert.rewind();
    insert.start_with(insert.spool);
    CHECK(insert.settled(std::string("SYSTEM RESTORE REPLICA t; ") + all_rows) == "[(2,300,'x')]");
    insert.replay_after("DROP TABLE t");
    CHECK(insert.settled("EXISTS TABLE t") == "0");
    CHECK(ask(cluster.node(4), all_rows) == "[(2,300,'x')]");

    // Without such a commit, the other replica lacks the rows of one that has been dropped. They wait for its return.
    insert.replay_after("DROP TABLE t");
    await(shard, "SELECT count() FROM system.staged_inserts WHERE last_exception LIKE '%has been dropped'", "1");
    run(cluster.node(4), "TRUNCATE TABLE t");
    run(shard, "CREATE TABLE t " + columns + " ENGINE = ReplicatedMergeTree('/t', '{replica}') ORDER BY id");
    CHECK(insert.settled(all_rows) == "[(2,300,'x')]");
}

}  // namespace howdah::testing
