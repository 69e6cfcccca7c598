// What every aggregate function has in common, each as one aggregator around another.
#pragma once
#include <vector>

#include "exec/aggregates/aggregator.h"

namespace howdah {

/// -OrNull: a group that has seen no row gives NULL.
Aggregator null_if_no_rows(const Aggregator& inner);

/// Leaves out the rows in which an argument is NULL. With `has_condition`, which is -If, the last argument is not
/// passed on, and the rows in which it is zero are left out too.
Aggregator skipping_rows(const Aggregator& inner, bool has_condition);

/// -Distinct: leaves out the rows whose arguments, of these types, the group has seen before.
Aggregator skipping_repeats(const Aggregator& inner, const std::vector<Type>& parameters);

}  // namespace howdah
