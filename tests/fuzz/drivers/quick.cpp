// Runs a target as an ordinary test, in any build: on its seeds, and on the same mutations of them every time.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <random>

#include "tests/fuzz/target.h"

namespace howdah::fuzz {
namespace {

constexpr std::size_t mutations = 3000;

std::string mutated(const std::vector<std::string>& seeds, std::mt19937& random) {
    std::string input = seeds[random() % seeds.size()];
    const std::string& other = seeds[random() % seeds.size()];
    for (std::size_t edits = 1 + random() % 3; edits > 0 && !input.empty(); --edits) {
        const std::size_t place = random() % input.size();
        const std::size_t length = 1 + random() % 8;
        switch (random() % 6) {
            case 0: input.erase(place, length); break;
            case 1: input.insert(place, other, random() % (other.size() + 1), length); break;
            case 2: input.replace(place, length, length, '\xff'); break;
            case 3: input[place] = static_cast<char>(random()); break;
            default: input[place] = static_cast<char>(input[place] ^ 1 << random() % 8);
        }
    }
    return input;
}

bool accepts(const std::string& input) {
    INFO(fmt::format("The input is {:?}", input));
    return is_accepted([&] { try_input(input); });
}

TEST_CASE("any input is accepted, or refused with an error that is no internal one") {
    set_up();
    const std::vector<std::string> seeds = make_seeds();
    // Seeds that were mostly refused would leave the depths untried.
    REQUIRE(std::ranges::count_if(seeds, accepts) > std::ssize(seeds) / 2);
    std::mt19937 random(1);
    for (std::size_t round = 0; round < mutations; ++round) {
        accepts(mutated(seeds, random));
    }
}

}  // namespace
}  // namespace howdah::fuzz
