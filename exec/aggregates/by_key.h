// The combinators that run a function once for each key that a group has.
#pragma once
#include <cstdint>

#include "exec/aggregates/aggregator.h"

namespace howdah {

/// The first argument is a key, and the others are passed on. Gives an Array of (key, result), ordered by key.
Aggregator by_key(const Aggregator& inner, const Type& key);

/// -Map: takes a Map, and gives a Map with the result for each key.
Aggregator over_map_values(const Aggregator& inner, const Type& key);

/// -ForEach: takes arrays, and gives an array with the result for each position.
Aggregator over_positions(const Aggregator& inner);

/// [start, end) cut into steps, of which the last may be short.
struct Intervals {
    std::int64_t start = 0;
    std::int64_t end = 0;
    std::int64_t step = 1;

    UInt128 count() const { return end > start ? (Int128{end} - start - 1) / step + 1 : 0; }
};

/// -Resample: the last argument is an Int64. Gives an array with the result for each interval of it.
Aggregator over_intervals(const Aggregator& inner, Intervals intervals);

/// The keys (0) or the values (1) of flat arrays of pairs, as arrays.
Vector half_of_pairs(const Vector& pairs, std::size_t field);

}  // namespace howdah
