// The functions written with WITHIN GROUP (ORDER BY x). A last constant of 1 says that the order is descending.
#include <algorithm>
#include <cmath>
#include <optional>

#include "core/interval.h"
#include "core/ordering.h"
#include "core/vector_builder.h"
#include "exec/aggregates/registry.h"
#include "exec/aggregates/row_lists.h"
#include "exec/functions/numbers/arithmetic.h"

namespace howdah {
namespace {

/// Appends one result for a group's `rows` of `values`, which are sorted and not empty.
using Pick = std::function<void(const Vector& values, Selection rows, VectorBuilder& results)>;
using PickAtLevel = void (*)(const Vector& values, Selection rows, double level, VectorBuilder& results);

Aggregator picking_from_sorted(const UnboundCall& call, std::size_t own_constants, const Type& result,
                               const Pick& pick) {
    const bool descending = call.constants.size() > own_constants && call.number_constant(own_constants) != 0;
    const auto finish = [=](const ListedRows& listed) {
        const CountedVector<std::uint32_t> order = listed.sorted(descending);
        VectorBuilder results(result);
        for (std::size_t group = 0; group < listed.groups(); ++group) {
            const Selection rows(order.data() + listed.bounds[group], order.data() + listed.bounds[group + 1]);
            rows.empty() ? results.append_default() : pick(listed.columns[0], rows, results);
        }
        return results.finish();
    };
    return listing_rows({.parameters = call.arguments, .result = result, .finish = finish});
}

double between(double below, double above, double fraction) {
    return below + (above - below) * fraction;
}

Int128 between(Int128 below, Int128 above, double fraction) {
    return interval_between(Interval::unpack(below), Interval::unpack(above), fraction).pack();
}

/// `T` is double, or Int128 for a packed interval.
template <typename T>
void pick_continuous(const Vector& values, Selection rows, double level, VectorBuilder& results) {
    const double position = level * static_cast<double>(rows.size() - 1);
    const T below = values.values<T>()[rows[static_cast<std::size_t>(position)]];
    const T above = values.values<T>()[rows[static_cast<std::size_t>(std::ceil(position))]];
    results.append_number(below == above ? below : between(below, above, position - std::floor(position)));
}

void pick_discrete(const Vector& values, Selection rows, double level, VectorBuilder& results) {
    const auto rank = static_cast<std::size_t>(std::ceil(level * static_cast<double>(rows.size())));
    results.append_row(values, rows[std::max<std::size_t>(rank, 1) - 1]);
}

void pick_most_frequent(const Vector& values, Selection rows, VectorBuilder& results) {
    Selection longest;
    for (auto run = rows.begin(); run != rows.end();) {
        const auto end = std::find_if(run, rows.end(),
                                      [&](std::uint32_t row) { return compare_rows(values, row, values, *run) != 0; });
        longest = end - run > std::ssize(longest) ? Selection(run, end) : longest;
        run = end;
    }
    results.append_row(values, longest[0]);
}

/// The first constant is one level, or an array of them.
Aggregator bind_percentile(const UnboundCall& call, PickAtLevel pick) {
    if (call.constants.empty()) {
        throw Error(SqlState::undefined_function, "aggregate function {} needs a fraction", call.name)
            .with_hint("Write {}(0.5) WITHIN GROUP (ORDER BY x).", call.name);
    }
    const Vector given = call.constants[0].flatten();
    const bool is_array = given.type().id() == TypeId::array;
    const Slice slice = is_array ? given.values<Slice>()[0] : Slice{.size = 1};
    std::vector<double> levels;
    for (std::size_t index = 0; index < slice.size; ++index) {
        const Vector level = (is_array ? given.elements() : given).slice(slice.begin + index, 1);
        levels.push_back(UnboundCall{.name = call.name, .constants = {&level, 1}}.level_constant(0));
    }
    const Type result = is_array ? Type::array(call.arguments[0]) : call.arguments[0];
    return picking_from_sorted(call, 1, result, [=](const Vector& values, Selection rows, VectorBuilder& results) {
        for (const double level : levels) {
            pick(values, rows, level, is_array ? results.child(0) : results);
        }
        if (is_array) {
            results.close_nested();
        }
    });
}

Aggregator bind_continuous(UnboundCall& call) {
    if (call.arguments[0].id() == TypeId::postgres_interval) {
        return bind_percentile(call, pick_continuous<Int128>);
    }
    if (!call.arguments[0].is_number()) {
        throw call.wrong_argument("a number or an interval");
    }
    call.arguments[0] = TypeId::float64;
    return bind_percentile(call, pick_continuous<double>);
}

Aggregator bind_discrete(UnboundCall& call) {
    return bind_percentile(call, pick_discrete);
}

Aggregator bind_mode(UnboundCall& call) {
    return picking_from_sorted(call, 0, call.arguments[0], pick_most_frequent);
}

}  // namespace

void register_ordered_sets(AggregateRegistry& registry) {
    registry.push_back({.description = {"percentile_cont",
                                        "The value at a fraction of the order, interpolated between its neighbours.",
                                        "percentile_cont(0.5) WITHIN GROUP (ORDER BY number)", "1.5"},
                        .bind = bind_continuous,
                        .max_constants = 2});
    registry.push_back(
        {.description = {"percentile_disc", "The first value that is at or past a fraction of the order.",
                         "percentile_disc(0.5) WITHIN GROUP (ORDER BY number)", "1"},
         .bind = bind_discrete,
         .max_constants = 2});
    registry.push_back({.description = {"mode", "The most frequent value; of several, the first in the order.",
                                        "mode() WITHIN GROUP (ORDER BY number % 3)", "0"},
                        .bind = bind_mode,
                        .max_constants = 1});
}

}  // namespace howdah
