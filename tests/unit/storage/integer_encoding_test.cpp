#include <doctest/doctest.h>

#include <algorithm>
#include <random>
#include <set>

#include "storage/encoding/encoded_integers.h"
#include "storage/encoding/integer_encoder.h"

namespace howdah {
namespace {

enum class Shape { noise, ascending, runs, few_values, runs_of_few_values, ascending_runs };

template <typename T>
std::vector<T> make_values(Shape shape, std::size_t count, unsigned width, std::mt19937_64& random) {
    const std::uint64_t base = random();
    const auto noise = [&] { return static_cast<T>(base + (width == 0 ? 0 : random() >> (64 - width))); };
    std::vector<T> few(2 + random() % 6);
    std::ranges::generate(few, noise);
    const bool has_runs = shape == Shape::runs || shape == Shape::runs_of_few_values || shape == Shape::ascending_runs;
    const std::size_t run = has_runs ? 4 + random() % 200 : 1;
    const std::size_t step = 1 + random() % 4;

    std::vector<T> values = {noise()};
    while (values.size() < count) {
        if (random() % run != 0) {
            values.push_back(values.back());
        } else if (shape == Shape::ascending || shape == Shape::ascending_runs) {
            values.push_back(values.back() + 3 + random() % step);
        } else {
            values.push_back(shape == Shape::noise || shape == Shape::runs ? noise() : few[random() % few.size()]);
        }
    }
    return values;
}

template <typename T>
void check_reads(const std::vector<T>& values, const EncodedIntegers<T>& encoded, ValueBounds<T> bounds,
                 std::mt19937_64& random) {
    const std::size_t begin = random() % 3 == 0 ? 0 : random() % values.size();
    const std::size_t count = random() % 3 == 0 ? values.size() - begin : 1 + random() % (values.size() - begin);
    const std::span expected = std::span(values).subspan(begin, count);

    CountedVector<T> decoded(count);
    encoded.decode(begin, count, decoded.data());
    REQUIRE(std::ranges::equal(decoded, expected));
    if (encoded.is_constant(begin, count)) {
        REQUIRE(std::ranges::count(expected, expected.front()) == count);
    }

    std::vector<std::uint32_t> offsets;
    for (std::size_t gap = std::size_t{2} << random() % 9, i = 0; i < count; i += random() % gap) {
        offsets.push_back(i);
    }
    CountedVector<T> gathered(offsets.size());
    encoded.gather(begin, offsets, gathered.data());
    REQUIRE(std::ranges::equal(gathered, offsets, {}, {}, [&](std::uint32_t offset) { return expected[offset]; }));

    const auto pick = [&]() -> T {
        const T above_least = values[random() % values.size()] - bounds.min;
        return above_least - (above_least > 0 ? random() % 2 : 0);
    };
    const auto [low, high] = std::minmax({pick(), pick()});
    const EncodedTest<T> test{static_cast<T>(bounds.min + low), static_cast<T>(high - low), random() % 2 == 0};
    CountedVector<std::uint8_t> keep(count);
    std::vector<std::uint8_t> kept(count);
    for (std::size_t i = 0; i < count; ++i) {
        keep[i] = i % 7 != 0;
        kept[i] = i % 7 != 0 && test.passes(expected[i]);
    }
    encoded.filter(begin, count, test, keep.data());
    REQUIRE(std::ranges::equal(keep, kept));
}

}  // namespace

TEST_CASE_TEMPLATE("every integer encoding gives back its values, whole, gathered or filtered", T, std::uint8_t,
                   std::uint16_t, std::uint32_t, std::uint64_t) {
    std::mt19937_64 random(sizeof(T));
    std::set<IntegerEncoding> seen;
    for (unsigned width = 0; width <= 8 * sizeof(T); ++width) {
        for (int shape = 0; shape <= static_cast<int>(Shape::ascending_runs); ++shape) {
            for (const std::size_t count : {1 + random() % 70, 1 + random() % 5000, max_encoded_integers}) {
                CAPTURE(width);
                CAPTURE(shape);
                CAPTURE(count);
                const std::vector<T> values = make_values<T>(static_cast<Shape>(shape), count, width, random);
                CountedVector<char> bytes;
                const ValueBounds<T> bounds = encode_integers<T>(values, random() % 2 == 0, bytes);
                const EncodedIntegers<T> encoded(bytes.data());
                seen.insert(encoded.encoding());
                for (int trial = 0; trial < 4; ++trial) {
                    check_reads(values, encoded, bounds, random);
                }
            }
        }
    }
    CHECK(seen.size() == (sizeof(T) == 1 ? 4 : 5));  // Bytes are never worth a delta.
}

TEST_CASE("regular integers take next to no space") {
    const auto encoded_bytes = [](auto value_at) {
        std::vector<std::uint64_t> values(max_encoded_integers);
        for (std::size_t i = 0; i < values.size(); ++i) {
            values[i] = value_at(i);
        }
        CountedVector<char> bytes;
        encode_integers<std::uint64_t>(values, true, bytes);
        return bytes.size();
    };
    CHECK(encoded_bytes([](std::size_t) { return 7; }) == sizeof(IntegerHeader));
    CHECK(encoded_bytes([](std::size_t i) { return 1000 * i; }) < max_encoded_integers / 8);
    CHECK(encoded_bytes([](std::size_t i) { return static_cast<std::int64_t>(i % 4) - 2; }) < max_encoded_integers / 3);
    CHECK(encoded_bytes([](std::size_t i) { return i % 1000 == 0; }) < max_encoded_integers / 128);
    CHECK(encoded_bytes([](std::size_t i) { return i % 4 << 40; }) < max_encoded_integers / 3);
}

}  // namespace howdah
