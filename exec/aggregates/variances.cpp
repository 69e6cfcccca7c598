#include <cmath>

#include "exec/aggregates/combinators.h"
#include "exec/aggregates/fold.h"
#include "exec/aggregates/registry.h"

namespace howdah {
namespace {

enum class Of : std::uint8_t { population, sample };
enum class Measure : std::uint8_t { variance, deviation };

/// Keeps squared distances from the running mean, which stay accurate when the values are large and close together.
template <typename T>
struct Spread {
    using Input = T;
    struct State {
        double count = 0;
        double mean = 0;
        double squares = 0;
    };

    static void add(State& state, Input value) {
        const double distance = value - state.mean;
        state.count += 1;
        state.mean += distance / state.count;
        state.squares += distance * (value - state.mean);
    }
    static void merge(State& state, const State& other) {
        if (other.count == 0) {
            return;
        }
        const double distance = other.mean - state.mean;
        const double share = other.count / (state.count + other.count);
        state.squares += other.squares + state.count * share * distance * distance;
        state.mean += distance * share;
        state.count += other.count;
    }
    T result(const State& state) const {
        const double freedom = state.count - (of == Of::sample ? 1 : 0);
        const double variance = freedom > 0 ? state.squares / freedom : NAN;
        return static_cast<T>(measure == Measure::deviation ? std::sqrt(variance) : variance);
    }

    Of of;
    Measure measure;
};

/// Of pairs (y, x). The last three are sums of products of distances from the means.
struct PairMoments {
    double count = 0;
    double mean_y = 0;
    double mean_x = 0;
    double yy = 0;
    double xx = 0;
    double xy = 0;
};

struct PairStatistic {
    using State = PairMoments;

    static void merge(State& state, const State& other) {
        if (other.count == 0) {
            return;
        }
        const double y = other.mean_y - state.mean_y;
        const double x = other.mean_x - state.mean_x;
        const double share = other.count / (state.count + other.count);
        const double weight = state.count * share;
        state = {.count = state.count + other.count,
                 .mean_y = state.mean_y + y * share,
                 .mean_x = state.mean_x + x * share,
                 .yy = state.yy + other.yy + weight * y * y,
                 .xx = state.xx + other.xx + weight * x * x,
                 .xy = state.xy + other.xy + weight * x * y};
    }

    double (*result)(const PairMoments& moments) = nullptr;
};

class PairStates final : public FixedStates<PairStatistic> {
public:
    using FixedStates::FixedStates;

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        const Vector y = arguments[0].flatten();
        const Vector x = arguments[1].flatten();
        groups.for_each_row([&](std::uint32_t group, std::size_t row) {
            PairStatistic::merge(states_[group], {1, y.values<double>()[row], x.values<double>()[row]});
        });
    }
};

double population_covariance(const PairMoments& of) {
    return of.xy / of.count;
}
double sample_covariance(const PairMoments& of) {
    return of.count > 1 ? of.xy / (of.count - 1) : NAN;
}
double correlation(const PairMoments& of) {
    return of.xy / std::sqrt(of.xx * of.yy);
}
double slope(const PairMoments& of) {
    return of.xy / of.xx;
}
double intercept(const PairMoments& of) {
    return of.mean_y - slope(of) * of.mean_x;
}
double determination(const PairMoments& of) {
    return of.yy == 0 && of.xx != 0 ? 1 : of.xy * of.xy / (of.xx * of.yy);
}

/// Where too few rows leave a statistic undefined, ClickHouse gives NaN and PostgreSQL gives NULL.
Aggregator undefined_as_null(const Aggregator& aggregator) {
    const Type result = aggregator.result.nullable();
    return changing_results(aggregator, result, [](const Vector& values) {
        Buffer nulls(values.size());
        std::transform(values.values<double>(), values.values<double>() + values.size(), nulls.as<std::uint8_t>(),
                       [](double value) { return std::isnan(value); });
        return values.with_nulls(std::move(nulls));
    });
}

template <double (*statistic)(const PairMoments&)>
Aggregator bind_pair_statistic(UnboundCall& call) {
    if (!std::ranges::all_of(call.arguments, &Type::is_number)) {
        throw Error(SqlState::undefined_function, "aggregate function {} takes two numbers, not {} and {}", call.name,
                    call.arguments[0].name(), call.arguments[1].name());
    }
    const Type real = TypeId::float64;
    call.arguments = {real, real};
    const Aggregator aggregator = aggregator_of<PairStates>(real, real, PairStatistic{statistic});
    return call.postgres_meaning ? undefined_as_null(aggregator) : aggregator;
}

template <Of of, Measure measure>
Aggregator bind_spread(UnboundCall& call) {
    if (!call.arguments[0].is_number()) {
        throw call.wrong_argument("a number");
    }
    if (call.arguments[0].id() == TypeId::float32 && !call.postgres_meaning) {
        return fold_aggregator(TypeId::float32, Spread<float>{of, measure});
    }
    call.arguments[0] = TypeId::float64;
    const Aggregator aggregator = fold_aggregator(TypeId::float64, Spread<double>{of, measure});
    return call.postgres_meaning ? undefined_as_null(aggregator) : aggregator;
}

}  // namespace

void register_variances(AggregateRegistry& registry) {
    const auto add_of_pairs = [&](AggregateEntry entry) {
        entry.min_arguments = entry.max_arguments = 2;
        registry.push_back(std::move(entry));
    };
    add_of_pairs(
        {.description = {"covarPop", "The covariance of a whole population.", "covarPop(number, number * 2)", "2.5"},
         .aliases = {"covar_pop"},
         .bind = bind_pair_statistic<population_covariance>});
    add_of_pairs(
        {.description = {"covarSamp", "The covariance estimated from a sample.", "covarSamp(number, number * 3)", "5"},
         .aliases = {"covar_samp"},
         .bind = bind_pair_statistic<sample_covariance>});
    add_of_pairs({.description = {"corr", "Pearson's correlation coefficient.", "corr(number, number * 2)", "1"},
                  .bind = bind_pair_statistic<correlation>});
    add_of_pairs({.description = {"regr_slope", "The slope of the least-squares line through pairs (y, x).",
                                  "regr_slope(number * 2 + 1, number)", "2"},
                  .bind = bind_pair_statistic<slope>});
    add_of_pairs({.description = {"regr_intercept", "The y at x = 0 of the least-squares line through pairs (y, x).",
                                  "regr_intercept(number * 2 + 1, number)", "1"},
                  .bind = bind_pair_statistic<intercept>});
    add_of_pairs({.description = {"regr_r2", "The share of y's variance that the least-squares line explains.",
                                  "regr_r2(number * 2 + 1, number)", "1"},
                  .bind = bind_pair_statistic<determination>});
    registry.push_back({.description = {"varPop", "The variance of a whole population.", "varPop(number)", "1.25"},
                        .aliases = {"var_pop"},
                        .bind = bind_spread<Of::population, Measure::variance>});
    registry.push_back(
        {.description = {"varSamp", "The variance estimated from a sample.", "varSamp(number * 3)", "15"},
         .aliases = {"var_samp", "variance"},
         .bind = bind_spread<Of::sample, Measure::variance>});
    registry.push_back({.description = {"stddevPop", "The standard deviation of a whole population.",
                                        "round(stddevPop(number), 3)", "1.118"},
                        .aliases = {"stddev_pop", "std"},
                        .bind = bind_spread<Of::population, Measure::deviation>});
    registry.push_back({.description = {"stddevSamp", "The standard deviation estimated from a sample.",
                                        "round(stddevSamp(number), 3)", "1.291"},
                        .aliases = {"stddev_samp", "stddev"},
                        .bind = bind_spread<Of::sample, Measure::deviation>});
}

}  // namespace howdah
