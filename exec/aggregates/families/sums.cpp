#include <cmath>
#include <concepts>
#include <numeric>
#include <type_traits>

#include "core/interval.h"
#include "core/physical.h"
#include "core/vector_builder.h"
#include "exec/aggregates/combinators.h"
#include "exec/aggregates/families/numerics.h"
#include "exec/aggregates/fold.h"
#include "exec/aggregates/registry.h"

namespace howdah {
namespace {

/// The exact sum. Requires: fewer than 2^32 values.
template <std::integral T>
    requires(sizeof(T) <= 8)
Int128 total_of(std::span<const T> values) {
    using Wide = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
    if constexpr (sizeof(T) <= 2) {
        // Narrow partial sums put more values in each SIMD register. This many of them cannot overflow.
        constexpr std::size_t batch_size = 1 << 15;
        std::int64_t total = 0;
        for (std::size_t begin = 0; begin < values.size(); begin += batch_size) {
            const auto batch = values.subspan(begin, std::min(batch_size, values.size() - begin));
            total += std::accumulate(batch.begin(), batch.end(), std::int32_t{0});
        }
        return total;
    } else if constexpr (sizeof(T) == 4) {
        return std::accumulate(values.begin(), values.end(), Wide{0});
    } else {
        // SIMD has no carry, so the halves are summed apart.
        Wide high = 0;
        std::uint64_t low = 0;
        for (const T value : values) {
            high += value >> 32;
            low += static_cast<std::uint32_t>(value);
        }
        return (Int128{high} << 32) + low;
    }
}

template <std::floating_point T>
double total_of(std::span<const T> values) {
#pragma clang fp reassociate(on)
    double total = 0;
    for (const T value : values) {
        total += value;
    }
    return total;
}

/// An unsigned `Total` wraps around, and has the right bits for signed results too.
template <typename T, typename Total>
struct Sum {
    using Input = T;
    using State = Total;

    static void add(State& total, Input value) { merge(total, static_cast<Total>(value)); }
    static void add_run(State& total, std::span<const Input> values)
        requires(sizeof(T) <= 8)
    {
        merge(total, static_cast<Total>(total_of(values)));
    }
    static void add_repeated(State& total, Input value, std::size_t times) {
        merge(total, static_cast<Total>(value) * static_cast<std::common_type_t<Total, std::size_t>>(times));
    }
    static void merge(State& total, State other) { total = wrapping_sum(total, other); }
    static Total result(State total) { return total; }
};

/// For Decimals of more than 18 digits, the only ones whose sum can pass 38.
struct CheckedSum {
    using Input = Int128;
    using State = Int128;

    [[noreturn]] static void fail() {
        throw Error(SqlState::numeric_value_out_of_range, "the sum has more than {} digits", max_decimal_digits)
            .with_hint("Cast the argument to Float64, or to a Decimal with a smaller scale.");
    }
    static void add(State& total, Input value) {
        if (__builtin_add_overflow(total, value, &total)) {
            fail();
        }
    }
    static void merge(State& total, State other) { add(total, other); }
    Int128 result(State total) const {
        if (total >= limit || total <= -limit) {
            fail();
        }
        return total;
    }

    Int128 limit = power_of_ten(max_decimal_digits);
};

template <typename T>
struct Average {
    /// Wide enough for 2^47 rows.
    using IntegerTotal = std::conditional_t<sizeof(T) <= 2, std::int64_t, Int128>;
    using Total = std::conditional_t<std::floating_point<T> || sizeof(T) == 16, double, IntegerTotal>;
    using Input = T;
    struct State {
        Total total = 0;
        std::conditional_t<sizeof(Total) == 16, UInt128, std::uint64_t> count = 0;  // Leaves no padding to store.
    };

    static void add(State& state, Input value) { merge(state, {static_cast<Total>(value), 1}); }
    static void add_run(State& state, std::span<const Input> values)
        requires(sizeof(T) <= 8)
    {
        merge(state, {static_cast<Total>(total_of(values)), values.size()});
    }
    static void add_repeated(State& state, Input value, std::size_t times) {
        merge(state, {static_cast<Total>(value) * static_cast<Total>(times), times});
    }
    static void merge(State& state, const State& other) {
        state.total = wrapping_sum(state.total, other.total);
        state.count += other.count;
    }
    double result(const State& state) const {
        return state.count == 0 ? NAN : static_cast<double>(state.total) / unit / static_cast<double>(state.count);
    }

    double unit = 1;  // How 1 is stored: 10^scale.
};

/// Neumaier's form of Kahan's summation: what each addition loses is summed apart.
struct CompensatedSum {
    using Input = double;
    struct State {
        double total = 0;
        double lost = 0;
    };

    static void add(State& state, Input value) {
        const double total = state.total + value;
        const double added = total - state.total;
        state = {total, state.lost + ((state.total - (total - added)) + (value - added))};
    }
    static void merge(State& state, const State& other) {
        add(state, other.total);
        state.lost += other.lost;
    }
    static double result(const State& state) {
        return std::isfinite(state.total) ? state.total + state.lost : state.total;
    }
};

/// An Enum counts as its number.
void take_number(UnboundCall& call) {
    Type& type = call.arguments[0];
    if (type.is_enum()) {
        type = Type::integer(true, width_of(type.physical()));
    } else if (!type.is_number()) {
        throw call.wrong_argument("a number");
    }
}

/// The months, days and microseconds of PostgreSQL's intervals are each summed apart.
Aggregator summing_intervals(bool averages) {
    const Aggregator sum = fold_aggregator<Sum<std::int64_t, std::uint64_t>>(TypeId::int64);
    const Aggregator parts =
        preparing(side_by_side({{sum, {0}}, {sum, {1}}, {sum, {2}}, {building_block("count", {}), {}}}),
                  [](std::span<const Vector> arguments) {
                      const Vector packed = arguments[0].flatten();
                      std::vector<VectorBuilder> columns(3, VectorBuilder(TypeId::int64));
                      for (const Int128 bits : std::span(packed.values<Int128>(), packed.size())) {
                          const Interval interval = Interval::unpack(bits);
                          columns[0].append_number<std::int64_t>(interval.months);
                          columns[1].append_number<std::int64_t>(interval.days);
                          columns[2].append_number<std::int64_t>(interval.microseconds);
                      }
                      return std::vector{columns[0].finish(), columns[1].finish(), columns[2].finish()};
                  });
    return changing_values(parts, TypeId::postgres_interval, [averages](const Value& totals) {
        const auto total = [&](std::size_t field) { return totals.as_list()[field].as_integer(); };
        const Int128 count = averages ? std::max<Int128>(total(3), 1) : 1;
        const Int128 days = total(1) + total(0) % count * 30;
        const Int128 microseconds = (total(2) + days % count * microseconds_per_day) / count;
        if (!IntegerRange{INT32_MIN, INT32_MAX}.contains(total(0) / count) ||
            !IntegerRange{INT32_MIN, INT32_MAX}.contains(days / count)) {
            throw Error(SqlState::datetime_field_overflow, "interval out of range");
        }
        return Value::integer(Interval{.months = static_cast<std::int32_t>(total(0) / count),
                                       .days = static_cast<std::int32_t>(days / count),
                                       .microseconds = static_cast<std::int64_t>(microseconds)}
                                  .pack());
    });
}

Aggregator bind_sum(UnboundCall& call) {
    const Type& type = call.arguments[0];
    if (type.id() == TypeId::postgres_interval) {
        return summing_intervals(false);
    }
    if (type.id() == TypeId::numeric) {
        call.arguments[0] = TypeId::numeric;
        return summing_numerics();
    }
    take_number(call);
    if (type.is_wide_integer()) {
        return fold_aggregator<Sum<UInt128, UInt128>>(type);
    }
    if (type.id() == TypeId::decimal) {
        const Type result = Type::decimal(max_decimal_digits, type.scale());
        return type.physical() == Physical::i64 ? fold_aggregator<Sum<std::int64_t, Int128>>(result)
                                                : fold_aggregator<CheckedSum>(result);
    }
    if (call.postgres_meaning && type.id() == TypeId::int64) {
        return fold_aggregator<Sum<std::int64_t, Int128>>(Type::decimal(max_decimal_digits, 0));
    }
    if (call.postgres_meaning && type.id() == TypeId::float32) {
        return changing_values(fold_aggregator<Sum<float, double>>(TypeId::float64), type, std::identity());
    }
    if (type.is_float()) {
        return type.physical() == Physical::f32 ? fold_aggregator<Sum<float, double>>(TypeId::float64)
                                                : fold_aggregator<Sum<double, double>>(TypeId::float64);
    }
    return visit_integer(type.physical(), [&]<typename T>() {
        return fold_aggregator<Sum<T, std::uint64_t>>(Type::integer(type.is_signed(), 8));
    });
}

Aggregator bind_wrapping_sum(UnboundCall& call) {
    const Type type = call.arguments[0].bare();
    if (!type.is_integer() || type.id() == TypeId::boolean) {
        return bind_sum(call);
    }
    return visit_width(width_of(type.physical()), [&]<typename T>() { return fold_aggregator<Sum<T, T>>(type); });
}

/// Rounds to the type's own unit, and a half to the even one.
Aggregator averaging_times(const Type& type) {
    const Aggregator totals = visit_integer(type.physical(), [&]<typename T>() {
        return side_by_side(
            {{fold_aggregator<Sum<T, Int128>>(TypeId::int128), {0}}, {building_block("count", {}), {}}});
    });
    return changing_values(totals, type, [](const Value& results) {
        const Int128 total = results.as_list()[0].as_integer();
        const Int128 count = std::max<Int128>(results.as_list()[1].as_integer(), 1);
        const Int128 even = total / (2 * count) * 2;
        return Value::integer(even + static_cast<int>(std::nearbyint(static_cast<double>(total - even * count) /
                                                                     static_cast<double>(count))));
    });
}

Aggregator bind_sum_and_count(UnboundCall& call) {
    return side_by_side({{bind_sum(call), {0}}, {building_block("count", {}), {}}});
}

Aggregator bind_compensated_sum(UnboundCall& call) {
    take_number(call);
    if (call.arguments[0].id() == TypeId::decimal) {
        return bind_sum(call);
    }
    call.take_reals();
    return fold_aggregator<CompensatedSum>(TypeId::float64);
}

Aggregator bind_weighted_average(UnboundCall& call) {
    call.take_reals();
    const Aggregator sum = fold_aggregator<Sum<double, double>>(TypeId::float64);
    const auto combined = [](const Vector& left, const Vector& right, auto operation) {
        Vector results = Vector::allocate(TypeId::float64, left.size());
        std::transform(left.values<double>(), left.values<double>() + left.size(), right.values<double>(),
                       results.mutable_values<double>(), operation);
        return results;
    };
    const Aggregator totals = preparing(side_by_side({{sum, {0}}, {sum, {1}}}), [=](std::span<const Vector> arguments) {
        return std::vector{combined(arguments[0].flatten(), arguments[1].flatten(), std::multiplies()), arguments[1]};
    });
    return changing_results(totals, TypeId::float64, [=](const Vector& both) {
        return combined(both.fields()[0], both.fields()[1], std::divides());
    });
}

Aggregator bind_average(UnboundCall& call) {
    const Type& type = call.arguments[0];
    if (type.is_date() || type.is_date_time()) {
        return averaging_times(type);
    }
    if (type.id() == TypeId::postgres_interval) {
        return summing_intervals(true);
    }
    if (type.id() == TypeId::numeric || (call.postgres_meaning && type.is_signed() && !type.is_float())) {
        return averaging_exactly(bind_sum(call));
    }
    take_number(call);
    return visit_number(type.physical(), [&]<typename T>() {
        return fold_aggregator(TypeId::float64, Average<T>{.unit = static_cast<double>(power_of_ten(type.scale()))});
    });
}

}  // namespace

void register_sums(AggregateRegistry& registry) {
    registry.push_back({.description = {"sumWithOverflow", "Adds up integers in their own type, wrapping around.",
                                        "sumWithOverflow(toUInt8(100))", "144"},
                        .bind = bind_wrapping_sum});
    registry.push_back(
        {.description = {"sum", "Adds up numbers. A sum of integers wraps around at 64 bits.", "sum(number)", "6"},
         .bind = bind_sum});
    registry.push_back(
        {.description = {"avg", "The arithmetic mean, as a Float64. It does not overflow.", "avg(number)", "1.5"},
         .bind = bind_average});
    registry.push_back({.description = {"avgWeighted", "The mean of the first argument, weighted by the second.",
                                        "avgWeighted(number, number % 2)", "2"},
                        .bind = bind_weighted_average,
                        .min_arguments = 2,
                        .max_arguments = 2});
    registry.push_back({.description = {"sumCount", "The sum and the count, as a tuple.", "sumCount(number)", "(6,4)"},
                        .bind = bind_sum_and_count});
    registry.push_back(
        {.description = {"sumKahan", "Adds up numbers as floats, and makes up for the rounding of each addition.",
                         "sumKahan([1e16, 1, 1, -1e16][number + 1])", "2"},
         .bind = bind_compensated_sum});
}

}  // namespace howdah
