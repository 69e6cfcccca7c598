#pragma once
#include <cstddef>
#include <functional>
#include <vector>

#include "exec/aggregates/row_lists.h"

namespace howdah {

/// How an aggregator that counts each distinct row gets from the counts to its results.
struct FrequencyOptions {
    std::vector<Type> keys;
    Type result;
    /// Gets each group's distinct rows in order of first appearance, and two more UInt64 columns: the most that each
    /// count can be, and by how much it may be less.
    std::function<Vector(const ListedRows& rows)> finish;
    /// If true, a last UInt64 argument says how often each row counts.
    bool is_weighted = false;
    /// If not 0, a group that reaches twice this many distinct rows keeps at most this many of the most frequent,
    /// and at least `least_kept`.
    std::size_t capacity = 0;
    std::size_t least_kept = 0;
};

Aggregator counting_rows(const FrequencyOptions& options);

}  // namespace howdah
