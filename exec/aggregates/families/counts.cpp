#include <algorithm>

#include "exec/aggregates/fold.h"
#include "exec/aggregates/registry.h"

namespace howdah {
namespace {

Type count_type() {
    return Type(TypeId::uint64).marked(TypeMark::count);
}

struct Count {
    using State = std::uint64_t;

    static void merge(State& count, State other) { count += other; }
    static std::uint64_t result(State count) { return count; }
};

class Counts final : public FixedStates<Count> {
public:
    Counts() : FixedStates(count_type(), {}) {}

    void add(std::span<const Vector> /*arguments*/, const Groups& groups) override {
        if (!groups.has_runs()) {
            add_each_row<std::uint64_t>(
                states_, groups.ids, [](std::uint64_t& count, std::size_t /*row*/) { ++count; }, Count::merge);
            return;
        }
        groups.for_each_run([counts = states_.data()](std::uint32_t group, std::size_t begin, std::size_t end) {
            counts[group] += end - begin;
        });
    }
};

Aggregator bind_count(UnboundCall& /*call*/) {
    Aggregator aggregator = aggregator_of<Counts>(count_type());
    aggregator.reads_arguments = false;
    return aggregator;
}

}  // namespace

void register_counts(AggregateRegistry& registry) {
    registry.push_back(
        {.description = {"count", "Counts the rows, or those in which the argument is not NULL.", "count()", "4"},
         .bind = bind_count,
         .min_arguments = 0,
         .is_count = true});
    registry.push_back({.description = {"uniqExact", "Counts the distinct values, or combinations of values.",
                                        "uniqExact(number % 3)", "3"},
                        .bind = bind_count,
                        .max_arguments = any_number,
                        .is_count = true,
                        .is_distinct = true});
}

}  // namespace howdah
