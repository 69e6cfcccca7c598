#pragma once
#include <span>

#include "core/ordering.h"
#include "exec/aggregates/window.h"
#include "exec/aggregates/window_function.h"

namespace howdah {

/// Rows that are sorted by partition and order, with each row's partition and peers.
struct SortedWindow {
    /// Requires: `sorted` has rows. The first `partition_keys` of `keys` are the partition's.
    SortedWindow(Chunk sorted, std::span<const SortKey> keys, std::size_t partition_keys);

    Chunk rows;
    std::span<const SortKey> order;
    CountedVector<RowInterval> partitions;
    CountedVector<RowInterval> peers;
};

/// Throws if `frame` makes no sense, or not with this many order keys.
void check_frame(const WindowFrame& frame, std::size_t order_keys);

/// Each row's frame. Requires: it has been checked.
CountedVector<RowInterval> find_frames(const SortedWindow& window, const WindowFrame& frame, const Settings& settings);

}  // namespace howdah
