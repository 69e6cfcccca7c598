// The functions that reduce many points to the few that a chart needs.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "exec/aggregates/by_key.h"
#include "exec/aggregates/combinators.h"
#include "exec/aggregates/frequencies.h"
#include "exec/aggregates/registry.h"
#include "exec/functions/function.h"

namespace howdah {
namespace {

using Reals = std::span<const double>;

struct Bin {
    double mean = 0;
    double weight = 0;
};

/// Joins the nearest neighbours until there are `wanted`: many at once while there are far too many.
void join_nearest(CountedVector<Bin>& bins, std::size_t wanted) {
    while (bins.size() > wanted) {
        CountedVector<double> costs(bins.size() - 1);
        for (std::size_t left = 0; left < costs.size(); ++left) {
            costs[left] = (bins[left + 1].mean - bins[left].mean) * (bins[left + 1].weight + bins[left].weight);
        }
        std::size_t joins = std::max<std::size_t>((bins.size() - wanted) / 8, 1);
        CountedVector<double> ranked = costs;
        std::ranges::nth_element(ranked, ranked.begin() + std::ptrdiff_t(joins - 1));
        const double limit = ranked[joins - 1];
        std::size_t kept = 0;
        for (std::size_t left = 0; left < bins.size(); ++left) {
            Bin bin = bins[left];
            if (joins > 0 && left < costs.size() && costs[left] <= limit) {
                const Bin& right = bins[++left];
                bin = {std::lerp(bin.mean, right.mean, right.weight / (bin.weight + right.weight)),
                       bin.weight + right.weight};
                --joins;
            }
            bins[kept++] = bin;
        }
        bins.resize(kept);
    }
}

/// Bars meet halfway between their means, and each shares an eighth of its weight with each neighbour.
Value histogram_of(Reals sorted, std::span<const std::uint64_t> counts, std::size_t wanted) {
    CountedVector<Bin> bins;
    for (std::size_t index = 0; index < sorted.size(); ++index) {
        if (std::isfinite(sorted[index]) && counts[index] > 0) {
            bins.push_back({sorted[index], static_cast<double>(counts[index])});
        }
    }
    const auto [least, most] = bins.empty() ? std::pair(0.0, 0.0) : std::pair(bins[0].mean, bins.back().mean);
    join_nearest(bins, wanted);
    Value::List bars;
    for (std::size_t index = 0; index < bins.size(); ++index) {
        const bool is_last = index + 1 == bins.size();
        const Bin& before = bins[index == 0 ? 0 : index - 1];
        const Bin& after = bins[is_last ? index : index + 1];
        bars.push_back(Value::list({Value::real(index == 0 ? least : std::midpoint(before.mean, bins[index].mean)),
                                    Value::real(is_last ? most : std::midpoint(bins[index].mean, after.mean)),
                                    Value::real((before.weight + 6 * bins[index].weight + after.weight) / 8)}));
    }
    return Value::list(std::move(bars));
}

Aggregator bind_histogram(UnboundCall& call) {
    call.take_reals();
    const std::size_t bars = call.integer_constant(0, 1, 250);
    const Type result = Type::array(Type::tuple(std::vector<Type>(3, TypeId::float64)));
    const auto finish = [=](const ListedRows& unsorted) {
        const ListedRows rows = unsorted.in_order();
        return rows.each_group(result, [&](std::size_t group) {
            return histogram_of(rows.values<double>(0, group), rows.values<std::uint64_t>(1, group), bars);
        });
    };
    return counting_rows({.keys = call.arguments, .result = result, .finish = finish});
}

struct Axis {
    std::size_t width = 0;
    bool has_whole_heights = false;
    /// Otherwise it reaches from the least x to the greatest.
    std::optional<std::pair<double, double>> range;
};

/// `points` are (x, the sum of its y), in order. A bar is the mean of those in its part of the axis.
Value sparkbar_of(const Value::List& points, const Axis& axis) {
    const auto field = [](const Value& point, std::size_t index) { return point.as_list()[index].as_real(); };
    if (points.empty()) {
        return Value::string("");
    }
    const auto [from, to] = axis.range.value_or(std::pair(field(points[0], 0), field(points.back(), 0)));
    std::vector<Bin> bars(axis.width);
    for (const Value& point : points) {
        if (const double share = (field(point, 0) - from) / (to - from + 1);
            share >= 0 && share < 1 && field(point, 1) > 0) {
            Bin& bar =
                bars[std::min(static_cast<std::size_t>(share * static_cast<double>(axis.width)), axis.width - 1)];
            bar = {bar.mean + field(point, 1), bar.weight + 1};
        }
    }
    for (Bin& bar : bars) {
        bar.mean /= std::max(bar.weight, 1.0);
        bar.mean = axis.has_whole_heights ? std::floor(bar.mean) : bar.mean;
    }
    const double highest = std::ranges::max(bars, {}, &Bin::mean).mean;
    constexpr std::array glyphs = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    std::string text;
    for (const Bin& bar : bars) {
        const double height = bar.mean / highest * (glyphs.size() - 1);
        text += bar.mean > 0 && height >= 0 ? glyphs.at(static_cast<std::size_t>(height)) : " ";
    }
    return Value::string(highest > 0 ? text : "");
}

Aggregator bind_sparkbar(UnboundCall& call) {
    Axis axis{.width = static_cast<std::size_t>(call.integer_constant(0, 2, 1024)),
              .has_whole_heights = call.arguments[1].is_integer()};
    if (call.constants.size() == 2) {
        throw Error(SqlState::undefined_function,
                    "aggregate function sparkbar takes a width, or a width and both ends of the axis");
    }
    if (call.constants.size() == 3) {
        const auto end_of_axis = [&](std::size_t index) {
            const Vector& end = call.constants[index];
            const bool is_time = (end.type().is_date() || end.type().id() == TypeId::date_time) && !end.is_null(0);
            return is_time ? static_cast<double>(end.value_at(0).as_integer()) : call.number_constant(index);
        };
        axis.range = {end_of_axis(1), end_of_axis(2)};
    }
    call.take_reals();
    return changing_values(by_key(building_block("sum", {TypeId::float64}), TypeId::float64), TypeId::string,
                           [axis](const Value& points) { return sparkbar_of(points.as_list(), axis); });
}

/// Steinarsson's method: from each bucket, the point that makes the largest triangle with the point chosen before and
/// the mean of the next bucket.
void choose_by_triangles(Reals x, Reals y, std::size_t wanted, const std::function<void(std::size_t)>& choose) {
    if (x.size() <= wanted || wanted < 3) {
        for (std::size_t index = 0; index < std::min(x.size(), wanted); ++index) {
            choose(x.size() > wanted && index == 1 ? x.size() - 1 : index);
        }
        return;
    }
    const auto start_of = [&](std::size_t bucket) {
        return std::min(1 + bucket * (x.size() - 2) / (wanted - 2), x.size());
    };
    std::size_t chosen = 0;
    choose(chosen);
    for (std::size_t bucket = 0; bucket + 2 < wanted; ++bucket) {
        const auto mean_of_next = [&](Reals values) {
            const Reals next = values.subspan(start_of(bucket + 1), start_of(bucket + 2) - start_of(bucket + 1));
            return std::accumulate(next.begin(), next.end(), 0.0) / static_cast<double>(next.size());
        };
        const auto area = [&, from = chosen, next_x = mean_of_next(x), next_y = mean_of_next(y)](std::size_t point) {
            return std::abs((x[from] - next_x) * (y[point] - y[from]) - (x[from] - x[point]) * (next_y - y[from]));
        };
        chosen = start_of(bucket);
        for (std::size_t point = chosen + 1; point < start_of(bucket + 1); ++point) {
            chosen = area(point) > area(chosen) ? point : chosen;
        }
        choose(chosen);
    }
    choose(x.size() - 1);
}

Aggregator bind_triangles(UnboundCall& call) {
    const auto kept_type = [](const Type& type) { return type.is_number() ? Type(TypeId::float64) : type; };
    const Type result = Type::array(Type::tuple({kept_type(call.arguments[0]), kept_type(call.arguments[1])}));
    const std::size_t wanted = call.integer_constant(0, 0, UINT32_MAX);
    call.take_reals();
    const auto finish = [=](const ListedRows& unsorted) {
        const ListedRows rows = unsorted.in_order();
        CountedVector<std::uint32_t> chosen;
        ListedRows few{.bounds = {0}};
        for (std::size_t group = 0; group < rows.groups(); ++group) {
            choose_by_triangles(rows.values<double>(0, group), rows.values<double>(1, group), wanted,
                                [&](std::size_t point) { chosen.push_back(rows.bounds[group] + point); });
            few.close_group(chosen.size());
        }
        const Vector points =
            Vector::from_fields(Type::tuple({TypeId::float64, TypeId::float64}), rows.bounds.back(), rows.columns);
        return few.as_arrays(result, cast_vector(points.take(chosen), result.element(), CastMode::convert, {}));
    };
    return listing_rows({.parameters = call.arguments, .result = result, .finish = finish});
}

}  // namespace

void register_drawings(AggregateRegistry& registry) {
    registry.push_back(
        {.description =
             {"histogram",
              "At most as many bars (from, to, height) as the parameter says, with widths that follow the values.",
              "histogram(2)(number)", "[(0,1.5,2),(1.5,3,2)]"},
         .bind = bind_histogram,
         .min_constants = 1,
         .max_constants = 1});
    registry.push_back(
        {.description =
             {"sparkbar",
              "A bar chart of y over x, as a string whose width is the parameter. The ends of the axis may follow.",
              "sparkbar(4)(number, number)", " ▃▅█"},
         .bind = bind_sparkbar,
         .min_arguments = 2,
         .max_arguments = 2,
         .min_constants = 1,
         .max_constants = 3});
    registry.push_back(
        {.description = {"largestTriangleThreeBuckets",
                         "As many of the points (x, y) as the parameter says, chosen to keep the shape of their line.",
                         "largestTriangleThreeBuckets(3)(number, number = 2)", "[(0,0),(2,1),(3,0)]"},
         .aliases = {"lttb"},
         .bind = bind_triangles,
         .min_arguments = 2,
         .max_arguments = 2,
         .min_constants = 1,
         .max_constants = 1});
}

}  // namespace howdah
