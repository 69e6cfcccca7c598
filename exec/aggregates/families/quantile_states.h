// The ways to keep a distribution. Each aggregator here gives an Array with a quantile for each of `levels`.
// All leave out NaN, and give NaN, or else the type's default, for a group without values.
#pragma once
#include <cstdint>
#include <vector>

#include "exec/aggregates/aggregator.h"

namespace howdah {

struct QuantileRule {
    Type value;
    std::vector<double> levels;
    /// Where a level lies among `count` sorted values, from 0. A fraction interpolates between two.
    double (*position)(double level, double count) = nullptr;
};

enum class Sampling : std::uint8_t {
    none,
    /// Past `max_sampled_values`, every value has the same chance to be kept.
    random,
    /// The same, where a second argument, a UInt64, stands in for chance.
    determined,
};
inline constexpr std::size_t max_sampled_values = 1 << 14;

/// Keeps the values. Requires: they are numbers of at most 8 bytes.
Aggregator quantiles_of_values(const QuantileRule& rule, Sampling sampling);

/// Keeps a count for each distinct value. If `is_weighted`, a second argument, a UInt64, is what a row counts for.
/// Without `rule.position`, each value lies at the middle of its weight, and levels between are interpolated.
Aggregator quantiles_of_counts(const QuantileRule& rule, bool is_weighted);

/// Keeps a t-digest of Float64s. Weights are as above.
Aggregator quantiles_of_digest(const std::vector<double>& levels, bool is_weighted);

}  // namespace howdah
