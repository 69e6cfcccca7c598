// Each fast way of computing something, against the plain way, on seeded random input.
#include <doctest/doctest.h>
#include <re2/re2.h>

#include <random>

#include "exec/functions/divider.h"
#include "exec/functions/search/regex.h"
#include "exec/functions/search/substring_search.h"

namespace howdah {
namespace {

std::string random_text(std::mt19937_64& random, std::span<const char* const> pieces, std::size_t most) {
    std::string text;
    for (std::size_t count = random() % (most + 1); count > 0; --count) {
        text += pieces[random() % pieces.size()];
    }
    return text;
}

}  // namespace

TEST_CASE_TEMPLATE("a Divider divides as the processor does", T, std::uint32_t, std::uint64_t) {
    std::mt19937_64 random(1);
    const auto any_magnitude = [&] { return static_cast<T>(static_cast<T>(random()) >> random() % (8 * sizeof(T))); };
    for (int round = 0; round < 20'000; ++round) {
        const T divisor = std::max<T>(any_magnitude(), 1);
        for (const T dividend :
             {any_magnitude(), divisor, static_cast<T>(divisor - 1), std::numeric_limits<T>::max()}) {
            REQUIRE(Divider<T>(divisor).divide(dividend) == dividend / divisor);
        }
    }
}

TEST_CASE("a search across neighbouring strings finds what a search of each one does") {
    std::mt19937_64 random(2);
    constexpr std::array letters = {"a", "b"};
    for (int round = 0; round < 500; ++round) {
        const std::string bytes = random_text(random, letters, 2000) + std::string(100 + padding_bytes, 'a');
        const std::size_t usable = bytes.size() - 100 - padding_bytes;
        const std::string needle = "a" + random_text(random, letters, 6);
        std::vector<std::string_view> texts;
        for (std::size_t next = 0; texts.size() < 100; next += texts.back().size()) {
            next += random() % 4 == 0 ? random() % 80 : 0;
            next = next > usable || random() % 20 == 0 ? random() % (usable + 1) : next;
            texts.push_back(std::string_view(bytes).substr(next, random() % 2 == 0 ? random() % 4 : random() % 100));
        }
        std::vector<std::size_t> offsets(texts.size(), std::string_view::npos);
        for (const Occurrence& found : find_occurrences(texts, needle)) {
            offsets[found.row] = found.offset;
        }
        for (std::size_t row = 0; row < texts.size(); ++row) {
            REQUIRE(offsets[row] == texts[row].find(needle));
        }
    }
}

TEST_CASE("a Regex finds the groups that re2 finds, whichever engine runs it") {
    std::mt19937_64 random(3);
    constexpr std::array syntax = {"a",   "b",    "é",     ".",   "*",   "+",     "?",    "|",    "(",
                                   ")",   "(a|)", "(?:b)", "^",   "$",   ".*",    ".*$",  "[^a]", "[]a]",
                                   "\\w", "\\s",  "\\.",   "\\b", "{2}", "{1,2}", "{,2}", "(b*)"};
    constexpr std::array letters = {"a", "a", "b", "b", "é", ".", "\n", "\v", "]", "\xFF"};
    RE2::Options options(RE2::Quiet);
    options.set_dot_nl(true);
    for (int round = 0; round < 5000; ++round) {
        const std::string pattern = random_text(random, syntax, 6);
        const RE2 reference(pattern, options);
        if (!reference.ok()) {
            continue;
        }
        const Regex regex(pattern);
        const std::size_t wanted = regex.group_count() + 1;
        for (int sample = 0; sample < 10; ++sample) {
            const std::string text = random_text(random, letters, 6);
            INFO(pattern, " in ", text);
            std::array<re2::StringPiece, 10> expected;
            Regex::Groups groups;
            const bool is_found = reference.Match(text, 0, text.size(), RE2::UNANCHORED, expected.data(), wanted);
            REQUIRE(regex.find(text, 0, groups, wanted) == is_found);
            for (std::size_t i = 0; is_found && i < wanted; ++i) {
                REQUIRE(std::string(groups[i]) == expected[i].as_string());
            }
        }
    }
}

}  // namespace howdah
