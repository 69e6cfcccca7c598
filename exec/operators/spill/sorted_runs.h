#pragma once
#include <cstddef>
#include <memory>
#include <vector>

#include "core/ordering.h"
#include "exec/operators/operator.h"
#include "exec/operators/spill/gauge.h"
#include "exec/operators/spill/run_merge.h"

namespace howdah {

/// What a sort holds for each row besides its values.
inline constexpr std::size_t sort_bytes_per_row = 20;

/// Sorts rows that do not fit in memory: each batch of them is sorted and written as a run. Equal rows keep their
/// order.
class SortedRuns {
public:
    SortedRuns(std::vector<SortKey> keys, const SpillGauge& gauge, const QueryContext& context);

    void add(std::vector<Chunk> chunks);
    /// Adds `first`, and then all the rest of `input`.
    void add_all(std::vector<Chunk> first, Collector& input);

    /// Each of these takes the runs away. See RunMerge for `group_keys`. Requires: there are rows.
    std::shared_ptr<const RunMerge> merge(std::size_t group_keys);
    OperatorPointer read();

private:
    /// Appends to the last run.
    void write(const Chunk& rows, Selection order);
    /// Makes one run out of every few.
    void shorten();

    std::vector<SortKey> keys_;
    SpillGauge gauge_;
    const QueryContext& context_;
    Runs runs_;
};

}  // namespace howdah
