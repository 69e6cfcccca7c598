// Each kind of quantile gives quantileKind, quantilesKind and medianKind.
#include <algorithm>
#include <bit>
#include <cmath>

#include "exec/aggregates/combinators.h"
#include "exec/aggregates/families/quantile_states.h"
#include "exec/aggregates/registry.h"
#include "exec/functions/function.h"

namespace howdah {
namespace {

using Levels = std::vector<double>;
using Position = double (*)(double level, double count);

double inclusive(double level, double count) {
    return level * (count - 1);
}
double exclusive(double level, double count) {
    return level * (count + 1) - 1;
}
double upper(double level, double count) {
    return std::floor(level * count);
}
double lower_median(double level, double count) {
    return level == 0.5 ? std::floor((count - 1) / 2) : upper(level, count);
}
/// The first value that brings the count to that share of the whole.
double reaching(double level, double count) {
    return std::ceil(level * count) - 1;
}
double not_past(double level, double count) {
    return std::floor(inclusive(level, count));
}

/// Whether there is a weight.
bool take_arguments(UnboundCall& call) {
    const Type& type = call.arguments[0];
    if (!type.is_number() && !type.is_date() && !type.is_date_time()) {
        throw call.wrong_argument("a number, a date or a time");
    }
    if (call.arguments.size() > 1) {
        call.take_integer(1, TypeId::uint64, "an integer");
    }
    return call.arguments.size() > 1;
}

/// What lies between two integers is a Float64. Decimals, dates and times keep their type.
void allow_fractions(UnboundCall& call) {
    if (call.arguments[0].is_number() && call.arguments[0].id() != TypeId::decimal) {
        call.arguments[0] = TypeId::float64;
    }
}

Aggregator keeping_values(UnboundCall& call, const Levels& levels, Position position, Sampling sampling) {
    take_arguments(call);
    const QuantileRule rule{call.arguments[0], levels, position};
    return width_of(rule.value.physical()) > sizeof(std::uint64_t) ? quantiles_of_counts(rule, false)
                                                                   : quantiles_of_values(rule, sampling);
}

Aggregator keeping_counts(UnboundCall& call, const Levels& levels, Position position) {
    const bool is_weighted = take_arguments(call);
    return quantiles_of_counts({call.arguments[0], levels, position}, is_weighted);
}

template <Position position>
Aggregator bind_exact(UnboundCall& call, const Levels& levels) {
    return keeping_values(call, levels, position, Sampling::none);
}

template <Position position, Sampling sampling>
Aggregator bind_interpolated(UnboundCall& call, const Levels& levels) {
    allow_fractions(call);
    return keeping_values(call, levels, position, sampling);
}

Aggregator bind_exclusive(UnboundCall& call, const Levels& levels) {
    if (std::ranges::any_of(levels, [](double level) { return level == 0 || level == 1; })) {
        throw Error(SqlState::invalid_parameter_value, "the level for {} cannot be 0 or 1", call.name);
    }
    return bind_interpolated<exclusive, Sampling::none>(call, levels);
}

template <Position position>
Aggregator bind_counted(UnboundCall& call, const Levels& levels) {
    return keeping_counts(call, levels, position);
}

Aggregator bind_weighted_inclusive(UnboundCall& call, const Levels& levels) {
    allow_fractions(call);
    return keeping_counts(call, levels, inclusive);
}

/// Counts values after rounding them, which bounds the number of distinct ones. Dates and times are then whole numbers.
template <typename Round>
Aggregator counting_rounded(UnboundCall& call, const Levels& levels, Position position, Round round) {
    call.take_reals(1);
    return preparing(keeping_counts(call, levels, position), [round](std::span<const Vector> arguments) {
        const Vector values = arguments[0].flatten();
        std::vector<Vector> prepared(arguments.begin(), arguments.end());
        prepared[0] = Vector::allocate(TypeId::float64, values.size());
        std::transform(values.values<double>(), values.values<double>() + values.size(),
                       prepared[0].mutable_values<double>(), round);
        return prepared;
    });
}

/// Converts arrays of Float64.
Aggregator giving(const Type& element, const Aggregator& inner) {
    const Type result = Type::array(element);
    return changing_results(inner, result, [=](const Vector& arrays) {
        const Vector& given = arrays.elements();
        Vector values = Vector::allocate(TypeId::float64, given.size());
        std::transform(given.values<double>(), given.values<double>() + given.size(), values.mutable_values<double>(),
                       [&](double value) { return std::isnan(value) && !element.is_float() ? 0 : value; });
        return Vector::from_slices(result, arrays.size(), arrays.buffer(),
                                   cast_vector(values, element, CastMode::convert, {}));
    });
}

Aggregator bind_timing(UnboundCall& call, const Levels& levels) {
    const auto to_milliseconds = [](double value) { return value >= 0 ? std::floor(std::min(value, 30'000.0)) : NAN; };
    return giving(TypeId::float32, counting_rounded(call, levels, upper, to_milliseconds));
}

Aggregator bind_bfloat16(UnboundCall& call, const Levels& levels) {
    return counting_rounded(call, levels, reaching, [](double value) -> double {
        return std::bit_cast<float>(std::bit_cast<std::uint32_t>(static_cast<float>(value)) & 0xffff0000);
    });
}

/// DDSketch: buckets grow by a constant factor, and a value stands for all of its bucket.
Aggregator bind_relative(UnboundCall& call, const Levels& levels) {
    const double accuracy = call.number_constant(0);
    if (!(accuracy >= 1e-6 && accuracy < 1)) {
        throw Error(SqlState::invalid_parameter_value, "the accuracy for {} must be from 0.000001 to below 1, not {}",
                    call.name, accuracy);
    }
    const double step = std::log((1 + accuracy) / (1 - accuracy));
    return counting_rounded(call, levels, not_past, [=](double value) {
        return std::copysign(std::exp(std::floor(std::log(std::abs(value)) / step) * step) * (1 + accuracy), value);
    });
}

Aggregator bind_ranked(UnboundCall& call, const Levels& levels) {
    call.integer_constant(0, 1);
    return keeping_values(call, levels, reaching, Sampling::none);
}

Aggregator bind_digest(UnboundCall& call, const Levels& levels) {
    const bool is_weighted = take_arguments(call);
    const Type result = call.arguments[0].is_number() ? Type(TypeId::float32) : call.arguments[0];
    call.take_reals(1);
    return giving(result, quantiles_of_digest(levels, is_weighted));
}

struct QuantileKind {
    std::string_view suffix;
    std::string_view summary;
    Aggregator (*bind)(UnboundCall& call, const Levels& levels);
    /// Of the example, at level 0.5.
    std::string_view median;
    /// 2 with a weight, or a determinator.
    std::size_t arguments = 1;
    /// A parameter that comes before the levels, as in the example.
    std::string_view accuracy;
};

Levels levels_of(const UnboundCall& call, std::size_t first) {
    Levels levels;
    for (std::size_t index = first; index < call.constants.size(); ++index) {
        levels.push_back(call.level_constant(index));
    }
    return levels.empty() ? Levels{0.5} : levels;
}

void add_kind(AggregateRegistry& registry, const QuantileKind& kind) {
    const std::size_t own_constants = kind.accuracy.empty() ? 0 : 1;
    const auto named = [&](std::string_view stem) { return lasting(fmt::format("{}{}", stem, kind.suffix)); };
    const auto example = [&](std::string_view name) {
        return lasting(fmt::format("round({}({}{}0.5)(number{}){}, 2)", name, kind.accuracy,
                                   own_constants == 0 ? "" : ", ", kind.arguments == 1 ? "" : ", 2",
                                   name.starts_with("quantiles") ? "[1]" : ""));
    };
    const std::string_view one = named("quantile");
    const std::string_view several = named("quantiles");
    const auto bind_several = [=](UnboundCall& call) { return kind.bind(call, levels_of(call, own_constants)); };
    const auto bind_one = [=](UnboundCall& call) {
        const Aggregator arrays = bind_several(call);
        return changing_results(arrays, arrays.result.element(),
                                [](const Vector& results) { return results.elements(); });
    };
    registry.push_back({.description = {one, kind.summary, example(one), kind.median},
                        .aliases = {named("median")},
                        .bind = bind_one,
                        .min_arguments = kind.arguments,
                        .max_arguments = kind.arguments,
                        .min_constants = own_constants,
                        .max_constants = own_constants + 1,
                        .family = one});
    registry.push_back({.description = {several, lasting(fmt::format("An array with the {} at each level.", one)),
                                        example(several), kind.median},
                        .bind = bind_several,
                        .min_arguments = kind.arguments,
                        .max_arguments = kind.arguments,
                        .min_constants = own_constants + 1,
                        .max_constants = any_number,
                        .family = one});
}

}  // namespace

void register_quantiles(AggregateRegistry& registry) {
    const auto add = [&](const QuantileKind& kind) { add_kind(registry, kind); };
    add({"",
         "The value at a level from 0 to 1, by default 0.5, interpolated between its neighbours. Past 16,384 values it "
         "uses a random sample.",
         bind_interpolated<inclusive, Sampling::random>, "1.5"});
    add({"Deterministic", "As quantile, with a sample that the second argument determines.",
         bind_interpolated<inclusive, Sampling::determined>, "1.5", 2});
    add({"Exact", "The value at position level * count of the sorted values, counted from 0.", bind_exact<upper>, "2"});
    add({"ExactLow", "As quantileExact, but the median of an even number of values is the lower one.",
         bind_exact<lower_median>, "1"});
    add({"ExactHigh", "As quantileExact, whose median of an even number of values is the higher one.",
         bind_exact<upper>, "2"});
    add({"ExactInclusive", "Interpolates among all values, as PERCENTILE.INC does in a spreadsheet.",
         bind_interpolated<inclusive, Sampling::none>, "1.5"});
    add({"ExactExclusive", "Interpolates among all values, as PERCENTILE.EXC does in a spreadsheet.", bind_exclusive,
         "1.5"});
    add({"ExactWeighted", "The first value that brings the sum of the weights to that share of their total.",
         bind_counted<reaching>, "1", 2});
    add({"ExactWeightedInterpolated", "As quantileExactInclusive, with each value as often as its weight says.",
         bind_weighted_inclusive, "1.5", 2});
    add({"InterpolatedWeighted",
         "Interpolates between values that each lie at the middle of their weight, in their own type.",
         bind_counted<nullptr>, "1", 2});
    add({"Timing",
         "The quantile of whole milliseconds. More than 30,000 count as 30,000, and negative ones are left out.",
         bind_timing, "2"});
    add({"TimingWeighted", "As quantileTiming, with each value as often as its weight says.", bind_timing, "2", 2});
    add({"TDigest", "An estimate from a t-digest, which is most accurate near levels 0 and 1.", bind_digest, "1"});
    add({"TDigestWeighted", "As quantileTDigest, with each value as often as its weight says.", bind_digest, "1.5", 2});
    add({"BFloat16", "The quantile of the values cut to 8 significant bits.", bind_bfloat16, "1"});
    add({"BFloat16Weighted", "As quantileBFloat16, with each value as often as its weight says.", bind_bfloat16, "1",
         2});
    add({"DD", "A quantile whose relative error is at most the first parameter.", bind_relative, "1.01", 1, "0.01"});
    add({"GK", "A quantile whose rank may be off by 1 in the first parameter. It keeps every value, and is exact.",
         bind_ranked, "1", 1, "100"});
}

}  // namespace howdah
