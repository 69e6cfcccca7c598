// Aggregate functions applied to single rows.
#include "exec/functions/aggregate_states.h"

#include <numeric>

#include "exec/aggregates/aggregate.h"
#include "exec/aggregates/aggregator.h"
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

/// The states of `columns`, merged row by row.
Vector merged(const Aggregator& merger, std::span<const Vector> columns, std::size_t rows) {
    CountedVector<std::uint32_t> groups(rows);
    std::iota(groups.begin(), groups.end(), 0);
    const std::unique_ptr<States> states = merger.make_states();
    states->resize(rows);
    for (const Vector& column : columns) {
        states->add({&column, 1}, {.ids = groups});
    }
    return states->results(groups);
}

}  // namespace

BoundFunction bind_state_sum(const CallSite& call) {
    call.require(call.type(0).id() == TypeId::aggregate_function && call.type(1).id() == TypeId::aggregate_function &&
                 states_are_compatible(call.type(1), call.type(0)));
    const AggregatePointer merger = bind_merge_of(call.type(0), true);
    return {.result = merger->result,
            .kernel = [merger](std::span<const Vector> states,
                               std::size_t rows) { return merged(*merger->aggregator, states, rows); },
            .may_throw = true};
}

BoundFunction bind_state_multiple(const CallSite& call) {
    const std::size_t state = call.type(0).id() == TypeId::aggregate_function ? 0 : 1;
    call.require(call.type(1 - state).is_integer() && !call.type(1 - state).is_signed());
    const AggregatePointer merger = bind_merge_of(call.type(state), true);
    const auto kernel = [merger, state](std::span<const Vector> arguments, std::size_t rows) {
        if (!arguments[1 - state].is_constant()) {
            throw Error(SqlState::feature_not_supported, "a state can be multiplied only by a constant");
        }
        Vector product = merged(*merger->aggregator, {}, rows);
        Vector power = arguments[state];
        for (Int128 times = arguments[1 - state].value_at(0).as_integer(); times > 0; times /= 2) {
            product = times % 2 == 1 ? merged(*merger->aggregator, std::array{product, power}, rows) : product;
            power = times > 1 ? merged(*merger->aggregator, std::array{power, power}, rows) : power;
        }
        return product;
    };
    return {.result = merger->result, .kernel = kernel, .may_throw = true};
}

void register_aggregate_state_functions(FunctionRegistry& registry) {
    register_bitmap_functions(registry);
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
