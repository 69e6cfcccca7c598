// Aggregates that give PostgreSQL's numeric, with its digits.
#pragma once
#include "exec/aggregates/registry.h"

namespace howdah {

Aggregator summing_numerics();

/// The mean of what `sum` adds up, which gives an integer, a Decimal or a numeric.
Aggregator averaging_exactly(const Aggregator& sum);

/// The variance of numerics, or their standard deviation. NULL for too few rows.
Aggregator exact_spread(bool is_of_sample, bool takes_root);

}  // namespace howdah
