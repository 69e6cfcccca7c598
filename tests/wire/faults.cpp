// Writes through all nodes of a cluster while nodes and ZooKeeper are killed and paused.
// HOWDAH_FAULTS is the number of faults, and HOWDAH_SEED chooses them.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <atomic>
#include <csignal>
#include <map>
#include <mutex>
#include <random>
#include <set>
#include <thread>

#include "tests/runner/sql_client.h"
#include "tests/runner/test_cluster.h"

namespace howdah::testing {
namespace {

using namespace std::chrono_literals;
using Random = std::mt19937_64;

std::uint64_t number_from_environment(const char* name, std::uint64_t otherwise) {
    const char* text = std::getenv(name);
    return text != nullptr ? std::stoull(text) : otherwise;
}

/// Retries for as long as replicas may need to find each other again.
std::vector<Row> rows_of(const TestServer& node, const std::string& sql) {
    for (const auto deadline = std::chrono::steady_clock::now() + 60s;; std::this_thread::sleep_for(200ms)) {
        Answer answer = connect_by_postgres(node)->run(sql);
        if (!answer.error) {
            return std::move(answer.rows);
        }
        REQUIRE_MESSAGE(std::chrono::steady_clock::now() < deadline, sql << ": " << *answer.error);
    }
}

/// Each insert is a batch, whose rows all say how many they are. One view is replicated, and one is each node's own.
void create_tables(const TestServer& node) {
    for (const char* sql : {
             "CREATE TABLE event ON CLUSTER two_by_two (batch UInt64, size UInt32, n UInt32, noise UInt64, seen "
             "UInt32) "
             "ENGINE = ReplicatedMergeTree('/event/{shard}', '{replica}') PARTITION BY n % 2 ORDER BY (batch, n)",
             "CREATE TABLE spread ON CLUSTER two_by_two AS event ENGINE = Distributed(two_by_two, default, event, "
             "noise)",
             "CREATE MATERIALIZED VIEW shared_count ON CLUSTER two_by_two "
             "ENGINE = ReplicatedSummingMergeTree('/count/{shard}', '{replica}') ORDER BY batch "
             "AS SELECT batch, count() AS rows FROM event GROUP BY batch",
             "CREATE MATERIALIZED VIEW own_count ON CLUSTER two_by_two ENGINE = SummingMergeTree ORDER BY batch "
             "AS SELECT batch, count() AS rows FROM event GROUP BY batch",
         }) {
        REQUIRE(connect_by_postgres(node)->run(sql).error.value_or("") == "");
    }
}

/// A client for each node, which inserts, and now and then changes what is there.
class Writers {
public:
    Writers(TestCluster& cluster, std::uint64_t seed) {
        threads_.reserve(TestCluster::size);
        for (std::size_t number = 1; number <= TestCluster::size; ++number) {
            threads_.emplace_back([this, port = cluster.node(number).connection_string(), seed = seed + number](
                                      const std::stop_token& stop) { write(port, Random(seed), stop); });
        }
    }

    /// Stops them, and gives the batches that were acknowledged.
    std::set<std::string> finish() {
        threads_.clear();
        CHECK(fmt::to_string(fmt::join(unexpected_, "\n")) == "");
        return acknowledged_;
    }

private:
    void write(const std::string& address, Random random, const std::stop_token& stop) {
        std::unique_ptr<SqlClient> client;
        while (!stop.stop_requested()) {
            try {
                client = client ? std::move(client) : connect_by_postgres(address);
                random() % 40 == 0 ? change(*client, random) : insert(*client, random);
            } catch (const std::runtime_error& failure) {
                client.reset();
                if (!std::string_view(failure.what()).starts_with("ERROR")) {
                    std::this_thread::sleep_for(100ms);  // The node is down.
                } else {
                    note_unexpected(failure.what());
                }
            }
            std::this_thread::sleep_for(40ms);
        }
    }

    void insert(SqlClient& client, Random& random) {
        const std::string batch = std::to_string(next_batch_++);
        const std::uint64_t size = random() % 400 == 0 ? 100'000 : 1 + random() % 20;  // The large ones get folders.
        const bool has_token = random() % 2 == 0;
        const std::string sql = fmt::format(
            "INSERT INTO {3} SETTINGS insert_deduplication_token = '{0}' "
            "SELECT {1}, {2}, number, intHash64(number), 0 FROM numbers({2})",
            has_token ? batch : "", batch, size, random() % 3 == 0 ? "spread" : "event");
        // With a token, an insert of unknown outcome can be repeated.
        if (succeeds(client, sql) || (has_token && succeeds(client, sql))) {
            const std::lock_guard lock(mutex_);
            acknowledged_.insert(batch);
        }
    }

    void change(SqlClient& client, Random& random) {
        constexpr std::array statements = {
            "OPTIMIZE TABLE shared_count", "ALTER TABLE event UPDATE seen = seen + 1 WHERE size < 5",
            "ALTER TABLE event ADD COLUMN IF NOT EXISTS extra UInt8 MATERIALIZED 1",
            "ALTER TABLE event DROP COLUMN IF EXISTS extra", "UPDATE event SET seen = seen + 1 WHERE size = 7"};
        succeeds(client, statements.at(random() % statements.size()));
    }

    bool succeeds(SqlClient& client, const std::string& sql) {
        const std::optional<std::string> error = client.run(sql).error;
        if (error && !error->starts_with("08006") && !error->starts_with("4000")) {
            note_unexpected(sql + ": " + *error);
        }
        return !error;
    }

    void note_unexpected(std::string error) {
        const std::lock_guard lock(mutex_);
        unexpected_.insert(std::move(error));
    }

    std::atomic<std::uint64_t> next_batch_ = 1;
    std::mutex mutex_;  // Guards these two.
    std::set<std::string> acknowledged_;
    std::set<std::string> unexpected_;
    std::vector<std::jthread> threads_;
};

/// Strikes one or two of the nodes, or ZooKeeper, and lets them come back.
void cause_fault(TestCluster& cluster, Random& random) {
    const auto duration =
        random() % 8 == 0 ? 7000ms : std::chrono::milliseconds(random() % 1000);  // Sessions last 6 s.
    const bool kills = random() % 3 != 0;
    if (TestZooKeeper& zookeeper = cluster.zookeeper(); random() % 4 == 0) {
        kills ? zookeeper.kill() : zookeeper.send_signal(SIGSTOP);
        std::this_thread::sleep_for(duration);
        kills ? zookeeper.start() : zookeeper.send_signal(SIGCONT);
        cluster.await_zookeeper();
        return;
    }
    std::set<std::size_t> victims = {1 + random() % TestCluster::size};
    if (random() % 3 == 0) {
        victims.insert(1 + random() % TestCluster::size);
    }
    for (const std::size_t victim : victims) {
        kills ? void(cluster.node(victim).stop(SIGKILL)) : cluster.node(victim).send_signal(SIGSTOP);
    }
    std::this_thread::sleep_for(duration);
    for (const std::size_t victim : victims) {
        kills ? cluster.node(victim).start() : cluster.node(victim).send_signal(SIGCONT);
    }
}

using Counts = std::map<std::string, std::uint64_t>;

/// Adds up a query's second column, by its first, over some nodes.
Counts counts_by_batch(TestCluster& cluster, std::initializer_list<std::size_t> nodes, const std::string& sql) {
    Counts counts;
    for (const std::size_t number : nodes) {
        for (const Row& row : rows_of(cluster.node(number), sql)) {
            counts[row[0]] += std::stoull(row[1]);
        }
    }
    return counts;
}

/// An insert that a fault has cut short may take a moment to end on its other shard. Gives the rows of each batch.
Counts await_whole_batches(TestCluster& cluster) {
    for (const auto deadline = std::chrono::steady_clock::now() + 60s;; std::this_thread::sleep_for(500ms)) {
        Counts stored = counts_by_batch(cluster, {1}, "SELECT batch, count() FROM spread GROUP BY batch");
        const bool are_whole = stored == counts_by_batch(cluster, {1}, "SELECT DISTINCT batch, size FROM spread");
        if (are_whole || std::chrono::steady_clock::now() > deadline) {
            CHECK(are_whole);
            return stored;
        }
    }
}

void check_replicas_are_equal(TestCluster& cluster) {
    for (std::size_t number = 1; number <= TestCluster::size; ++number) {
        rows_of(cluster.node(number),
                "SYSTEM STOP MERGES; SYSTEM SYNC REPLICA event; SYSTEM SYNC REPLICA shared_count");
    }
    for (const std::size_t first : {1, 3}) {
        for (const char* sql :
             {"SYSTEM SYNC REPLICA event; SELECT _part, count(), sum(cityHash64(*)) FROM event GROUP BY 1 ORDER BY 1",
              "SYSTEM SYNC REPLICA shared_count; SELECT * FROM shared_count ORDER BY ALL",
              "SELECT name, type FROM system.columns WHERE table = 'event'"}) {
            CHECK_MESSAGE(rows_of(cluster.node(first), sql) == rows_of(cluster.node(first + 1), sql), sql);
        }
    }
}

}  // namespace

TEST_CASE("faults lose no acknowledged row, leave no insert in part, and leave replicas equal") {
    const std::uint64_t faults = number_from_environment("HOWDAH_FAULTS", 6);
    const std::uint64_t seed = number_from_environment("HOWDAH_SEED", 1);
    CAPTURE(seed);
    TestCluster cluster;
    create_tables(cluster.node(1));
    Writers writers(cluster, seed);
    Random random(seed);
    for (std::uint64_t fault = 0; fault < faults; ++fault) {
        std::this_thread::sleep_for(std::chrono::milliseconds(300 + random() % 700));
        cause_fault(cluster, random);
    }
    const std::set<std::string> acknowledged = writers.finish();
    const Counts stored = await_whole_batches(cluster);
    check_replicas_are_equal(cluster);
    CHECK(stored == counts_by_batch(cluster, {1, 3}, "SELECT batch, uniqExact(n) FROM event GROUP BY batch"));
    CHECK(stored == counts_by_batch(cluster, {2, 4}, "SELECT batch, rows FROM shared_count"));
    CHECK(stored == counts_by_batch(cluster, {1, 2, 3, 4}, "SELECT batch, rows FROM own_count"));
    CHECK(!acknowledged.empty());
    CHECK(std::ranges::all_of(acknowledged, [&](const std::string& batch) { return stored.contains(batch); }));
    MESSAGE(faults << " faults: " << acknowledged.size() << " inserts acknowledged, " << stored.size() << " stored");
}

}  // namespace howdah::testing
