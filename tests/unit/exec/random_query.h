#pragma once
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace howdah {

/// Statements that make and fill the tables which random queries read. Their columns suit each encoding in turn.
/// With `stored` they are MergeTrees of several parts, and else Memory tables, which hold plain vectors.
std::vector<std::string> random_query_tables(bool stored);

/// Makes SELECTs that have exactly one right answer, in order too, and that ClickHouse also accepts.
class RandomQuery {
public:
    explicit RandomQuery(std::uint64_t seed) : random_(seed) {}

    std::string next();

private:
    /// Replaces each `<rule>` with one of the rule's forms, and each `@` with one of `tables`, which are letters.
    std::string expand(std::string_view form, std::string_view tables, unsigned depth);
    std::size_t below(std::size_t limit) { return random_() % limit; }

    std::mt19937_64 random_;
};

}  // namespace howdah
