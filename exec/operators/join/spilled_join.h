// Joins whose held side does not fit in memory. Its chunks have the side's columns first, and then its keys.
#pragma once
#include <vector>

#include "exec/operators/drain.h"
#include "exec/operators/join/join.h"
#include "exec/operators/spill/gauge.h"

namespace howdah {

/// About what a JoinTable takes for each row besides its values.
inline constexpr std::size_t join_bytes_per_row = 48;

/// Divides both sides by their keys, and joins each pair of partitions. `first` are the chunks that `held` has given.
/// Requires: there are keys, and `spec` outlives the result.
OperatorPointer join_by_partitions(const JoinSpec& spec, std::vector<Chunk> first, Collector& held,
                                   const SpillGauge& gauge, const QueryContext& context);

/// The same, in the order of the probe side: it adds `spec.order_column` to that side, and sorts by it afterwards.
OperatorPointer join_in_order(JoinSpec& spec, std::vector<Chunk> first, Collector& held, const SpillGauge& gauge,
                              const QueryContext& context);

/// `first` and all the rest of `held`, in paged memory: for rows that their keys do not divide.
std::vector<Chunk> page_out(std::vector<Chunk> first, Collector& held);

}  // namespace howdah
