#pragma once
#include <vector>

#include "core/ordering.h"
#include "exec/aggregates/aggregate.h"

namespace howdah {

/// `function(arguments ORDER BY keys)`, for rows that come in any order. It takes one argument of the type `row`: a
/// tuple of `function`'s arguments and then the keys, whose positions `order` gives. Each group keeps its rows until
/// the end.
AggregatePointer in_own_order(const BoundAggregate& function, const Type& row, std::vector<SortKey> order);

}  // namespace howdah
