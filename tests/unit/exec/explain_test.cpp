#include <doctest/doctest.h>
#include <re2/re2.h>

#include "tests/unit/exec/test_session.h"

namespace howdah {

TEST_CASE("EXPLAIN ANALYZE shows each operator's rows, time and memory, and what a scan skips") {
    FakeFileSystem disk;
    Engine engine("/db", disk);
    TestSession session(engine);
    session.run(
        "CREATE TABLE t ENGINE = MergeTree PARTITION BY intDiv(n, 100000) ORDER BY n "
        "AS SELECT number AS n FROM numbers(200000)");

    const std::string plan = session.run("EXPLAIN ANALYZE SELECT n FROM t WHERE n < 60000 AND n % 2 = 0 ORDER BY -n");

    INFO(plan);
    CHECK(RE2::PartialMatch(plan, R"(Sort by [^']* \[30000 rows, [0-9.]+ ms, [1-9]\d\d+ KiB\])"));
    CHECK(RE2::PartialMatch(plan, R"(Scan [^']* in 1 of 2 parts, 1 of 4 blocks\) \[30000 rows, [0-9.]+ ms)"));
}

}  // namespace howdah
