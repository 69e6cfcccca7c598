#include <cmath>
#include <numeric>

#include "exec/aggregates/combinators.h"
#include "exec/aggregates/families/numerics.h"
#include "exec/aggregates/fold.h"
#include "exec/aggregates/registry.h"

namespace howdah {
namespace {

enum class Of : std::uint8_t { population, sample };
enum class Measure : std::uint8_t { variance, deviation };

/// The mean, as an offset from the first value so that equal values give exactly that value.
template <typename T>
double mean_of(std::span<const T> values) {
#pragma clang fp reassociate(on)
    const double first = values[0];
    double offsets = 0;
    for (const T value : values) {
        offsets += value - first;
    }
    return first + offsets / static_cast<double>(values.size());
}

template <typename T>
double sum_of_products(std::span<const T> left, double left_mean, std::span<const T> right, double right_mean) {
    double sum = 0;
    for (std::size_t row = 0; row < left.size(); ++row) {
        const double product = (left[row] - left_mean) * (right[row] - right_mean);
        {
#pragma clang fp reassociate(on)
            sum += product;
        }
    }
    return sum;
}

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
    static void add_run(State& state, std::span<const Input> values) {
        const double mean = mean_of(values);
        merge(state, {static_cast<double>(values.size()), mean, sum_of_products(values, mean, values, mean)});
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

/// Skewness and kurtosis. The sums are of powers of the distances from the first value, which keeps them small.
struct Shape {
    using Input = double;
    struct State {
        double origin = 0;
        std::array<double, 5> sums{};  // From the count to the fourth powers.
    };

    static void add(State& state, Input value) {
        state.origin = state.sums[0] == 0 ? value : state.origin;
        double power = 1;
        for (double& sum : state.sums) {
            sum += std::exchange(power, power * (value - state.origin));
        }
    }
    /// The binomial theorem, as Pascal's triangle.
    static State moved(State state, double origin) {
        for (std::size_t first = 1; first < state.sums.size(); ++first) {
            for (std::size_t power = state.sums.size() - 1; power >= first; --power) {
                state.sums[power] += (state.origin - origin) * state.sums[power - 1];
            }
        }
        return {origin, state.sums};
    }
    static void merge(State& state, const State& other) {
        state.origin = state.sums[0] == 0 ? other.origin : state.origin;
        std::ranges::transform(state.sums, moved(other, state.origin).sums, state.sums.begin(), std::plus());
    }
    double result(const State& state) const {
        const std::array central = moved({0, state.sums}, state.sums[1] / state.sums[0]).sums;
        const double variance = central[2] / (central[0] - (of == Of::sample ? 1 : 0));
        return variance > 0 ? central[degree] / central[0] / std::pow(variance, degree / 2.0) : NAN;
    }

    Of of;
    unsigned degree;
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
        groups.for_each_run([&](std::uint32_t group, std::size_t begin, std::size_t end) {
            const std::span ys(y.values<double>() + begin, end - begin);
            const std::span xs(x.values<double>() + begin, end - begin);
            PairStatistic::merge(states_[group], ys.size() == 1 ? PairMoments{1, ys[0], xs[0]} : moments_of(ys, xs));
        });
    }

private:
    static PairMoments moments_of(std::span<const double> y, std::span<const double> x) {
        const double mean_y = mean_of(y);
        const double mean_x = mean_of(x);
        return {static_cast<double>(y.size()),
                mean_y,
                mean_x,
                sum_of_products(y, mean_y, y, mean_y),
                sum_of_products(x, mean_x, x, mean_x),
                sum_of_products(x, mean_x, y, mean_y)};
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

template <double PairMoments::* field>
double moment(const PairMoments& of) {
    return of.*field;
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

template <double (*statistic)(const PairMoments&)>
Aggregator bind_matrix(UnboundCall& call) {
    call.take_reals();
    const std::size_t size = call.arguments.size();
    const Type real = TypeId::float64;
    std::vector<SidePart> cells;
    cells.reserve(size * size);
    for (std::size_t cell = 0; cell < size * size; ++cell) {
        cells.push_back({aggregator_of<PairStates>(real, real, PairStatistic{statistic}), {cell / size, cell % size}});
    }
    return changing_values(side_by_side(cells), Type::array(Type::array(real)), [size](const Value& all) {
        Value::List rows;
        for (auto row = all.as_list().begin(); row != all.as_list().end(); row += std::ptrdiff_t(size)) {
            rows.push_back(Value::list({row, row + std::ptrdiff_t(size)}));
        }
        return Value::list(std::move(rows));
    });
}

Aggregator bind_regression(UnboundCall& call) {
    const Type line = Type::tuple({TypeId::float64, TypeId::float64}, {"k", "b"});
    call.postgres_meaning = false;
    return changing_results(
        side_by_side({{bind_pair_statistic<slope>(call), {1, 0}}, {bind_pair_statistic<intercept>(call), {1, 0}}}),
        line, [line](const Vector& results) { return results.with_type(line); });
}

template <Of of, unsigned degree>
Aggregator bind_shape(UnboundCall& call) {
    call.take_reals();
    return fold_aggregator(TypeId::float64, Shape{of, degree});
}

template <Of of, Measure measure>
Aggregator bind_spread(UnboundCall& call) {
    if (Type& type = call.arguments[0];
        type.id() == TypeId::numeric || (call.postgres_meaning && type.is_signed() && !type.is_float())) {
        type = TypeId::numeric;
        return exact_spread(of == Of::sample, measure != Measure::variance);
    }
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
         .aliases = {"covar_pop", "covarPopStable"},
         .bind = bind_pair_statistic<population_covariance>});
    add_of_pairs(
        {.description = {"covarSamp", "The covariance estimated from a sample.", "covarSamp(number, number * 3)", "5"},
         .aliases = {"covar_samp", "covarSampStable"},
         .bind = bind_pair_statistic<sample_covariance>});
    add_of_pairs({.description = {"corr", "Pearson's correlation coefficient.", "corr(number, number * 2)", "1"},
                  .aliases = {"corrStable"},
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
    add_of_pairs(
        {.description = {"regr_count", "The number of pairs (y, x) without a NULL.", "regr_count(number, number)", "4"},
         .bind = [](UnboundCall& /*call*/) { return building_block("count", {}); },
         .is_count = true});
    add_of_pairs({.description = {"regr_avgx", "The mean x of pairs (y, x).", "regr_avgx(1, number)", "1.5"},
                  .bind = bind_pair_statistic<moment<&PairMoments::mean_x>>});
    add_of_pairs({.description = {"regr_avgy", "The mean y of pairs (y, x).", "regr_avgy(1, number)", "1"},
                  .bind = bind_pair_statistic<moment<&PairMoments::mean_y>>});
    add_of_pairs({.description = {"regr_sxx", "The sum of the squared distances of x from its mean.",
                                  "regr_sxx(1, number)", "5"},
                  .bind = bind_pair_statistic<moment<&PairMoments::xx>>});
    add_of_pairs({.description = {"regr_syy", "The sum of the squared distances of y from its mean.",
                                  "regr_syy(1, number)", "0"},
                  .bind = bind_pair_statistic<moment<&PairMoments::yy>>});
    add_of_pairs({.description = {"regr_sxy", "The sum of the products of the distances of x and y from their means.",
                                  "regr_sxy(number * 2, number)", "10"},
                  .bind = bind_pair_statistic<moment<&PairMoments::xy>>});
    add_of_pairs({.description = {"simpleLinearRegression",
                                  "The slope k and the intercept b of the least-squares line through pairs (x, y).",
                                  "simpleLinearRegression(number, number * 2 + 1)", "(2,1)"},
                  .bind = bind_regression});
    constexpr std::size_t max_matrix_size = 64;
    registry.push_back({.description = {"corrMatrix", "The corr of each argument with each.",
                                        "corrMatrix(number, 3 - number)", "[[1,-1],[-1,1]]"},
                        .bind = bind_matrix<correlation>,
                        .max_arguments = max_matrix_size});
    registry.push_back({.description = {"covarPopMatrix", "The covarPop of each argument with each.",
                                        "covarPopMatrix(number, 1)", "[[1.25,0],[0,0]]"},
                        .bind = bind_matrix<population_covariance>,
                        .max_arguments = max_matrix_size});
    registry.push_back({.description = {"covarSampMatrix", "The covarSamp of each argument with each.",
                                        "covarSampMatrix(number * 3, 1)", "[[15,0],[0,0]]"},
                        .bind = bind_matrix<sample_covariance>,
                        .max_arguments = max_matrix_size});
    registry.push_back(
        {.description = {"skewPop", "The skewness of a whole population.", "round(skewPop(number = 0), 3)", "1.155"},
         .bind = bind_shape<Of::population, 3>});
    registry.push_back({.description = {"skewSamp", "The skewness, with the variance estimated from a sample.",
                                        "round(skewSamp(number = 0), 3)", "0.75"},
                        .bind = bind_shape<Of::sample, 3>});
    registry.push_back(
        {.description = {"kurtPop", "The kurtosis of a whole population.", "round(kurtPop(number), 3)", "1.64"},
         .bind = bind_shape<Of::population, 4>});
    registry.push_back({.description = {"kurtSamp", "The kurtosis, with the variance estimated from a sample.",
                                        "round(kurtSamp(number), 4)", "0.9225"},
                        .bind = bind_shape<Of::sample, 4>});
    registry.push_back({.description = {"varPop", "The variance of a whole population.", "varPop(number)", "1.25"},
                        .aliases = {"var_pop", "varPopStable"},
                        .bind = bind_spread<Of::population, Measure::variance>});
    registry.push_back(
        {.description = {"varSamp", "The variance estimated from a sample.", "varSamp(number * 3)", "15"},
         .aliases = {"var_samp", "variance", "varSampStable"},
         .bind = bind_spread<Of::sample, Measure::variance>});
    registry.push_back({.description = {"stddevPop", "The standard deviation of a whole population.",
                                        "round(stddevPop(number), 3)", "1.118"},
                        .aliases = {"stddev_pop", "std", "stddevPopStable"},
                        .bind = bind_spread<Of::population, Measure::deviation>});
    registry.push_back({.description = {"stddevSamp", "The standard deviation estimated from a sample.",
                                        "round(stddevSamp(number), 3)", "1.291"},
                        .aliases = {"stddev_samp", "stddev", "stddevSampStable"},
                        .bind = bind_spread<Of::sample, Measure::deviation>});
}

}  // namespace howdah
