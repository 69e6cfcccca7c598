// The functions of values along an axis, and of intervals on one.
#include <algorithm>
#include <cmath>

#include "core/ordering.h"
#include "core/vector_builder.h"
#include "exec/aggregates/combinators.h"
#include "exec/aggregates/fold.h"
#include "exec/aggregates/registry.h"
#include "exec/aggregates/row_lists.h"
#include "exec/functions/function.h"

namespace howdah {
namespace {

Aggregator converted(const Aggregator& inner, const Type& result) {
    return changing_results(
        inner, result, [result](const Vector& values) { return cast_vector(values, result, CastMode::convert, {}); });
}

/// A stretch of a series: its ends, and the sum of its rises.
template <typename T>
struct Rises {
    struct State {
        T sum = 0;
        T first = 0;
        T last = 0;
        double first_time = NAN;  // NaN if there are no rows.
        double last_time = 0;
    };

    static State joined(const State& earlier, const State& later) {
        using Total = std::conditional_t<std::is_integral_v<T>, UInt128, T>;  // It may wrap around.
        const Total rise = later.first > earlier.last ? static_cast<Total>(later.first) - earlier.last : 0;
        return {static_cast<T>(earlier.sum + rise + later.sum), earlier.first, later.last, earlier.first_time,
                later.last_time};
    }
    static void append(State& state, const State& later) {
        state = std::isnan(state.first_time) ? later : joined(state, later);
    }
    static void merge(State& state, const State& other) {
        if (std::pair(other.first_time, other.last_time) < std::pair(state.first_time, state.last_time)) {
            state = joined(other, state);
        } else if (!std::isnan(other.first_time)) {
            append(state, other);
        }
    }
    static T result(const State& state) { return state.sum; }
};

template <typename T>
class RiseStates final : public FixedStates<Rises<T>> {
public:
    explicit RiseStates(const Type& type) : FixedStates<Rises<T>>(type, {}) {}

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        const Vector values = arguments[0].flatten();
        const Vector times = arguments.back().flatten();
        groups.for_each_row([&](std::uint32_t group, std::size_t row) {
            const T value = values.values<T>()[row];
            const double time = arguments.size() > 1 ? times.values<double>()[row] : 0;
            Rises<T>::append(this->states_[group], {0, value, value, time, time});
        });
    }
};

Aggregator bind_rises(UnboundCall& call) {
    const Type given = call.arguments[0].bare();
    if (!given.is_integer() && !given.is_float()) {
        throw call.wrong_argument("an integer or a float");
    }
    call.take_reals();
    const Type wide = call.arguments[0] = given.is_float() ? TypeId::float64 : TypeId::int128;
    Aggregator aggregator = given.is_float() ? aggregator_of<RiseStates<double>>(wide, wide)
                                             : aggregator_of<RiseStates<Int128>>(wide, wide);
    aggregator.shows_order = true;
    return converted(aggregator, given);
}

/// The sum of the values, each halved for every `half_life` that it lies before the latest.
struct Decay {
    struct State {
        double sum = 0;
        double time = -INFINITY;
    };

    void merge(State& state, const State& other) const {
        const auto [earlier, later] =
            std::minmax(state, other, [](const State& left, const State& right) { return left.time < right.time; });
        state = {later.sum + (earlier.sum == 0 ? 0 : earlier.sum * std::exp2((earlier.time - later.time) / half_life)),
                 later.time};
    }
    double result(const State& state) const { return state.sum * (1 - std::exp2(-1 / half_life)); }

    double half_life = 1;
};

class DecayStates final : public FixedStates<Decay> {
public:
    using FixedStates::FixedStates;

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        const Vector values = arguments[0].flatten();
        const Vector times = arguments[1].flatten();
        groups.for_each_row([&](std::uint32_t group, std::size_t row) {
            fold_.merge(states_[group], {values.values<double>()[row], times.values<double>()[row]});
        });
    }
};

Aggregator bind_moving_average(UnboundCall& call) {
    call.take_reals();
    const Type real = TypeId::float64;
    return aggregator_of<DecayStates>(real, real, Decay{call.number_constant(0)});
}

Aggregator bind_bounding_ratio(UnboundCall& call) {
    call.take_reals();
    const Aggregator ends = side_by_side(
        {{building_block("argAndMin", call.arguments), {1, 0}}, {building_block("argAndMax", call.arguments), {1, 0}}});
    return changing_values(ends, TypeId::float64, [](const Value& both) {
        const auto span = [&](std::size_t field) {
            return both.as_list()[1].as_list()[field].as_real() - both.as_list()[0].as_list()[field].as_real();
        };
        return Value::real(span(0) / span(1));
    });
}

/// Intervals are kept in a type that holds every integer, or else as floats. Gives the type that they came in.
Type take_intervals(UnboundCall& call) {
    Type given = call.arguments[0].bare();
    const bool are_floats = std::ranges::any_of(call.arguments, &Type::is_float);
    if (std::ranges::any_of(call.arguments, [](const Type& type) { return type.scale() != 0; })) {
        throw call.wrong_argument("integers, floats, dates or times in seconds");
    }
    call.take_reals();
    call.arguments.assign(2, are_floats ? TypeId::float64 : TypeId::int128);
    return given;
}

template <typename T>
T covered_length(const ListedRows& rows, std::size_t group) {
    CountedVector<std::pair<T, T>> intervals;
    for (std::size_t row = rows.bounds[group]; row < rows.bounds[group + 1]; ++row) {
        const T start = rows.columns[0].values<T>()[row];
        const T end = rows.columns[1].values<T>()[row];
        if (start < end || end < start) {
            intervals.emplace_back(std::minmax(start, end));
        }
    }
    std::ranges::sort(intervals);
    T length = 0;
    T reached = intervals.empty() ? 0 : intervals[0].first;
    for (const auto& [start, end] : intervals) {
        length += end > reached ? end - std::max(start, reached) : 0;
        reached = std::max(reached, end);
    }
    return length;
}

Aggregator bind_interval_lengths(UnboundCall& call) {
    take_intervals(call);
    const Type result = call.arguments[0].is_float() ? TypeId::float64 : TypeId::uint64;
    const auto finish = [result](const ListedRows& rows) {
        return rows.each_group(result, [&](std::size_t group) {
            return result.is_float() ? Value::real(covered_length<double>(rows, group))
                                     : Value::integer(covered_length<Int128>(rows, group));
        });
    };
    return listing_rows({.parameters = call.arguments, .result = result, .finish = finish});
}

/// Calls `found(count, row)` for each group, with the most intervals that overlap and the row of `starts` at which
/// they first do. An interval does not hold its end.
void find_most_overlaps(const ListedRows& starts, const ListedRows& ends,
                        const std::function<void(std::int64_t, std::size_t)>& found) {
    for (std::size_t group = 0; group < starts.groups(); ++group) {
        std::int64_t most = 0;
        std::size_t first = 0;
        for (std::int64_t start = starts.bounds[group], end = start; start < starts.bounds[group + 1]; ++start) {
            while (end < ends.bounds[group + 1] && compare_rows(ends.columns[1], end, starts.columns[0], start) <= 0) {
                ++end;
            }
            if (start + 1 - end > most) {
                most = start + 1 - end;
                first = start;
            }
        }
        found(most, first);
    }
}

template <bool gives_position>
Aggregator bind_overlaps(UnboundCall& call) {
    const Type given = take_intervals(call);
    const Type result = gives_position ? call.arguments[0] : TypeId::uint64;
    const auto finish = [result](const ListedRows& rows) {
        const ListedRows starts = rows.in_order();
        VectorBuilder results(result);
        find_most_overlaps(starts, rows.in_order(false, 1), [&](std::int64_t count, std::size_t row) {
            if (!gives_position) {
                results.append_number(count);
            } else {
                count == 0 ? results.append_default() : results.append_row(starts.columns[0], row);
            }
        });
        return results.finish();
    };
    const Aggregator aggregator = listing_rows({.parameters = call.arguments, .result = result, .finish = finish});
    return gives_position ? converted(aggregator, given) : aggregator;
}

}  // namespace

void register_series(AggregateRegistry& registry) {
    const auto add_of_pairs = [&](AggregateEntry entry) {
        entry.min_arguments = entry.max_arguments = 2;
        registry.push_back(std::move(entry));
    };
    registry.push_back(
        {.description = {"deltaSum", "The sum of the rises from each row to the next.", "deltaSum(number % 3)", "2"},
         .bind = bind_rises});
    add_of_pairs({.description = {"deltaSumTimestamp",
                                  "As deltaSum, with a time by which states are put in order when they merge.",
                                  "deltaSumTimestamp(number % 3, number)", "2"},
                  .bind = bind_rises});
    add_of_pairs(
        {.description = {"exponentialMovingAverage",
                         "The average of values at times, whose weight halves with each period of the parameter.",
                         "exponentialMovingAverage(1)(16, number)", "15"},
         .bind = bind_moving_average,
         .min_constants = 1,
         .max_constants = 1});
    add_of_pairs({.description = {"boundingRatio", "The slope from the leftmost point (x, y) to the rightmost.",
                                  "boundingRatio(number, number * number)", "3"},
                  .bind = bind_bounding_ratio});
    add_of_pairs(
        {.description = {"intervalLengthSum", "The length that intervals (start, end) cover, counting overlaps once.",
                         "intervalLengthSum(number, number + 2)", "5"},
         .bind = bind_interval_lengths});
    add_of_pairs({.description = {"maxIntersections", "The most intervals (start, end) that overlap at one point.",
                                  "maxIntersections(number, number + 3)", "3"},
                  .bind = bind_overlaps<false>});
    add_of_pairs({.description = {"maxIntersectionsPosition", "The first point at which the most intervals overlap.",
                                  "maxIntersectionsPosition(number, number + 3)", "2"},
                  .bind = bind_overlaps<true>});
}

}  // namespace howdah
