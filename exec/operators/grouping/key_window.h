#pragma once
#include <cstddef>
#include <mutex>
#include <optional>

#include "exec/operators/grouping/grouping.h"

namespace howdah {

/// Saves work where any few groups will do. From the first chunk it picks a narrow range of one integer key in which
/// there are enough groups; keeping just the rows in that range keeps each of those groups whole. Thread-safe.
class KeyWindow {
public:
    /// Requires: `spec.limit` is set, and `spec` outlives this.
    explicit KeyWindow(const GroupingSpec& spec) : spec_(spec) {}

    /// The rows that are needed, which may be none.
    Chunk narrow(Chunk chunk);

private:
    void choose(const Chunk& chunk);

    const GroupingSpec& spec_;
    std::once_flag is_chosen_;
    std::size_t key_ = 0;
    std::optional<IntegerRange> window_;  // Without one, all rows are kept.
};

}  // namespace howdah
