#include <cmath>
#include <concepts>
#include <numeric>
#include <type_traits>

#include "core/physical.h"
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

    static void add(State& total, Input value) { total += static_cast<Total>(value); }
    static void add_run(State& total, std::span<const Input> values)
        requires(sizeof(T) <= 8)
    {
        total += static_cast<Total>(total_of(values));
    }
    static void add_repeated(State& total, Input value, std::size_t times) {
        total +=
            static_cast<Total>(static_cast<Total>(value) * static_cast<std::common_type_t<Total, std::size_t>>(times));
    }
    static void merge(State& total, State other) { total += other; }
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
        state.total += other.total;
        state.count += other.count;
    }
    double result(const State& state) const {
        return state.count == 0 ? NAN : static_cast<double>(state.total) / unit / static_cast<double>(state.count);
    }

    double unit = 1;  // How 1 is stored: 10^scale.
};

Aggregator bind_sum(UnboundCall& call) {
    const Type& type = call.arguments[0];
    if (!type.is_number()) {
        throw call.wrong_argument("a number");
    }
    if (type.id() == TypeId::decimal) {
        const Type result = Type::decimal(max_decimal_digits, type.scale());
        return type.physical() == Physical::i64 ? fold_aggregator<Sum<std::int64_t, Int128>>(result)
                                                : fold_aggregator<CheckedSum>(result);
    }
    if (call.postgres_meaning && type.id() == TypeId::int64) {
        return fold_aggregator<Sum<std::int64_t, Int128>>(Type::decimal(max_decimal_digits, 0));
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

Aggregator bind_average(UnboundCall& call) {
    const Type& type = call.arguments[0];
    if (!type.is_number()) {
        throw call.wrong_argument("a number");
    }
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
}

}  // namespace howdah
