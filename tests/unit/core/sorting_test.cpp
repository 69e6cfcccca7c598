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

TEST_CASE("a window of a long order is the same on several threads") {
    constexpr std::size_t rows = 300'000;
    const std::vector<Type> types = sample_types();
    for (unsigned seed = 0; seed < 12; ++seed) {
        CAPTURE(seed);
        RandomValues random(seed);
        Chunk chunk{.rows = rows};
        std::vector<SortKey> keys(2);
        for (SortKey& key : keys) {
            const Type& type = seed % 3 == 0 ? Type(TypeId::string) : types[random.below(types.size())];
            const Vector values = random.vector_of_any_layout(type, 1 + random.below(seed % 2 == 0 ? 2000 : 5));
            CountedVector<std::uint32_t> picks(rows);
            std::ranges::generate(picks, [&] { return random.below(values.size()); });
            key = {chunk.columns.size(), random.below(2) == 0, random.below(2) == 0};
            chunk.columns.push_back(values.take(picks).flatten());
        }
        const std::size_t first = seed % 4 == 0 ? 0 : random.below(rows);
        const std::size_t end = first + random.below(rows);
        CountedVector<std::uint32_t> expected = sorted_order(chunk, keys, end);
        CountedVector<std::uint32_t> found = sorted_order(chunk, keys, {first, end}, 3);
        std::ranges::sort(std::span(expected).first(first));
        std::ranges::sort(std::span(found).first(first));
        REQUIRE(std::ranges::equal(found, expected));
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
