#include <numeric>

#include "exec/aggregates/combinators.h"
#include "exec/aggregates/row_lists.h"

namespace howdah {
namespace {

Vector run_over(const Aggregator& aggregator, const ListedRows& rows) {
    CountedVector<std::uint32_t> ids;
    CountedVector<std::uint32_t> run_ends;
    for (std::uint32_t group = 0; group < rows.groups(); ++group) {
        if (rows.bounds[group] < rows.bounds[group + 1]) {
            ids.push_back(group);
            run_ends.push_back(rows.bounds[group + 1]);
        }
    }
    const std::unique_ptr<States> states = aggregator.make_states();
    states->resize(rows.groups());
    if (!ids.empty()) {
        states->add(rows.columns, {.ids = ids, .run_ends = run_ends.data()});
    }
    ids.resize(rows.groups());
    std::iota(ids.begin(), ids.end(), 0);
    return states->results(ids);
}

}  // namespace

Aggregator skipping_repeats(const Aggregator& inner, const std::vector<Type>& parameters) {
    Aggregator outer = listing_rows({.parameters = parameters,
                                     .result = inner.result,
                                     .finish = [inner](const ListedRows& rows) { return run_over(inner, rows); },
                                     .needs_values = inner.reads_arguments,
                                     .drops_repeats = true});
    outer.shows_order = inner.shows_order;
    outer.without_repeats = std::make_shared<Aggregator>(inner);
    return outer;
}

}  // namespace howdah
