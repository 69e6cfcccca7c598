#include <doctest/doctest.h>

#include <future>
#include <latch>
#include <numeric>
#include <thread>

#include "storage/state/store.h"
#include "storage/state/upkeep.h"
#include "tests/unit/catalog/test_catalog.h"

namespace howdah {
namespace {

struct TwoTables : TestCatalog {
    TwoTables() {
        commit([](Transaction& t) { create(t, "a"), create(t, "b"), insert(t, "a", {1}); });
    }

    /// Whether a lock is granted without waiting.
    bool can_lock(const std::string& name, LockMode mode) {
        Cancellation cancelled;
        cancelled.cancel();
        Transaction transaction(*catalog, cancelled);
        return outcome_of([&] { locked(transaction, name, mode); }) != SqlState::query_canceled;
    }

    void wait_until_gone(const Path& path) {
        while (disk.exists(path)) {
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        }
    }
};

}  // namespace

TEST_CASE_FIXTURE(TwoTables, "block numbers follow the order of commits") {
    Transaction early = begin();
    insert(early, "b", {1, 2});
    commit([](Transaction& t) { insert(t, "b", {3}); });
    early.commit();
    commit([](Transaction& t) {
        const StoredParts parts = parts_of(t, "b");
        CHECK(parts.at(1)->name.text() == "all_2_2_0");
        CHECK(parts.at(1)->row_count == 2);
    });
}

TEST_CASE_FIXTURE(TwoTables, "a savepoint takes back later changes, folders and locks") {
    Transaction transaction = begin();
    insert(transaction, "a", {2});
    const Transaction::Savepoint savepoint = transaction.savepoint();
    insert_as_folder(transaction, "a", {3});
    truncate(transaction, "a");
    create(transaction, "c");
    CHECK(!can_lock("a", LockMode::rewrite));

    transaction.rollback_to(savepoint);
    CHECK(can_lock("a", LockMode::rewrite));
    CHECK(!can_lock("a", LockMode::define));
    CHECK(disk.list("/db/temporary").empty());
    transaction.commit();
    CHECK(contents() == "a=[1, 2] b=[]");
}

TEST_CASE_FIXTURE(TwoTables, "an insert goes on beside a rewrite, and survives it") {
    Transaction rewriting = begin();
    truncate(rewriting, "a");
    commit([](Transaction& t) { insert(t, "a", {2}); });
    catalog->upkeep().flush(locked(rewriting, "a", LockMode::insert)->id, cancellation);
    rewriting.commit();
    CHECK(contents() == "a=[2] b=[]");
}

TEST_CASE_FIXTURE(TwoTables, "REPEATABLE READ may rewrite after a merge, but not after a change of rows") {
    Transaction transaction = begin(Isolation::repeatable_read);
    CHECK(rows_of(transaction, "a") == Numbers{1});
    commit([](Transaction& t) { optimize(t, "a"), insert(t, "b", {2}); });
    transaction.begin_statement();
    CHECK(rows_of(transaction, "b").empty());
    truncate(transaction, "a");
    CHECK(outcome_of([&] { truncate(transaction, "b"); }) == SqlState::serialization_failure);
}

TEST_CASE_FIXTURE(TwoTables, "an insert cannot miss a view that was created after its snapshot") {
    Transaction committed_reads = begin();
    Transaction repeated_reads = begin(Isolation::repeatable_read);
    committed_reads.snapshot();
    repeated_reads.snapshot();
    commit([](Transaction& t) {
        TableDefinition view = numbers_table();
        view.view_source = locked(t, "a", LockMode::insert)->id;
        create(t, "view", view);
    });
    const TablePtr source = locked(committed_reads, "a", LockMode::insert);
    CHECK(committed_reads.snapshot().views_fed_by(*source).size() == 1);
    CHECK(outcome_of([&] { insert(repeated_reads, "a", {2}); }) == SqlState::serialization_failure);
}

TEST_CASE_FIXTURE(TwoTables, "of two transactions that wait for each other, exactly one fails") {
    std::latch both_hold_one(2);
    const auto lock_both = [&](const std::string& first, const std::string& second) {
        return outcome_of([&] {
            commit([&](Transaction& t) {
                locked(t, first, LockMode::rewrite);
                both_hold_one.arrive_and_wait();
                locked(t, second, LockMode::rewrite);
            });
        });
    };
    auto other = std::async(std::launch::async, lock_both, "b", "a");
    const std::set outcomes = {lock_both("a", "b"), other.get()};
    CHECK(outcomes == std::set{SqlState::successful_completion, SqlState::deadlock_detected});
}

TEST_CASE_FIXTURE(TwoTables, "a waiting DROP holds back new inserts, but not the transaction that it waits for") {
    Transaction holder = begin();
    insert(holder, "a", {2});
    auto dropping = std::async(
        std::launch::async, [&] { commit([](Transaction& t) { t.drop_table(*locked(t, "a", LockMode::define)); }); });
    while (can_lock("a", LockMode::insert)) {
        std::this_thread::yield();
    }
    truncate(holder, "a");
    holder.commit();
    dropping.get();
    CHECK(contents() == "b=[]");
}

TEST_CASE_FIXTURE(TwoTables, "replacing a table never drops it under the name that it has been given meanwhile") {
    Transaction replacing = begin();
    const DatabasePtr database = replacing.snapshot().database({"default"});
    const TablePtr existing = replacing.lock_name(*database, "a");
    commit([&](Transaction& t) { t.rename_table(*existing, *database, "kept"); });
    CHECK(outcome_of([&] { replacing.drop_table(*existing); }) == SqlState::serialization_failure);
}

TEST_CASE_FIXTURE(TwoTables, "a dropped table's folder stays until its last reader has gone") {
    commit([](Transaction& t) { insert_as_folder(t, "a", {2}), insert_as_folder(t, "b", {3}); });
    Transaction reader = begin();
    StoredPartPtr held = parts_of(reader, "a").back();
    const Path held_folder = held->on_disk()->folder();
    const Path other_folder = parts_of(reader, "b").back()->on_disk()->folder();
    reader.commit();

    commit([](Transaction& t) {
        t.drop_table(*locked(t, "a", LockMode::define));
        t.drop_table(*locked(t, "b", LockMode::define));
    });
    wait_until_gone(other_folder.parent_path());
    CHECK(disk.exists(held_folder));
    held.reset();
    wait_until_gone(held_folder.parent_path());
}

TEST_CASE_FIXTURE(TwoTables, "inserts cannot outrun the merging of in-memory parts") {
    for (std::int64_t row = 0; row < 2000; ++row) {
        commit([&](Transaction& t) {
            insert(t, "b", {row});
            REQUIRE(parts_of(t, "b").size() < 200);
        });
    }
}

TEST_CASE_FIXTURE(TwoTables, "concurrent inserts, flushes, merges and checkpoints keep every row once") {
    constexpr std::int64_t writers = 4;
    constexpr std::int64_t each = 300;
    std::vector<std::future<void>> threads;
    threads.reserve(writers);
    for (std::int64_t writer = 0; writer < writers; ++writer) {
        threads.push_back(std::async(std::launch::async, [this, writer] {
            for (std::int64_t row = 0; row < each; ++row) {
                commit([&](Transaction& t) {
                    (row % 40 == 0 ? insert_as_folder : insert)(t, "b", {writer * each + row});
                });
                if (row % 100 == 20 * writer) {
                    commit([](Transaction& t) { optimize(t, "b"); });
                    catalog->store().checkpoint();
                }
            }
        }));
    }
    std::ranges::for_each(threads, &std::future<void>::get);
    kill();
    disk.lose_power();
    start();

    Numbers expected(writers * each);
    std::iota(expected.begin(), expected.end(), 0);
    commit([&](Transaction& t) { CHECK(rows_of(t, "b") == expected); });
}

}  // namespace howdah
