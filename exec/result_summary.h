#pragma once
#include <optional>

#include "core/chunk.h"

namespace howdah {

/// The rows that ClickHouse puts after a result. They are known once its own rows have ended.
struct ResultSummary {
    /// Set it before the first row is taken. Otherwise these rows come as the result's last ones.
    bool is_held_back = false;
    /// The one row of WITH TOTALS.
    std::optional<Chunk> totals;
    /// With the setting `extremes`: each column's least value, and then its greatest.
    std::optional<Chunk> extremes;
};

}  // namespace howdah
