// Aggregate functions applied to single rows.
#include <numeric>

#include "exec/aggregates/aggregate.h"
#include "exec/aggregates/aggregator.h"
#include "exec/functions/call_site.h"
#include "exec/functions/families.h"

namespace howdah {
namespace {

/// Makes each row a group of its own. The aggregate's arguments are those from `first_argument` on.
BoundFunction row_by_row(const AggregatePointer& aggregate, std::size_t first_argument) {
    return {.result = aggregate->result,
            .kernel =
                [aggregate, first_argument](std::span<const Vector> arguments, std::size_t rows) {
                    CountedVector<std::uint32_t> groups(rows);
                    std::iota(groups.begin(), groups.end(), 0);
                    const std::unique_ptr<States> states = aggregate->aggregator->make_states();
                    states->resize(rows);
                    states->add(arguments.subspan(first_argument), {.ids = groups});
                    return states->results(groups);
                },
            .may_throw = true};
}

BoundFunction bind_finalize(const CallSite& call) {
    call.require(call.size() == 1 && call.type(0).id() == TypeId::aggregate_function);
    return row_by_row(bind_merge_of(call.type(0), false), 0);
}

BoundFunction bind_initialize(const CallSite& call) {
    const std::string name = call.constant_string(0);
    const std::vector<Type> types = call.types();
    const AggregatePointer aggregate = bind_aggregate(name, std::span(types).subspan(1), {}, false, {});
    BoundFunction function = row_by_row(aggregate, 1);
    function.parameters = aggregate->parameters;
    function.parameters.insert(function.parameters.begin(), types[0]);
    return function;
}

}  // namespace

void register_aggregate_state_functions(FunctionRegistry& registry) {
    registry.add({.name = "finalizeAggregation",
                  .takes = "state",
                  .summary = "The result of an aggregate function's state.",
                  .example = {"finalizeAggregation(initializeAggregation('avgState', 3))", "3"},
                  .bind = bind_finalize});
    registry.add({.name = "initializeAggregation",
                  .takes = "name, argument, ...",
                  .summary = "An aggregate function, usually with -State, of just this row.",
                  .example = {"initializeAggregation('sumIf', 3, 1)", "3"},
                  .bind = bind_initialize,
                  .handles_nulls = true});
}

}  // namespace howdah
