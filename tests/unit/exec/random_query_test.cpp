// HOWDAH_SEED picks other queries. HOWDAH_SCRIPT names a file to write them to, with their tables, for another system.
#include "tests/unit/exec/random_query.h"

#include <doctest/doctest.h>

#include <cstdlib>
#include <fstream>

#include "tests/unit/exec/test_session.h"

namespace howdah {
namespace {

constexpr const char* spill_early =
    ", max_bytes_before_external_group_by = 1, max_bytes_before_external_sort = 1, max_bytes_before_external_join = 1";

std::string variable(const char* name, const char* otherwise) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : otherwise;
}

}  // namespace

TEST_CASE("a random query gives one answer, whatever the optimiser, the encodings and spilling do") {
    std::ofstream script(variable("HOWDAH_SCRIPT", "/dev/null"));
    FakeFileSystem stored_disk;
    FakeFileSystem plain_disk;
    Engine stored_engine("/db", stored_disk);
    Engine plain_engine("/db", plain_disk);
    TestSession stored(stored_engine);
    TestSession plain(plain_engine);
    for (const std::string& statement : random_query_tables(true)) {
        script << statement << ";\n";
        stored.run(statement);
    }
    for (const std::string& statement : random_query_tables(false)) {
        plain.run(statement);
    }

    RandomQuery queries(std::stoull(variable("HOWDAH_SEED", "1")));
    std::size_t with_rows = 0;
    constexpr std::size_t count = 400;
    for (std::size_t i = 0; i < count; ++i) {
        const std::string query = queries.next();
        script << query << ";\n";
        INFO(query);
        const std::string simplest = plain.run(query + ", query_plan_enable_optimizations = 0");
        CHECK_MESSAGE((plain.run(query) == simplest), "The optimiser changes the answer.");
        CHECK_MESSAGE((stored.run(query) == simplest), "The encodings or indexes change the answer.");
        CHECK_MESSAGE((stored.run(query + spill_early) == simplest), "Spilling changes the answer.");
        with_rows += simplest.empty() ? 0 : 1;
    }
    CHECK(with_rows > count / 2);
}

}  // namespace howdah
