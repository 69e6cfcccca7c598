// What a window function is to the window operator.
#pragma once
#include <cstdint>
#include <functional>
#include <span>

#include "core/parallel.h"
#include "core/vector.h"

namespace howdah {
struct Aggregator;

/// Rows [begin, end). Always `begin <= end`.
struct RowInterval {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    std::uint32_t size() const { return end - begin; }
    bool operator==(const RowInterval&) const = default;
};

/// All rows, sorted by partition and order. There is at least one.
struct WindowRows {
    std::span<const Vector> arguments;
    /// For each row: its partition, the rows that the order does not tell from it, and its frame.
    std::span<const RowInterval> partitions;
    std::span<const RowInterval> peers;
    std::span<const RowInterval> frames;  // Empty if the function does not use them.
    const Cancellation* cancellation = nullptr;

    std::uint32_t size() const { return partitions.size(); }
};

struct WindowFunction {
    /// A result for each row.
    std::function<Vector(const WindowRows& rows)> compute;
    bool uses_frames = false;
};

/// The aggregate of each row's frame. A frame's rows reach its state in order.
Vector aggregate_frames(const Aggregator& aggregator, const WindowRows& rows);

}  // namespace howdah
