// An aggregate function cut in two: one half runs on the shards, and the other merges what they give.
#pragma once
#include "exec/aggregates/aggregate.h"

namespace howdah::cluster {

/// Takes what `whole` takes, and gives its state as a String.
AggregatePointer giving_states(const AggregatePointer& whole);
/// Takes those Strings, and gives what `whole` gives.
AggregatePointer taking_states(const AggregatePointer& whole);
/// `function`, with its results called `result`, which has the same representation.
AggregatePointer with_result_type(const AggregatePointer& function, const Type& result);

/// The `whole` of what `giving_states` has made, and null for any other function.
AggregatePointer whole_of(const BoundAggregate& function);

}  // namespace howdah::cluster
