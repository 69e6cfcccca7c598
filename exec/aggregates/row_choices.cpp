#include "exec/aggregates/row_choices.h"

#include "core/ordering.h"
#include "exec/aggregates/row_lists.h"

namespace howdah {
namespace {

CountedVector<std::uint32_t> extreme_rows(const Chunk& rows, Extreme extreme) {
    const Vector& keys = rows.columns.back();
    const SortKey order{.column = rows.columns.size() - 1, .descending = extreme == Extreme::greatest};
    const std::uint32_t best = sorted_order(rows, {&order, 1}, 1)[0];
    CountedVector<std::uint32_t> ties;
    for (std::uint32_t row = best; row < rows.rows; ++row) {
        if (compare_rows(keys, row, keys, best) == 0) {
            ties.push_back(row);
        }
    }
    return ties;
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

Aggregator over_extreme_rows(const Aggregator& inner, const std::vector<Type>& parameters, Extreme extreme) {
    const auto finish = [inner](ListedRows rows) {
        rows.columns.pop_back();
        return run_over(inner, rows);
    };
    Aggregator outer = listing_rows({.parameters = parameters,
                                     .result = inner.result,
                                     .finish = finish,
                                     .max_rows = 1,
                                     .choose = [extreme](const Chunk& rows) { return extreme_rows(rows, extreme); }});
    outer.shows_order = inner.shows_order;
    return outer;
}

}  // namespace howdah
