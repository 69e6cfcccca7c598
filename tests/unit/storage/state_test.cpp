#include <doctest/doctest.h>

#include <map>
#include <random>

#include "core/bytes.h"
#include "storage/state/insert_tokens.h"
#include "storage/state/merge_policy.h"
#include "storage/state/persistent_map.h"

namespace howdah {
namespace {

using Entries = std::vector<std::pair<int, int>>;

Entries entries_between(const PersistentMap<int, int>& map, int begin, int end) {
    Entries entries;
    map.for_each_between(begin, end, [&](int key, int value) { entries.emplace_back(key, value); });
    return entries;
}

/// One partition's parts, merged as the policy says.
struct Simulation {
    void insert(std::uint64_t rows, bool in_memory = false) {
        ++blocks;
        add(parts.end(), {.name = {"all", blocks, blocks}, .in_memory = in_memory, .row_count = rows});
    }

    void add(StoredParts::const_iterator place, StoredPart part) {
        part.bytes = 10 * part.row_count;
        part.created_at = now;
        rows_written += part.row_count;
        parts.insert(place, std::make_shared<const StoredPart>(std::move(part)));
    }

    MergePlan plan(Tier tier) const { return plan_merge({&parts, 1}, tier, std::uint64_t{1} << 50, now); }

    void merge_all_that_is_due() {
        for (const Tier tier : {Tier::small, Tier::large}) {
            for (MergePlan next = plan(tier); !next.groups.empty(); next = plan(tier)) {
                const StoredParts& sources = next.groups.front();
                const auto first = std::ranges::find(parts, sources.front());
                REQUIRE(std::equal(sources.begin(), sources.end(), first));
                add(parts.erase(first, first + std::ssize(sources)),
                    {.name = merged_name(sources), .row_count = bytes_of(sources) / 10});
            }
        }
    }

    StoredParts parts;
    std::uint64_t blocks = 0;
    std::uint64_t rows_written = 0;
    std::int64_t now = 1000;
};

}  // namespace

TEST_CASE("every copy of a persistent map keeps the contents that it had") {
    std::mt19937 random(7);
    std::vector<std::pair<PersistentMap<int, int>, std::map<int, int>>> versions(1);
    for (int step = 0; step < 2000; ++step) {
        auto [map, expected] = versions.back();
        const int key = static_cast<int>(random() % 150);
        if (random() % 3 == 0) {
            map.erase(key);
            expected.erase(key);
        } else {
            map.put(key, step);
            expected[key] = step;
        }
        versions.emplace_back(map, expected);
    }
    for (const auto& [map, expected] : versions) {
        REQUIRE(map.size() == expected.size());
        REQUIRE((map.find(42) != nullptr) == expected.contains(42));
        REQUIRE(entries_between(map, 20, 130) == Entries(expected.lower_bound(20), expected.lower_bound(130)));
    }
}

TEST_CASE("row masks unite, and read back as they were written, whether sparse or dense") {
    constexpr std::uint32_t rows = 3 * block_rows + 5;
    std::mt19937 random(3);
    std::vector<std::uint8_t> expected(rows, 0);
    RowMask mask;
    for (const std::size_t count : {1, 100, 50'000}) {
        std::vector<std::uint32_t> positions(count);
        for (std::uint32_t& position : positions) {
            expected[position = random() % rows] = 1;
        }
        ByteWriter out;
        mask.united_with(RowMask(positions)).write(out);
        ByteReader in(out.bytes());
        mask = RowMask::read(in);
        CHECK(mask.count() == std::ranges::count(expected, 1));
        CHECK(std::equal(expected.begin(), expected.end(), mask.as_bytes(rows).as<std::uint8_t>()));
    }
}

TEST_CASE("a table remembers just its latest tokens") {
    InsertTokens tokens;
    for (std::size_t number = 0; number <= InsertTokens::capacity; ++number) {
        tokens.add({std::to_string(number)});
    }
    CHECK(!tokens.contains("0"));
    CHECK(tokens.contains("1"));
}

TEST_CASE_FIXTURE(Simulation, "a part with deleted rows is rewritten after a while, even a large one") {
    add(parts.end(),
        {.name = {"all", 1, 1}, .row_count = 2'000'000, .deleted = RowMask(std::array{7U}), .first_deleted_at = now});
    REQUIRE(plan(Tier::large).seconds_to_wait);
    now += *plan(Tier::large).seconds_to_wait;
    CHECK(plan(Tier::large).groups.size() == 1);
}

TEST_CASE("only exact part names parse") {
    CHECK(PartName::parse("202105_1_3_1") == PartName{"202105", 1, 3, 1});
    CHECK(PartName::parse("2-1_1_3_1_9") == PartName{"2-1", 1, 3, 1, 9});
    for (const char* text : {"", "all", "all_1_1", "all_1_1_0_", "all_01_1_0", "all_1_1_0_0", "_1_1_0", "../x_1_1_0",
                             "all_1_1_0_try1", "all_99999999999999999999_1_0"}) {
        CHECK_MESSAGE(!PartName::parse(text), text);
    }
}

TEST_CASE_FIXTURE(Simulation, "three small parts wait at least ten seconds, and then merge") {
    for (int part = 0; part < 3; ++part) {
        insert(1);
    }
    REQUIRE(plan(Tier::small).seconds_to_wait > 10);
    now += *plan(Tier::small).seconds_to_wait;
    merge_all_that_is_due();
    REQUIRE(parts.size() == 1);
    CHECK(parts.front()->name.text() == "all_1_3_1");
}

TEST_CASE_FIXTURE(Simulation, "a few large parts are left alone, with nothing to wake up for") {
    for (int part = 0; part < 8; ++part) {
        insert(2'000'000);
    }
    for (const Tier tier : {Tier::memory, Tier::small, Tier::large}) {
        CHECK(plan(tier).groups.empty());
        CHECK(!plan(tier).seconds_to_wait);
    }
}

TEST_CASE("steady inserts leave few parts, and rewrite each row a bounded number of times") {
    for (const std::int64_t seconds_apart : {1, 60}) {
        Simulation table;
        for (int insert = 0; insert < 3000; ++insert) {
            table.insert(50'000);
            table.now += seconds_apart;
            table.merge_all_that_is_due();
            REQUIRE(table.parts.size() < 50);
        }
        CHECK(table.rows_written < 9 * bytes_of(table.parts) / 10);
    }
}

TEST_CASE_FIXTURE(Simulation, "a few in-memory parts are flushed one by one, and a flood as one") {
    for (int part = 0; part < 3; ++part) {
        insert(1, true);
    }
    CHECK(plan_flush({&parts, 1}, true).groups.size() == 3);
    CHECK(plan_flush({&parts, 1}, true, true).groups.size() == 1);
    CHECK(plan_flush_if_due({&parts, 1}, true, now).groups.empty());
    CHECK(plan_flush_if_due({&parts, 1}, true, now + flush_age).groups.size() == 3);
    for (int part = 0; part < 97; ++part) {
        insert(1, true);
    }
    CHECK(plan_flush({&parts, 1}, true).groups.size() == 1);
    CHECK(plan_flush({&parts, 1}, false).groups.size() == 100);
}

}  // namespace howdah
