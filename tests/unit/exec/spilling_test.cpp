#include <doctest/doctest.h>

#include <array>

#include "core/scratch_file.h"
#include "tests/unit/exec/test_session.h"

namespace howdah {
namespace {

/// `k` has 90,000 values, `few` has 7, and half of `hot` is one value.
constexpr const char* rows_view = R"(CREATE VIEW r AS
    SELECT number AS id, intHash64(number) % 90000 AS k, number % 7 AS few, if(number % 2 = 0, 0, k) AS hot,
           if(k % 11 = 0, NULL, concat('label ', toString(k))) AS s, [few, k] AS a
    FROM numbers(300000))";

constexpr std::array queries = {
    "SELECT k, count(), sum(id), min(s), avg(few) FROM r GROUP BY k",
    "SELECT s, a, max(id) FROM r GROUP BY s, a",
    "SELECT s, groupArray(id) FROM r GROUP BY s",
    "SELECT count(DISTINCT s), count(DISTINCT id), sum(DISTINCT k), count() FROM r",
    "SELECT few, uniqExact(id, s), sum(id) FROM r GROUP BY few",
    "SELECT toString(hot), uniqExact(few), sum(id) FROM r GROUP BY 1",
    "SELECT DISTINCT s, few FROM r",
    "SELECT s, sum(id) AS total FROM r GROUP BY s, few ORDER BY total DESC, s LIMIT 5",
    "SELECT x.id, y.id, y.a FROM r AS x JOIN r AS y ON x.s = y.s",
    "SELECT x.id, y.id FROM r AS x FULL JOIN r AS y ON x.k = y.k + 45000 AND x.few < y.few",
    "SELECT x.id, y.id FROM r AS x ANY LEFT JOIN r AS y ON x.k = y.hot",
    "SELECT x.id FROM r AS x ANTI LEFT JOIN r AS y ON x.id = y.k",
    "SELECT x.id, y.id FROM r AS x ASOF LEFT JOIN r AS y ON x.few = y.few AND x.id > y.id",
    "SELECT n.number, r.s FROM numbers(3) AS n ANY LEFT JOIN r ON n.number + 299990 < r.id",
    "SELECT id, rank() OVER w, sum(id) OVER w FROM r WINDOW w AS (PARTITION BY hot ORDER BY few)",
    "SELECT id, row_number() OVER w, lag(s) OVER w FROM r WINDOW w AS (ORDER BY s DESC)",
    "SELECT id, s, count() OVER (), max(k) OVER (ROWS 2 PRECEDING) FROM r",
};

/// Rows that tie must keep the input's order.
constexpr std::array ordered_queries = {
    "SELECT id, s, a FROM r ORDER BY s DESC NULLS FIRST",
    "SELECT id FROM r ORDER BY hot, few DESC",
    "SELECT id, s FROM r ORDER BY id DESC",
    "SELECT id, s FROM r ORDER BY a, id LIMIT 1000 OFFSET 250000",
    "SELECT DISTINCT ON (s) id, a FROM r ORDER BY few",
    "SELECT id, s FROM r LIMIT 1, 2 BY k",
    "SELECT DISTINCT k FROM (SELECT k FROM r ORDER BY id DESC)",
    "SELECT x.id, y.id FROM (SELECT k, id FROM r ORDER BY k) AS x ANY LEFT JOIN r AS y ON x.id = y.k",
};

std::size_t digest_of(TestSession& session, const std::string& query, bool is_ordered, const std::string& settings) {
    const std::string hashes = "SELECT cityHash64(toString(tuple(*))) AS h FROM (" + query + ")";
    const std::string digest = is_ordered ? hashes : "SELECT count(), sum(h) FROM (" + hashes + ")";
    return std::hash<std::string>()(session.run(digest + " SETTINGS " + settings));
}

}  // namespace

TEST_CASE("a query that spills gives the answer that it gives in memory") {
    FakeFileSystem disk;
    Engine engine("/db", disk);
    TestSession session(engine);
    session.run(rows_view);
    const auto check = [&](const std::string& query, bool is_ordered) {
        INFO(query);
        const std::uint64_t before = scratch_bytes_taken();
        const std::size_t in_memory = digest_of(session, query, is_ordered, "max_memory_usage = 0");
        CHECK(scratch_bytes_taken() == before);
        CHECK(digest_of(session, query, is_ordered, "max_memory_usage = 16000000") == in_memory);
        CHECK(scratch_bytes_taken() > before);
    };
    std::ranges::for_each(queries, [&](const char* query) { check(query, false); });
    std::ranges::for_each(ordered_queries, [&](const char* query) { check(query, true); });
}

TEST_CASE("more runs than one merge takes are still sorted stably") {
    FakeFileSystem disk;
    Engine engine("/db", disk);
    TestSession session(engine);
    session.run(rows_view);
    const std::string query = "SELECT id FROM r ORDER BY hot";
    CHECK(digest_of(session, query, true, "max_bytes_before_external_sort = 1, max_threads = 1") ==
          digest_of(session, query, true, "max_bytes_before_external_sort = 0"));
}

TEST_CASE("an IN holds only the distinct rows of a large subquery") {
    FakeFileSystem disk;
    Engine engine("/db", disk);
    TestSession session(engine);
    session.run("SET max_memory_usage = 8000000");
    CHECK(
        session.run("SELECT count() FROM numbers(2000) WHERE number IN (SELECT number % 999 FROM numbers(5000000))") ==
        "999");
}

TEST_CASE("partitions that are still too large are divided again") {
    FakeFileSystem disk;
    Engine engine("/db", disk);
    TestSession session(engine);
    session.run(
        "CREATE VIEW wide AS SELECT number AS id, repeat(toString(1000000 + number), 20) AS s FROM numbers(400000)");
    session.run("SET max_memory_usage = 8000000");
    CHECK(session.run("SELECT count(DISTINCT s) FROM wide") == "400000");
    CHECK(session.run("SELECT count() FROM wide AS x JOIN wide AS y ON x.s = y.s AND x.id <= y.id") == "400000");
}

}  // namespace howdah
