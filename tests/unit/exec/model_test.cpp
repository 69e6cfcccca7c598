// Random work on real tables and on a list of rows, which must agree after every step.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <array>
#include <map>
#include <random>

#include "tests/unit/exec/test_session.h"

namespace howdah {
namespace {

constexpr int keys = 24;
constexpr int partitions = 3;

struct Row {
    int key;
    int version;  // Each row's is greater than all before it.
    std::int64_t amount;

    int partition() const { return key % partitions; }
};
using Rows = std::vector<Row>;

/// An engine, and what is left of one key's rows once they have all been merged.
struct Variant {
    std::string engine;
    /// Selects the outcome for each key, without FINAL and with it.
    std::string folding_query;
    std::string final_query;
    std::int64_t (*fold)(const Rows& rows);
};

std::int64_t sum_of(const Rows& rows) {
    std::int64_t sum = 0;
    for (const Row& row : rows) {
        sum += row.amount;
    }
    return sum;
}

std::int64_t newest_of(const Rows& rows) {
    return std::ranges::max(rows, {}, &Row::version).amount;
}

const std::array<Variant, 3> variants = {{
    {"MergeTree", "SELECT key, sum(amount) FROM {} GROUP BY key", "", sum_of},
    {"SummingMergeTree(amount)", "SELECT key, sum(amount) FROM {} GROUP BY key", "SELECT key, amount FROM {} FINAL",
     sum_of},
    {"ReplacingMergeTree(version)", "SELECT key, argMax(amount, version) FROM {} GROUP BY key",
     "SELECT key, amount FROM {} FINAL", newest_of},
}};

/// Conditions read only the key, and updates only scale, so no outcome depends on what has been merged.
class ModelRun {
public:
    ModelRun(const Variant& variant, unsigned seed) : variant_(variant), random_(seed), disk_(seed) {
        start();
        for (const auto& [name, table] : tables_) {
            run(
                fmt::format("CREATE TABLE {} (key Int32, version Int32, amount Int64) ENGINE = {} PARTITION BY key % "
                            "{} ORDER BY key",
                            name, variant_.engine, partitions));
        }
    }

    void step() {
        switch (pick(12)) {
            case 0: restart(); break;
            case 1: run(fmt::format("OPTIMIZE TABLE {} {}", pick_table(), pick(2) == 0 ? "FINAL" : "")); break;
            case 2: transaction(); break;
            default: change();
        }
        compare();
    }

private:
    struct Table {
        Rows rows;
        Rows detached;
    };

    int pick(int count) { return static_cast<int>(random_() % count); }
    std::string pick_table() { return pick(3) == 0 ? "b" : "a"; }

    std::string run(const std::string& sql) {
        history_ += sql + ";\n";
        INFO(history_);
        return session_->run(sql);
    }

    void start() {
        engine_.emplace("/db", disk_);
        session_.emplace(*engine_);
    }

    void restart() {
        const bool crashes = pick(2) == 0;
        history_ += crashes ? "-- power loss\n" : "-- restart\n";
        if (crashes) {
            disk_.fail_after(0);
        }
        session_.reset();
        engine_.reset();
        disk_.stop_failing();
        disk_.lose_power(0.5);
        start();
    }

    void transaction() {
        const auto before = tables_;
        run("BEGIN");
        for (int left = 1 + pick(4); left > 0; --left) {
            change();
            compare();
        }
        const bool commits = pick(2) == 0;
        run(commits ? "COMMIT" : "ROLLBACK");
        tables_ = commits ? tables_ : before;
    }

    void change() {
        const int kind = pick(10);
        (this->*(kind < 5 ? &ModelRun::insert : (kind < 8 ? &ModelRun::mutate : &ModelRun::change_partition)))(
            pick_table());
    }

    void insert(const std::string& name) {
        std::vector<std::string> values;
        for (int left = 1 + pick(12); left > 0; --left) {
            const Row& row = tables_[name].rows.emplace_back(Row{pick(keys), ++version_, 1 + pick(9)});
            values.push_back(fmt::format("({}, {}, {})", row.key, row.version, row.amount));
        }
        run(fmt::format("INSERT INTO {} VALUES {}", name, fmt::join(values, ", ")));
    }

    void mutate(const std::string& name) {
        const int divisor = 2 + pick(6);
        const int remainder = pick(divisor);
        const auto chosen = [&](const Row& row) { return row.key % divisor == remainder; };
        Rows& rows = tables_[name].rows;
        const auto count = std::ranges::count_if(rows, chosen);
        const bool is_plain = pick(2) == 0;
        std::string command;
        if (pick(2) == 0) {
            command = is_plain ? "DELETE FROM " + name : "ALTER TABLE " + name + " DELETE";
            std::erase_if(rows, chosen);
        } else {
            command =
                (is_plain ? "UPDATE " + name + " SET" : "ALTER TABLE " + name + " UPDATE") + " amount = amount * 2";
            for (Row& row : rows) {
                row.amount *= chosen(row) ? 2 : 1;
            }
        }
        const std::string tag = run(fmt::format("{} WHERE key % {} = {}", command, divisor, remainder));
        if (is_plain && variant_.final_query.empty()) {
            INFO(history_);
            REQUIRE(tag == fmt::format("{} {}", command.substr(0, command.find(' ')), count));
        }
    }

    /// Takes a partition's rows out of `from`.
    static Rows take(Rows& from, int partition) {
        const auto taken =
            std::ranges::stable_partition(from, [&](const Row& row) { return row.partition() != partition; });
        Rows rows(taken.begin(), taken.end());
        from.erase(taken.begin(), taken.end());
        return rows;
    }

    static void append(Rows& rows, const Rows& more) { rows.insert(rows.end(), more.begin(), more.end()); }

    void change_partition(const std::string& name) {
        const std::string other_name = name == "a" ? "b" : "a";
        Table& table = tables_[name];
        const int partition = pick(partitions);
        std::string command;
        switch (pick(6)) {
            case 0:
                command = "DROP PARTITION {}";
                take(table.rows, partition);
                break;
            case 1:
                command = "DETACH PARTITION {}";
                append(table.detached, take(table.rows, partition));
                break;
            case 2:
                command = "MOVE PARTITION {} TO TABLE " + other_name;
                append(tables_[other_name].rows, take(table.rows, partition));
                break;
            case 3: {
                command = "REPLACE PARTITION {} FROM " + other_name;
                run("SET allow_replace_partition_from_empty_source = 1");
                Rows copy = tables_[other_name].rows;
                take(table.rows, partition);
                append(table.rows, take(copy, partition));
                break;
            }
            default: command = "ATTACH PARTITION {}"; append(table.rows, take(table.detached, partition));
        }
        run(fmt::format(fmt::runtime("ALTER TABLE {} " + command), name, partition));
    }

    void compare() {
        INFO(history_);
        for (const auto& [name, table] : tables_) {
            std::map<int, Rows> by_key;
            for (const Row& row : table.rows) {
                by_key[row.key].push_back(row);
            }
            std::vector<std::string> expected;
            expected.reserve(by_key.size());
            for (const auto& [key, rows] : by_key) {
                expected.push_back(fmt::format("{} {}", key, variant_.fold(rows)));
            }
            for (const std::string& query : {variant_.folding_query, variant_.final_query}) {
                if (!query.empty()) {
                    const std::string sql = fmt::format(fmt::runtime(query), name) + " ORDER BY key";
                    CAPTURE(sql);
                    REQUIRE(session_->run(sql) == fmt::to_string(fmt::join(expected, ", ")));
                }
            }
            if (variant_.final_query.empty()) {
                REQUIRE(session_->run("SELECT count() FROM " + name) == std::to_string(table.rows.size()));
            }
        }
    }

    const Variant& variant_;
    std::mt19937 random_;
    FakeFileSystem disk_;
    std::optional<Engine> engine_;
    std::optional<TestSession> session_;
    std::map<std::string, Table> tables_ = {{"a", {}}, {"b", {}}};
    int version_ = 0;
    std::string history_;
};

}  // namespace

TEST_CASE("inserts, merges, mutations, partition commands and restarts agree with a list of rows") {
    const QuietLog quiet;
    for (const Variant& variant : variants) {
        for (unsigned seed = 1; seed <= 6; ++seed) {
            CAPTURE(seed);
            ModelRun model(variant, seed);
            for (int step = 0; step < 150; ++step) {
                model.step();
            }
        }
    }
}

}  // namespace howdah
