#include <cmath>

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

template <Of of, Measure measure>
Aggregator bind_spread(UnboundCall& call) {
    if (!call.arguments[0].is_number()) {
        throw call.wrong_argument("a number");
    }
    if (call.arguments[0].id() == TypeId::float32) {
        return fold_aggregator(TypeId::float32, Spread<float>{of, measure});
    }
    call.arguments[0] = TypeId::float64;
    return fold_aggregator(TypeId::float64, Spread<double>{of, measure});
}

}  // namespace

void register_variances(AggregateRegistry& registry) {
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
