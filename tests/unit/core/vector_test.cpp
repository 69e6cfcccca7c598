#include "core/vector.h"

#include <doctest/doctest.h>

#include "core/bytes.h"
#include "core/hash.h"
#include "core/text.h"
#include "tests/unit/random_values.h"

namespace howdah {
namespace {

using Literals = std::vector<std::string>;

Literals literals_of(const Vector& vector) {
    Literals literals(vector.size());
    for (std::size_t row = 0; row < vector.size(); ++row) {
        literals[row] = to_literal(vector, row);
    }
    return literals;
}

std::vector<std::uint64_t> hashes_of(const Vector& vector) {
    std::vector<std::uint64_t> hashes(vector.size());
    hash_rows({&vector, 1}, hashes.data());
    return hashes;
}

TEST_CASE("moving rows keeps their values and hashes, in every layout") {
    RandomValues random(1);
    for (int round = 0; round < 8; ++round) {
        for (const Type& type : sample_types()) {
            CAPTURE(type.name());
            const Vector source = random.vector_of_any_layout(type, 20);
            const Vector other = random.vector_of_any_layout(type, random.below(4));
            const Literals expected = literals_of(source);

            CHECK(literals_of(source.flatten()) == expected);
            CHECK(hashes_of(source.compact()) == hashes_of(source));
            CHECK(literals_of(source.slice(3, 2)) == Literals{expected[3], expected[4]});
            CHECK(literals_of(source.repeat(7, 2).flatten()) == Literals{expected[7], expected[7]});
            CHECK(literals_of(source.take(CountedVector<std::uint32_t>{9, 0})) == Literals{expected[9], expected[0]});

            const Vector joined = concatenate(type, std::array{other, source.slice(0, 5), source.slice(5, 15)});
            CHECK(literals_of(joined.slice(0, other.size())) == literals_of(other));
            CHECK(literals_of(joined.slice(other.size(), 20)) == expected);
        }
    }
}

TEST_CASE("types and vectors come back from their binary form, and a shortened one is refused") {
    RandomValues random(2);
    for (const Type& type : sample_types()) {
        CAPTURE(type.name());
        const Vector source = random.vector_of_any_layout(type, 30);
        ByteWriter writer;
        writer.write_type(type);
        writer.write_vector(source);

        ByteReader reader(writer.bytes());
        CHECK(reader.read_type() == type);
        CHECK(literals_of(reader.read_vector(type)) == literals_of(source));
        CHECK(reader.at_end());

        ByteReader shortened(std::string_view(writer.bytes()).substr(0, writer.bytes().size() - 1));
        CHECK_THROWS_AS(shortened.read_vector(shortened.read_type()), Error);
    }
}

TEST_CASE("every value comes back from its text, in both styles") {
    RandomValues random(3);
    for (const TextOptions& options : {TextOptions{}, {TextStyle::postgres, &TimeZone::named("America/St_Johns")}}) {
        for (const Type& type : sample_types()) {
            CAPTURE(type.name());
            const Vector source = random.vector(type, 300);
            CHECK(literals_of(from_text(to_text(source, options), type, options)) == literals_of(source));
        }
    }
}

TEST_CASE("a long chain of owners is freed without recursion") {
    const auto first = std::make_shared<int>();
    Vector chain = Vector::allocate(TypeId::string, 0);
    chain.keep_alive(first);
    for (int link = 0; link < 500'000; ++link) {
        Vector next = Vector::allocate(TypeId::string, 0);
        next.keep_alive(chain);
        next.keep_alive(std::make_shared<int>());
        chain = std::move(next);
    }
    CHECK(first.use_count() == 2);
    chain = {};
    CHECK(first.use_count() == 1);
}

TEST_CASE("select_flagged finds exactly the flags that are set") {
    RandomValues random(4);
    for (std::size_t count = 0; count < 300; ++count) {
        CountedVector<std::uint8_t> flags(count);
        CountedVector<std::uint32_t> expected;
        for (std::uint32_t row = 0; row < count; ++row) {
            flags[row] = random.below(1 + count % 70) == 0 ? 1 + random.below(255) : 0;
            expected.insert(expected.end(), flags[row] != 0 ? 1 : 0, row);
        }
        CountedVector<std::uint32_t> rows(count);
        rows.resize(select_flagged(flags.data(), count, rows.data()));
        CHECK(rows == expected);
    }
}

}  // namespace
}  // namespace howdah
