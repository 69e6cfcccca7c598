#include <algorithm>
#include <cmath>
#include <concepts>
#include <numeric>

#include "core/bytes.h"
#include "core/physical.h"
#include "core/vector_builder.h"
#include "exec/aggregates/registry.h"

namespace howdah {
namespace {

enum class Between : std::uint8_t { interpolate, take_upper };
enum class Levels : std::uint8_t { one, several };

struct QuantileOptions {
    Type value;
    Type result;  // `value`, or an Array of it.
    std::vector<double> levels;
    Between between;
};

/// Keeps every value but NaN.
template <typename T>
class Quantiles final : public States {
public:
    explicit Quantiles(QuantileOptions options) : options_(std::move(options)) {}

    void resize(std::size_t groups) override { values_.resize(groups); }

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        const Vector flat = arguments[0].flatten();
        groups.for_each_row([&](std::uint32_t group, std::size_t row) { keep(group, flat.values<T>()[row]); });
    }

    void merge(const States& other, Selection from, Selection to) override {
        for (std::size_t index = 0; index < from.size(); ++index) {
            const CountedVector<T>& source = static_cast<const Quantiles&>(other).values_[from[index]];
            CountedVector<T>& target = values_[to[index]];
            target.insert(target.end(), source.begin(), source.end());
        }
    }

    Vector results(Selection groups) const override {
        const auto levels = static_cast<std::uint32_t>(options_.levels.size());
        Vector quantiles = Vector::allocate(options_.value, groups.size() * levels);
        T* next = quantiles.mutable_values<T>();
        CountedVector<T> values;
        for (const std::uint32_t group : groups) {
            values = values_[group];
            for (const double level : options_.levels) {
                *next++ = quantile(values, level);
            }
        }
        if (!options_.result.is_nested()) {
            return quantiles;
        }
        Buffer slices(groups.size() * sizeof(Slice));
        for (std::uint32_t row = 0; row < groups.size(); ++row) {
            slices.as<Slice>()[row] = {.begin = row * levels, .size = levels};
        }
        return Vector::from_slices(options_.result, groups.size(), std::move(slices), quantiles);
    }

    Vector serialize(Selection groups) const override {
        VectorBuilder states(TypeId::string);
        for (const std::uint32_t group : groups) {
            states.append_string(
                {reinterpret_cast<const char*>(values_[group].data()), values_[group].size() * sizeof(T)});
        }
        return states.finish();
    }

    void merge_serialized(std::span<const std::string_view> states, Selection groups) override {
        for (std::size_t index = 0; index < states.size(); ++index) {
            for (ByteReader reader(states[index]); !reader.at_end();) {
                keep(groups[index], reader.read_fixed<T>());
            }
        }
    }

private:
    void keep(std::uint32_t group, T value) {
        if (!std::floating_point<T> || !std::isnan(static_cast<double>(value))) {
            values_[group].push_back(value);
        }
    }

    /// Reorders `values`.
    T quantile(std::span<T> values, double level) const {
        if (values.empty()) {
            return std::numeric_limits<T>::quiet_NaN();  // Zero for integers.
        }
        const bool interpolates = options_.between == Between::interpolate;
        const double position = level * static_cast<double>(values.size() - (interpolates ? 1 : 0));
        const auto below = values.begin() + std::min(static_cast<std::size_t>(position), values.size() - 1);
        std::nth_element(values.begin(), below, values.end());
        const double share = position - std::floor(position);
        if (!interpolates || share == 0) {
            return *below;
        }
        const T above = *std::min_element(below + 1, values.end());
        if constexpr (std::floating_point<T>) {
            return static_cast<T>(*below * (1 - share) + above * share);
        } else {
            // Only the gap passes through a float, so large values keep their last digits.
            const UInt128 gap = static_cast<UInt128>(above) - static_cast<UInt128>(*below);
            const auto step = static_cast<UInt128>(static_cast<double>(gap) * share);
            return static_cast<T>(static_cast<UInt128>(*below) + std::min(step, gap));
        }
    }

    QuantileOptions options_;
    CountedVector<CountedVector<T>> values_;
};

std::vector<double> levels_of(const UnboundCall& call, Levels wanted) {
    if (call.constants.empty() && wanted == Levels::several) {
        throw Error(SqlState::undefined_function, "aggregate function {} needs at least one level", call.name)
            .with_hint("Write the levels first, as in {}(0.5, 0.9)(x).", call.name);
    }
    std::vector<double> levels;
    for (std::size_t index = 0; index < call.constants.size(); ++index) {
        levels.push_back(call.level_constant(index));
    }
    return levels.empty() ? std::vector{0.5} : levels;
}

template <Between between, Levels levels>
Aggregator bind_quantile(UnboundCall& call) {
    Type& type = call.arguments[0];
    if (!type.is_number() && !type.is_date() && !type.is_date_time()) {
        throw call.wrong_argument("a number, a date or a time");
    }
    if (between == Between::interpolate && (type.is_integer() || type.is_float())) {
        type = TypeId::float64;
    }
    const QuantileOptions options{.value = type,
                                  .result = levels == Levels::one ? type : Type::array(type),
                                  .levels = levels_of(call, levels),
                                  .between = between};
    Aggregator aggregator = visit_number(
        type.physical(), [&]<typename T>() { return aggregator_of<Quantiles<T>>(options.result, options); });
    aggregator.keeps_values = true;
    return aggregator;
}

}  // namespace

void register_quantiles(AggregateRegistry& registry) {
    registry.push_back({.description = {"quantile",
                                        "The value at a level from 0 to 1, by default 0.5, interpolated between its "
                                        "neighbours. It uses every value, not a sample.",
                                        "quantile(0.25)(number)", "0.75"},
                        .aliases = {"median"},
                        .bind = bind_quantile<Between::interpolate, Levels::one>,
                        .max_constants = 1});
    registry.push_back(
        {.description = {"quantileExact", "The value at position level * count of the sorted values, counted from 0.",
                         "quantileExact(0.5)(number)", "2"},
         .aliases = {"medianExact"},
         .bind = bind_quantile<Between::take_upper, Levels::one>,
         .max_constants = 1});
    registry.push_back({.description = {"quantiles", "An array with the quantile at each level.",
                                        "quantiles(0.25, 1)(number)", "[0.75,3]"},
                        .bind = bind_quantile<Between::interpolate, Levels::several>,
                        .max_constants = any_number});
    registry.push_back({.description = {"quantilesExact", "An array with the quantileExact at each level.",
                                        "quantilesExact(0.25, 1)(number)", "[1,3]"},
                        .bind = bind_quantile<Between::take_upper, Levels::several>,
                        .max_constants = any_number});
}

}  // namespace howdah
