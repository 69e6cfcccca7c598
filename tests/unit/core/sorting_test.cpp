#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>

#include "core/ordering.h"
#include "tests/unit/random_values.h"

namespace howdah {
namespace {

CountedVector<std::uint32_t> order_by_comparing(const Chunk& chunk, std::span<const SortKey> keys, std::size_t limit) {
    CountedVector<std::uint32_t> rows(chunk.rows);
    std::iota(rows.begin(), rows.end(), 0);
    std::ranges::stable_sort(
        rows, [&](std::size_t left, std::size_t right) { return compare_rows(chunk, left, chunk, right, keys) < 0; });
    rows.resize(std::min(limit, rows.size()));
    return rows;
}

TEST_CASE("sorted_order agrees with a stable sort by compare_rows") {
    const std::vector<Type> types = sample_types();
    for (unsigned seed = 0; seed < 1000; ++seed) {
        CAPTURE(seed);
        RandomValues random(seed);
        Chunk chunk{.rows = random.below(seed % 10 == 0 ? 3000 : 200)};
        std::vector<SortKey> keys(1 + random.below(5));
        for (SortKey& key : keys) {
            key = {chunk.columns.size(), random.below(2) == 0, random.below(2) == 0};
            chunk.columns.push_back(random.vector_of_any_layout(types[random.below(types.size())], chunk.rows));
        }
        for (const std::size_t limit : {chunk.rows + 1, random.below(5), random.below(chunk.rows + 1)}) {
            REQUIRE(sorted_order(chunk, keys, limit) == order_by_comparing(chunk, keys, limit));
        }
    }
}

TEST_CASE("strings that differ only in trailing zero bytes sort by length") {
    std::vector<Value> values(30);
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = Value::string(std::string(values.size() - 1 - i, '\0'));
    }
    const Chunk chunk{{Vector::from_values(TypeId::string, values)}, values.size()};
    CHECK(std::ranges::is_sorted(sorted_order(chunk, std::array{SortKey{}}), std::greater()));
}

}  // namespace
}  // namespace howdah
