#pragma once
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "exec/operators/drain.h"

namespace howdah {
struct Settings;

/// The server's memory limit, or the statement's if that is lower.
std::size_t statement_memory_limit(const Settings& settings);

/// Tells an operator when to spill. Thread-safe.
///
/// An operator may hold as much as it leaves room for twice over, with a quarter of the limit to spare. Alone, that is
/// about a fifth of the limit; beside others, less. So it can always finish or write out what it holds.
class SpillGauge {
public:
    /// If `setting` is not 0, the operator also spills once it holds that many bytes.
    SpillGauge(const Settings& settings, std::string_view setting);

    bool is_full(std::size_t held_bytes) const;
    /// Chunks weigh as their first `columns` do, and `bytes_per_row` more.
    Capacity capacity(std::size_t bytes_per_row, std::size_t columns = SIZE_MAX) const;

    std::size_t limit() const { return limit_; }
    /// What may still be taken now.
    std::size_t room() const;

    /// How often the rows have been partitioned.
    unsigned depth() const { return depth_; }
    /// Rows that are still together after a few rounds share their key.
    bool may_partition() const { return depth_ < max_depth; }
    /// For the work on one partition.
    SpillGauge deeper() const;
    /// For a partition that more rounds would not divide.
    SpillGauge deepest() const;

private:
    static constexpr unsigned max_depth = 5;

    std::size_t limit_;
    std::size_t most_bytes_ = SIZE_MAX;
    unsigned depth_ = 0;
};

}  // namespace howdah
