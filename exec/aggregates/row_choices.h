// The combinators that keep a group's rows, since which of them count is known only at the end.
#pragma once
#include <vector>

#include "exec/aggregates/held_values.h"

namespace howdah {

/// -Distinct: leaves out the rows whose arguments, of these types, the group has seen before.
Aggregator skipping_repeats(const Aggregator& inner, const std::vector<Type>& parameters);

/// -ArgMin and -ArgMax: the last argument is not passed on, and only the rows in which it is most extreme count.
Aggregator over_extreme_rows(const Aggregator& inner, const std::vector<Type>& parameters, Extreme extreme);

}  // namespace howdah
