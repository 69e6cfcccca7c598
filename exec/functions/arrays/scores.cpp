// How alike two arrays are, and how well one of scores predicts one of labels.
#include "exec/functions/arrays/keyed_arrays.h"
#include "exec/functions/arrays/sorting.h"

namespace howdah {
namespace {

using Numbers = std::span<const double>;

Numbers numbers_in(const Vector& arrays, std::size_t row) {
    const Slice slice = Rows<Slice>(arrays)[row];
    return {arrays.elements().values<double>() + slice.begin, slice.size};
}

Type numbers_parameter(const CallSite& call, std::size_t index) {
    const Type& element = array_argument(call, index).element();
    call.require((element.is_number() || element.is_enum() || element.id() == TypeId::nothing) &&
                 !element.is_nullable());
    return Type::array(TypeId::float64);
}

/// Removing or adding an element costs its weight. Replacing one costs 1 without weights, and else both weights.
double edit_distance(Selection from, Selection to, Numbers from_weights, Numbers to_weights, bool is_weighted) {
    constexpr std::size_t max_steps = 1'000'000'000;
    if (from.size() * to.size() > max_steps) {
        throw Error(SqlState::program_limit_exceeded,
                    "the edit distance of arrays of {} and {} elements would take more than {} steps", from.size(),
                    to.size(), max_steps);
    }
    CountedVector<double> costs(from.size() + 1, 0);
    for (std::size_t i = 0; i < from.size(); ++i) {
        costs[i + 1] = costs[i] + (is_weighted ? from_weights[i] : 1);
    }
    for (std::size_t j = 0; j < to.size(); ++j) {
        const double added = is_weighted ? to_weights[j] : 1;
        double diagonal = std::exchange(costs[0], costs[0] + added);
        for (std::size_t i = 0; i < from.size(); ++i) {
            const double removed = is_weighted ? from_weights[i] : 1;
            const double replaced = from[i] == to[j] ? 0 : is_weighted ? removed + added : 1;
            diagonal =
                std::exchange(costs[i + 1], std::min({costs[i] + removed, costs[i + 1] + added, diagonal + replaced}));
        }
    }
    return costs.back();
}

enum class Edits : std::uint8_t { counted, weighted, similarity };

Vector compare_by_edits(Arguments arguments, Edits edits, const std::string& function) {
    const KeyedArrays keyed(arguments.first(2));
    if (edits == Edits::counted) {
        return generate<std::uint32_t>(arguments[0].size(), [&](std::size_t row) {
            return edit_distance(keyed.keys(0, row), keyed.keys(1, row), {}, {}, false);
        });
    }
    aligned(std::array{arguments[0], arguments[2]}, function);
    aligned(std::array{arguments[1], arguments[3]}, function);
    return generate<double>(arguments[0].size(), [&](std::size_t row) {
        const Numbers from = numbers_in(arguments[2], row);
        const Numbers to = numbers_in(arguments[3], row);
        const double distance = edit_distance(keyed.keys(0, row), keyed.keys(1, row), from, to, true);
        const double total = std::reduce(from.begin(), from.end()) + std::reduce(to.begin(), to.end());
        return edits == Edits::weighted ? distance : total == 0 ? 1 : 1 - distance / total;
    });
}

BindFunction comparing(Edits edits) {
    return [edits](const CallSite& call) -> BoundFunction {
        call.require_count(edits == Edits::counted ? 2 : 4);
        std::vector<Type> parameters(2,
                                     call.common_type_of(std::array{array_argument(call, 0), array_argument(call, 1)}));
        for (std::size_t i = 2; i < call.size(); ++i) {
            parameters.push_back(numbers_parameter(call, i));
        }
        return {.result = edits == Edits::counted ? TypeId::uint32 : TypeId::float64,
                .parameters = parameters,
                .kernel = [edits, name = call.name()](
                              Arguments arguments,
                              std::size_t /*rows*/) { return compare_by_edits(arguments, edits, name); },
                .may_throw = true};
    };
}

/// The scores and the labels, by falling score.
std::vector<Vector> ranked(Arguments arguments, std::string_view function) {
    std::vector<Vector> dense = aligned(arguments.first(2), function);
    const Positions order = order_within(dense[0], true);
    for (Vector& arrays : dense) {
        arrays = with_elements(arrays, arrays.elements().take(order));
    }
    return dense;
}

/// What is known of the rows outside a part of a curve, so that the areas of the parts add up.
struct Outside {
    double higher_positives = 0;
    double higher_negatives = 0;
    std::optional<double> all_positives;
    std::optional<double> all_negatives;
};

Outside outside_of(Numbers given, std::size_t size) {
    if (given.size() != size || std::ranges::any_of(given, [](double count) { return count < 0; })) {
        throw Error(SqlState::invalid_parameter_value,
                    "the offsets of a partial area must be {} numbers, none of them negative", size);
    }
    const auto unless_zero = [](double count) { return count == 0 ? std::nullopt : std::optional(count); };
    return {given[0], given[1], unless_zero(given[2]), unless_zero(given.back())};
}

double area_under(Numbers scores, Numbers labels, const Outside& outside, bool is_roc, bool scales) {
    double positives = outside.higher_positives;
    double negatives = outside.higher_negatives;
    double area = 0;
    for (std::size_t i = 0; i < scores.size();) {
        const double positives_before = positives;
        const double negatives_before = negatives;
        do {
            ++(labels[i] > 0 ? positives : negatives);
            ++i;
        } while (i < scores.size() && scores[i] == scores[i - 1]);
        area += is_roc ? (negatives - negatives_before) * (positives + positives_before) / 2
                       : (positives - positives_before) * positives / (positives + negatives);
    }
    const double all_positives = outside.all_positives.value_or(positives);
    if (!is_roc) {
        return all_positives == 0 ? 0 : area / all_positives;
    }
    return scales ? area / all_positives / outside.all_negatives.value_or(negatives) : area;
}

BindFunction area(bool is_roc) {
    return [is_roc](const CallSite& call) -> BoundFunction {
        const std::size_t offsets = is_roc ? 3 : 2;
        call.require_count(2, offsets + 1);
        const bool scales = !is_roc || call.size() < 3 || call.constant_integer(2) != 0;
        std::vector<Type> parameters;
        parameters.reserve(call.size());
        for (std::size_t i = 0; i < call.size(); ++i) {
            parameters.push_back(is_roc && i == 2 ? call.type(i) : numbers_parameter(call, i));
        }
        const auto kernel = [=, name = call.name()](Arguments arguments, std::size_t rows) {
            const std::vector<Vector> dense = ranked(arguments, name);
            return generate<double>(rows, [&](std::size_t row) {
                const Outside outside = offsets < arguments.size()
                                            ? outside_of(numbers_in(arguments[offsets], row), offsets + 1)
                                            : Outside();
                return area_under(numbers_in(dense[0], row), numbers_in(dense[1], row), outside, is_roc, scales);
            });
        };
        return {.result = TypeId::float64, .parameters = parameters, .kernel = kernel, .may_throw = true};
    };
}

/// The Gini coefficient of each array of labels, in its order.
Vector gini(const Vector& arrays) {
    return generate<double>(arrays.size(), [&](std::size_t row) {
        const Numbers labels = numbers_in(arrays, row);
        const double total = std::reduce(labels.begin(), labels.end());
        double running = 0;
        double shares = 0;
        for (const double label : labels) {
            shares += (running += label) / total;
        }
        const auto size = static_cast<double>(labels.size());
        return ((size + 1) / 2 - shares) / -size;
    });
}

BoundFunction bind_normalized_gini(const CallSite& call) {
    call.require_count(2);
    const auto kernel = [](Arguments arguments, std::size_t rows) {
        const Vector predicted = gini(ranked(arguments, "arrayNormalizedGini")[1]);
        const Vector ideal = gini(ranked(std::array{arguments[1], arguments[1]}, "arrayNormalizedGini")[1]);
        return tuples_of({predicted, ideal, map_pairs<double, double>(predicted, ideal, std::divides())}, rows);
    };
    return {.result = Type::tuple(std::vector<Type>(3, TypeId::float64)),
            .parameters = {numbers_parameter(call, 0), numbers_parameter(call, 1)},
            .kernel = kernel,
            .may_throw = true};
}

}  // namespace

void register_array_score_functions(FunctionRegistry& registry) {
    registry.add({.name = "arrayLevenshteinDistance",
                  .takes = "array, array",
                  .summary = "How many elements must be added, removed or replaced to make one of the other.",
                  .example = {"arrayLevenshteinDistance([1, 2, 3], [1, 4])", "2"},
                  .bind = comparing(Edits::counted)});
    registry.add({.name = "arrayLevenshteinDistanceWeighted",
                  .takes = "array, array, weights, weights",
                  .summary = "The least weight of the elements to remove and to add.",
                  .example = {"arrayLevenshteinDistanceWeighted([1, 2], [1], [1, 3], [1])", "3"},
                  .bind = comparing(Edits::weighted)});
    registry.add({.name = "arraySimilarity",
                  .takes = "array, array, weights, weights",
                  .summary = "From 0 to 1: the share of the weight that needs no edit.",
                  .example = {"arraySimilarity([1, 2], [1], [1, 6], [1])", "0.25"},
                  .bind = comparing(Edits::similarity)});
    registry.add({.name = "arrayROCAUC",
                  .aliases = {"arrayAUC"},
                  .takes = "scores, labels[, scale[, offsets]]",
                  .summary = "The area under the receiver operating characteristic. Labels above 0 are positive.",
                  .example = {"arrayROCAUC([1, 2, 3, 4], [0, 1, 0, 1])", "0.75"},
                  .bind = area(true)});
    registry.add({.name = "arrayAUCPR",
                  .aliases = {"arrayPRAUC"},
                  .takes = "scores, labels[, offsets]",
                  .summary = "The area under the curve of precision and recall.",
                  .example = {"arrayAUCPR([1, 2], [1, 0])", "0.5"},
                  .bind = area(false)});
    registry.add({.name = "arrayNormalizedGini",
                  .takes = "scores, labels",
                  .summary = "The Gini coefficients of the labels by score and by themselves, and their ratio.",
                  .example = {"arrayNormalizedGini([1, 2], [0, 1])", "(0.25,0.25,1)"},
                  .bind = bind_normalized_gini});
}

}  // namespace howdah
