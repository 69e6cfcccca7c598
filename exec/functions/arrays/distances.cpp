// Norms and distances of vectors, which are arrays or tuples of numbers.
#include <cmath>

#include "exec/functions/arrays/elements.h"

namespace howdah {
namespace {

enum class Metric : std::uint8_t { l1, l2, l2_squared, l_infinity, lp, cosine, dot };

/// Sums in eight lanes, so that the loop vectorises although floats do not add associatively.
template <typename T, typename Term>
T sum_of(std::size_t count, Term term) {
    std::array<T, 8> lanes{};
    std::size_t i = 0;
    for (; i + lanes.size() <= count; i += lanes.size()) {
        for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
            lanes[lane] += term(i + lane);
        }
    }
    T sum = count < lanes.size() ? T{} : std::accumulate(lanes.begin(), lanes.end(), T{});
    for (; i < count; ++i) {
        sum += term(i);
    }
    return sum;
}

template <typename T>
T dot_product(const T* left, const T* right, std::size_t size) {
    return sum_of<T>(size, [=](std::size_t i) { return left[i] * right[i]; });
}

template <typename T>
T measure(Metric metric, double power, const T* left, const T* right, std::size_t size) {
    const auto gap = [=](std::size_t i) { return std::abs(left[i] - right[i]); };
    const auto squares = [=] { return sum_of<T>(size, [=](std::size_t i) { return gap(i) * gap(i); }); };
    T greatest = 0;
    switch (metric) {
        case Metric::l1: return sum_of<T>(size, gap);
        case Metric::l2: return std::sqrt(squares());
        case Metric::l2_squared: return squares();
        case Metric::lp:
            return std::pow(sum_of<double>(size, [=](std::size_t i) { return std::pow(gap(i), power); }), 1 / power);
        case Metric::dot: return dot_product(left, right, size);
        case Metric::cosine:
            return 1 - dot_product(left, right, size) /
                           std::sqrt(dot_product(left, left, size) * dot_product(right, right, size));
        case Metric::l_infinity:
            for (std::size_t i = 0; i < size; ++i) {
                greatest = std::max(greatest, gap(i));
            }
    }
    return greatest;
}

/// `compute(left, right, size)` for each row. With one column, `right` is the origin.
template <typename T, typename Compute>
Vector for_each_pair(Arguments vectors, const std::string& function, Compute compute) {
    const Rows<Slice> lefts(vectors.front());
    const Rows<Slice> rights(vectors.back());
    CountedVector<T> origin;
    return generate<T>(vectors[0].size(), [&](std::size_t row) {
        const std::size_t size = lefts[row].size;
        if (size != rights[row].size) {
            throw Error(SqlState::array_subscript_error,
                        "the vectors of {} must have equal sizes, but have {} and {} elements", function, size,
                        rights[row].size);
        }
        if (vectors.size() == 1 && origin.size() < size) {
            origin.resize(size, 0);
        }
        return compute(vectors[0].elements().values<T>() + lefts[row].begin,
                       vectors.size() == 1 ? origin.data() : vectors[1].elements().values<T>() + rights[row].begin,
                       size);
    });
}

Vector as_arrays(const Vector& vectors, const Type& number) {
    if (vectors.type().id() != TypeId::tuple) {
        return vectors;
    }
    const Vector flat = vectors.flatten();
    return arrays_of(number, flat.fields(), flat.size());
}

/// What the first `count` arguments are computed in. Arrays of Float32 stay so, and a dot product of integers is exact.
Type working_type(const CallSite& call, std::size_t count, Metric metric) {
    std::vector<Type> numbers;
    for (std::size_t i = 0; i < count; ++i) {
        const Type& type = call.type(i);
        call.require(type.id() == call.type(0).id());
        std::ranges::copy(type.id() == TypeId::tuple ? type.fields() : std::span(&array_argument(call, i).element(), 1),
                          std::back_inserter(numbers));
    }
    call.require(std::ranges::all_of(numbers, [](const Type& type) {
        return (type.is_number() || type.id() == TypeId::nothing) && !type.is_nullable();
    }));
    if (metric == Metric::dot && std::ranges::all_of(numbers, &Type::is_integer)) {
        return Type::integer(std::ranges::any_of(numbers, &Type::is_signed), 8);
    }
    const bool is_single = call.type(0).id() == TypeId::array &&
                           std::ranges::all_of(numbers, [](const Type& type) { return type.id() == TypeId::float32; });
    return is_single ? TypeId::float32 : TypeId::float64;
}

double power_of(const CallSite& call, std::size_t index) {
    call.require(call.type(index).is_number() && call.is_constant(index));
    const double power =
        cast_vector(*call.argument(index).constant, TypeId::float64, CastMode::convert, call.settings())
            .value_at(0)
            .as_real();
    if (!std::isfinite(power) || power < 1) {
        throw Error(SqlState::invalid_parameter_value, "the p of {} must be finite and at least 1, not {}", call.name(),
                    power);
    }
    return power;
}

/// A norm if `count` is 1, and a distance if it is 2.
BindFunction measuring(Metric metric, std::size_t count) {
    return [=](const CallSite& call) {
        call.require_count(count + (metric == Metric::lp ? 1 : 0));
        const Type number = working_type(call, count, metric);
        const double power = metric == Metric::lp ? power_of(call, count) : 0;
        BoundFunction function{.result = number, .may_throw = count > 1};
        for (std::size_t i = 0; i < count; ++i) {
            const Type& type = call.type(i);
            function.parameters.push_back(type.id() == TypeId::tuple
                                              ? Type::tuple(std::vector(type.fields().size(), number))
                                              : Type::array(number));
        }
        function.kernel = [=, name = call.name()](Arguments arguments, std::size_t /*rows*/) {
            std::vector<Vector> vectors;
            for (const Vector& argument : arguments.first(count)) {
                vectors.push_back(as_arrays(argument, number));
            }
            const auto compute = [=](const auto* left, const auto* right, std::size_t size) {
                return measure(metric, power, left, right, size);
            };
            return number.is_integer() ? for_each_pair<std::uint64_t>(vectors, name, dot_product<std::uint64_t>)
                   : number.id() == TypeId::float32 ? for_each_pair<float>(vectors, name, compute)
                                                    : for_each_pair<double>(vectors, name, compute);
        };
        return function;
    };
}

BindFunction normalizing(Metric metric) {
    return [metric](const CallSite& call) {
        BoundFunction function = measuring(metric, 1)(call);
        const Type number = std::exchange(function.result, function.parameters[0]);
        const InnerCall divide("divide", {{number}, {number}}, call.settings());
        function.kernel = [=, norm = function.kernel](Arguments arguments, std::size_t rows) {
            const Vector norms = norm(arguments, rows);
            if (arguments[0].type().id() == TypeId::array) {
                const Vector dense = without_gaps(arguments[0]);
                return with_elements(dense, cast_vector(divide({dense.elements(), for_each_element(norms, dense)}),
                                                        number, CastMode::convert, {}));
            }
            std::vector<Vector> fields;
            for (std::size_t i = 0; i < arguments[0].fields().size(); ++i) {
                fields.push_back(divide({field_of(arguments[0], i), norms}));
            }
            return tuples_of(std::move(fields), rows);
        };
        return function;
    };
}

struct Norm {
    std::string name;
    Metric metric;
    std::string meaning;
    /// Of (3, -4), and of (0, 2) normalised.
    std::string result;
};

void register_norm(FunctionRegistry& registry, const Norm& norm) {
    const std::string takes = norm.metric == Metric::lp ? ", p" : "";
    const std::string given = norm.metric == Metric::lp ? ", 1)" : ")";
    registry.add({.name = norm.name + "Norm",
                  .aliases = {"norm" + norm.name},
                  .takes = "vector" + takes,
                  .summary = "The length of an array or a tuple of numbers: " + norm.meaning + ".",
                  .example = {norm.name + "Norm([3, -4]" + given, norm.result},
                  .bind = measuring(norm.metric, 1)});
    registry.add({.name = norm.name + "Distance",
                  .aliases = {"distance" + norm.name},
                  .takes = "vector, vector" + takes,
                  .summary = "The " + norm.name + "Norm of the difference.",
                  .example = {norm.name + "Distance((4, 1), (1, 5)" + given, norm.result},
                  .bind = measuring(norm.metric, 2)});
    if (norm.metric != Metric::l2_squared) {
        registry.add({.name = norm.name + "Normalize",
                      .aliases = {"normalize" + norm.name},
                      .takes = "vector" + takes,
                      .summary = "The vector divided by its " + norm.name + "Norm.",
                      .example = {norm.name + "Normalize((0, 2)" + given, "(0,1)"},
                      .bind = normalizing(norm.metric)});
    }
}

}  // namespace

void register_array_distance_functions(FunctionRegistry& registry) {
    register_norm(registry, {"L1", Metric::l1, "the sum of the magnitudes", "7"});
    register_norm(registry, {"L2", Metric::l2, "the root of the sum of the squares", "5"});
    register_norm(registry, {"L2Squared", Metric::l2_squared, "the sum of the squares", "25"});
    register_norm(registry, {"Linf", Metric::l_infinity, "the greatest magnitude", "4"});
    register_norm(registry, {"Lp", Metric::lp, "the p-th root of the sum of the magnitudes' p-th powers", "7"});
    registry.add({.name = "cosineDistance",
                  .takes = "vector, vector",
                  .summary = "1 less the cosine of the angle between them.",
                  .example = {"cosineDistance([1, 0], [0, 1])", "1"},
                  .bind = measuring(Metric::cosine, 2)});
    registry.add({.name = "dotProduct",
                  .aliases = {"arrayDotProduct", "scalarProduct"},
                  .takes = "vector, vector",
                  .summary = "The sum of the products of their elements.",
                  .example = {"dotProduct([1, 2], [3, 4])", "11"},
                  .bind = measuring(Metric::dot, 2)});
}

}  // namespace howdah
