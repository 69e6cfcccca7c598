#include <doctest/doctest.h>

#include "storage/state/store.h"
#include "tests/unit/catalog/test_catalog.h"

namespace howdah {
namespace {

struct Step {
    Work work;
    std::string contents_after;
};

void replace_first_part(Transaction& transaction, const std::string& name, const Numbers& numbers) {
    const TablePtr table = locked(transaction, name, LockMode::rewrite);
    std::vector<MutatedPart> parts;
    for (const StoredPartPtr& part : parts_of(transaction, name)) {
        parts.push_back({part, parts.empty() ? memory_part(*table, numbers) : part->rows});
    }
    transaction.mutate(*table, "UPDATE", parts);
}

void hide_row(Transaction& transaction, const std::string& name, std::size_t part, std::uint32_t row) {
    const TablePtr table = locked(transaction, name, LockMode::rewrite);
    transaction.hide_rows(*table, parts_of(transaction, name).at(part), {&row, 1});
}

void exchange(Transaction& transaction, const std::string& first, const std::string& second) {
    const TablePtr one = locked(transaction, first, LockMode::define);
    transaction.exchange_tables(*one, *locked(transaction, second, LockMode::define));
}

void detach(Transaction& transaction, const std::string& name) {
    const TablePtr table = locked(transaction, name, LockMode::rewrite);
    transaction.detach_parts(*table, parts_of(transaction, name));
}

void attach(Transaction& transaction, const std::string& name) {
    const TablePtr table = locked(transaction, name, LockMode::rewrite);
    for (const PartName& part : transaction.detached_parts(*table)) {
        transaction.attach_part(*table, part, [](const Part&) { return Partition(); });
    }
}

void move_parts(Transaction& transaction, const std::string& from, const std::string& to) {
    const TablePtr target = locked(transaction, to, LockMode::insert);
    locked(transaction, from, LockMode::rewrite);
    for (const StoredPartPtr& part : parts_of(transaction, from)) {
        transaction.link_part(*target, *part);
    }
    truncate(transaction, from);
}

void replace_table(Transaction& transaction, const std::string& name, const std::string& replacement) {
    transaction.drop_table(*locked(transaction, name, LockMode::define));
    const TablePtr table = locked(transaction, replacement, LockMode::define);
    transaction.rename_table(*table, *transaction.snapshot().database_of(*table), name);
}

/// Every kind of change, each as one transaction.
const std::vector<Step> steps = {
    {[](Transaction& t) { create(t, "a"), create(t, "b"), insert(t, "a", {1}); }, "a=[1] b=[]"},
    {[](Transaction& t) { insert_as_folder(t, "a", {2, 3}), insert(t, "b", {4}); }, "a=[1, 2, 3] b=[4]"},
    {[](Transaction& t) { replace_first_part(t, "a", {9}); }, "a=[2, 3, 9] b=[4]"},
    {[](Transaction& t) { t.catalog().store().checkpoint(); }, "a=[2, 3, 9] b=[4]"},
    {[](Transaction& t) { optimize(t, "a"); }, "a=[2, 3, 9] b=[4]"},
    {[](Transaction& t) { detach(t, "a"), insert(t, "a", {5}); }, "a=[5]+[2, 3, 9] b=[4]"},
    {[](Transaction& t) { attach(t, "a"); }, "a=[2, 3, 5, 9] b=[4]"},
    {[](Transaction& t) { detach(t, "b"), attach(t, "b"); }, "a=[2, 3, 5, 9] b=[4]"},
    {[](Transaction& t) { move_parts(t, "a", "b"); }, "a=[] b=[2, 3, 4, 5, 9]"},
    {[](Transaction& t) { replace_table(t, "a", "b"); }, "a=[2, 3, 4, 5, 9]"},
    {[](Transaction& t) { insert(t, "a", {6}); }, "a=[2, 3, 4, 5, 6, 9]"},
    {[](Transaction& t) { create(t, "b"), insert(t, "b", {1, 2, 3, 4}), hide_row(t, "b", 0, 1); },
     "a=[2, 3, 4, 5, 6, 9] b=[1, 3, 4]"},
    {[](Transaction& t) { t.catalog().store().checkpoint(), hide_row(t, "b", 0, 3); }, "a=[2, 3, 4, 5, 6, 9] b=[1, 3]"},
    {[](Transaction& t) { truncate(t, "a"), move_parts(t, "b", "a"); }, "a=[1, 3] b=[]"},
    {[](Transaction& t) { exchange(t, "a", "b"); }, "a=[] b=[1, 3]"},
    {[](Transaction& t) { detach(t, "b"), insert(t, "a", {7}); }, "a=[7] b=[]+[1, 3]"},
};

std::string contents_after(std::size_t count) {
    return count == 0 ? "" : steps[std::min(count, steps.size()) - 1].contents_after;
}

/// Returns the position of the first that fails.
std::size_t run_steps(TestCatalog& db, std::size_t first = 0) {
    std::size_t next = first;
    while (next < steps.size() && outcome_of([&] { db.commit(steps[next].work); }) == SqlState::successful_completion) {
        ++next;
    }
    return next;
}

/// Whether the folders are just those of the active parts. Requires: a server that has only just started.
bool is_tidy(TestCatalog& db) {
    const RootPtr root = db.catalog->store().root();
    std::size_t on_disk = 0;
    root->tables.for_each(
        [&](ObjectId, const TableState& table) { on_disk += table.parts.size() - table.parts_in_memory; });
    std::size_t folders = 0;
    for (const std::string& table : db.disk.list("/db/store")) {
        folders += std::ranges::count_if(db.disk.list(Path("/db/store") / table),
                                         [](auto& name) { return name != "detached"; });
    }
    return folders == on_disk && db.disk.list("/db/temporary").empty();
}

}  // namespace

TEST_CASE_FIXTURE(QuietLog,
                  "after a crash at any call, recovery gives the last acknowledged state or the one in flight") {
    for (const double unsynced_kept : {0.0, 0.5, 1.0}) {
        for (std::size_t calls = 0, done = 0; done < steps.size(); ++calls) {
            CAPTURE(unsynced_kept);
            CAPTURE(calls);
            TestCatalog db(calls);
            db.disk.fail_after(calls);
            done = run_steps(db);
            db.kill();
            if (unsynced_kept < 1) {
                db.disk.lose_power(unsynced_kept);
            }
            db.start();
            const std::string recovered = db.contents();
            CAPTURE(recovered);
            REQUIRE((recovered == contents_after(done) || recovered == contents_after(done + 1)));
            REQUIRE(is_tidy(db));

            // What a reader has seen must stay too.
            db.kill();
            db.disk.lose_power();
            db.start();
            REQUIRE(db.contents() == recovered);
        }
    }
}

TEST_CASE_FIXTURE(QuietLog, "a transaction that meets one failed call is undone for good, and the server goes on") {
    bool has_failed = true;
    for (std::size_t calls = 0; has_failed; ++calls) {
        for (const bool restarts : {false, true}) {
            CAPTURE(calls);
            TestCatalog db(calls);
            db.disk.fail_after(calls, 1);
            const std::size_t done = run_steps(db);
            has_failed = db.disk.has_failed();
            db.disk.stop_failing();
            if (restarts) {
                db.kill();
                db.start();
            }
            REQUIRE(db.contents() == contents_after(done));
            REQUIRE(run_steps(db, done) == steps.size());
            db.kill();
            db.disk.lose_power();
            db.start();
            REQUIRE(db.contents() == steps.back().contents_after);
        }
    }
}

TEST_CASE_FIXTURE(QuietLog, "a crash during set-up or recovery is harmless") {
    for (const bool is_new : {true, false}) {
        bool has_failed = true;
        for (std::size_t calls = 0; has_failed; ++calls) {
            CAPTURE(calls);
            TestCatalog db(calls);
            run_steps(db);
            db.kill();
            db.disk.lose_power(0.5);
            if (is_new) {
                db.disk.remove("/db");
                db.disk.sync_folder("/");
            }
            db.disk.fail_after(calls);
            outcome_of([&] { db.start(); });
            has_failed = db.disk.has_failed();
            db.kill();
            db.disk.lose_power(0.5);
            db.start();
            REQUIRE(db.contents() == (is_new ? "" : steps.back().contents_after));
        }
    }
}

TEST_CASE_FIXTURE(QuietLog, "a full disk refuses rows, leaves nothing behind, lets tables be dropped, and recovers") {
    TestCatalog db;
    db.commit([](Transaction& t) { create(t, "a"), create(t, "b"), insert(t, "b", {1}); });
    db.disk.set_full(true);
    const Numbers many(100'000, 7);
    CHECK(outcome_of([&] { db.commit([&](Transaction& t) { insert(t, "a", many); }); }) == SqlState::disk_full);
    CHECK(outcome_of([&] { db.commit([](Transaction& t) { insert_as_folder(t, "a", {1}); }); }) == SqlState::disk_full);
    db.commit([](Transaction& t) { truncate(t, "b"); });
    CHECK(db.disk.list("/db/temporary").empty());
    db.kill();
    db.start();
    db.commit([](Transaction& t) { t.drop_table(*locked(t, "b", LockMode::define)); });
    db.disk.set_full(false);
    db.commit([](Transaction& t) { insert_as_folder(t, "a", {2}); });
    CHECK(db.contents() == "a=[2]");
}

TEST_CASE_FIXTURE(TestCatalog,
                  "recovery leaves what users put in detached alone, even under a name that was attached") {
    run_steps(*this);
    commit([](Transaction& t) { detach(t, "a"); });
    Path folder;
    commit([&](Transaction& t) {
        const TablePtr table = locked(t, "a", LockMode::rewrite);
        folder = t.detached_folder(*table, t.detached_parts(*table).front());
        attach(t, "a");
    });
    REQUIRE(!disk.exists(folder));
    disk.create_folders(folder);
    kill();
    start();
    CHECK(disk.exists(folder));
}

TEST_CASE_FIXTURE(TestCatalog,
                  "a folder that has lost its checkpoint or its log is refused, and nothing in it is removed") {
    run_steps(*this);
    kill();
    const std::vector<std::string> tables = disk.list("/db/store");
    for (const char* lost : {"/db/checkpoint", "/db/log"}) {
        disk.rename(lost, "/db/aside");
        CHECK(outcome_of([&] { start(); }) == SqlState::data_corrupted);
        CHECK(disk.list("/db/store") == tables);
        disk.rename("/db/aside", lost);
    }
    start();
    CHECK(contents() == steps.back().contents_after);
}

TEST_CASE_FIXTURE(TestCatalog, "a second server cannot open the folder") {
    CHECK(outcome_of([&] { Catalog("/db", disk); }) == SqlState::object_in_use);
}

TEST_CASE_FIXTURE(TestCatalog, "a restart keeps ids and definitions, and empties tables that are not durable") {
    TableDefinition definition = numbers_table();
    definition.durable = false;
    definition.comment = "scratch";
    ObjectId id = no_object;
    commit([&](Transaction& t) { id = create(t, "memory", definition)->id, insert(t, "memory", {1}); });
    CHECK(contents() == "memory=[1]");
    catalog->store().checkpoint();
    kill();
    start();
    CHECK(contents() == "memory=[]");
    commit([&](Transaction& t) {
        CHECK(t.snapshot().find_table(id)->definition.comment == "scratch");
        CHECK(create(t, "next")->id > id);
    });
}

TEST_CASE_FIXTURE(TestCatalog, "any table name gives one link below its database's folder") {
    commit([](Transaction& t) {
        for (const std::string& name : {std::string("../up"), std::string(300, 'x'), std::string(301, 'x')}) {
            create(t, name);
        }
    });
    const std::vector<std::string> links = disk.list("/db/data/default");
    REQUIRE(links.size() == 3);
    CHECK(links[0] == "%2E%2E%2Fup");
    CHECK(links[1].size() <= 255);
    CHECK(disk.read("/db/data/default/" + links[0]).starts_with("../../store/"));
}

}  // namespace howdah
