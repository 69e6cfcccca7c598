// Sums, extremes and other aggregates of each array's elements.
#include "core/ordering.h"
#include "exec/aggregates/aggregate.h"
#include "exec/aggregates/aggregator.h"
#include "exec/binder/literals.h"
#include "exec/functions/arrays/elements.h"
#include "exec/functions/conversion/conversion.h"
#include "sql/parser.h"

namespace howdah {
namespace {

const Type& element_of_sole_array(const CallSite& call) {
    call.require_count(1);
    return array_argument(call, 0).element();
}

Type sum_type_of(const CallSite& call) {
    const Type& element = element_of_sole_array(call);
    call.require(!element.is_nullable() && (element.is_number() || element.id() == TypeId::nothing));
    return sum_type(element);
}

/// A function of arrays of numbers, which it casts to `work`. `compute` is given a type that adds them with
/// wrap-around.
template <typename Compute>
BoundFunction over_numbers(const Type& work, const Type& result, Compute compute) {
    return {.result = result, .parameters = {Type::array(work)}, .kernel = on_first([=](const Vector& arrays) {
                                                                     return visit_sum(work, [&]<typename T>() {
                                                                         return compute.template operator()<T>(arrays);
                                                                     });
                                                                 })};
}

template <typename T, typename Operation>
Vector accumulate(const Vector& arrays, T initial, Operation operation) {
    return map_values<T, Slice>(arrays, [=, values = arrays.elements().values<T>()](Slice slice) {
        return std::accumulate(values + slice.begin, values + slice.begin + slice.size, initial, operation);
    });
}

/// Differences of running sums: no loop depends on the size of an array.
Vector sum_integers(const Vector& arrays) {
    const Vector dense = without_gaps(arrays);
    CountedVector<std::uint64_t> before(dense.elements().size() + 1);
    visit_integer(dense.elements().type().physical(), [&]<typename T>() {
        const T* values = dense.elements().values<T>();

        before[0] = 0;
        std::inclusive_scan(values, values + before.size() - 1, before.begin() + 1, std::plus(), std::uint64_t{0});
    });
    return map_values<std::uint64_t, Slice>(
        dense, [sums = before.data()](Slice slice) { return sums[slice.begin + slice.size] - sums[slice.begin]; });
}

BoundFunction bind_sum(const CallSite& call) {
    const Type result = sum_type_of(call);
    if (call.type(0).element().is_integer()) {
        return {.result = result, .kernel = on_first(sum_integers)};
    }
    return over_numbers(result, result,
                        []<typename T>(const Vector& arrays) { return accumulate(arrays, T{}, std::plus()); });
}

BoundFunction over_floats(const CallSite& call, Vector (*compute)(const Vector& arrays)) {
    sum_type_of(call);
    return {.result = TypeId::float64, .parameters = {Type::array(TypeId::float64)}, .kernel = on_first(compute)};
}

BoundFunction bind_average(const CallSite& call) {
    return over_floats(call, [](const Vector& arrays) {
        const Vector sums = accumulate(arrays, 0.0, std::plus());
        return generate<double>(arrays.size(),
                                [totals = sums.values<double>(), slices = Rows<Slice>(arrays)](std::size_t row) {
                                    return totals[row] / std::max(slices[row].size, 1U);
                                });
    });
}

BoundFunction bind_product(const CallSite& call) {
    return over_floats(call, [](const Vector& arrays) {
        const Vector is_empty = map_values<bool, Slice>(arrays, [](Slice slice) { return slice.size == 0; });
        return choose(is_empty, Vector::defaults(TypeId::float64, arrays.size()),
                      accumulate(arrays, 1.0, std::multiplies()));
    });
}

/// Each result is `step(the result before, the element before, the element)`, or `first(the element)`.
template <typename T, typename First, typename Step>
Vector scan(const Vector& arrays, First first, Step step) {
    const Vector dense = without_gaps(arrays);
    Vector results = Vector::allocate(dense.elements().type(), dense.elements().size());
    const T* values = dense.elements().values<T>();
    T* out = results.mutable_values<T>();
    for (const Slice slice : slices_of(dense)) {
        T running{};
        for (const std::uint32_t i : positions_in(slice)) {
            out[i] = running = i == slice.begin ? first(values[i]) : step(running, values[i - 1], values[i]);
        }
    }
    return with_elements(dense, results);
}

BindFunction running_sum(bool stays_non_negative) {
    return [stays_non_negative](const CallSite& call) {
        const Type sum = sum_type_of(call);
        const bool clamps = stays_non_negative && sum.is_signed();
        return over_numbers(sum, Type::array(sum), [clamps]<typename T>(const Vector& arrays) {
            const auto clamp = [clamps](T value) {
                if constexpr (std::is_floating_point_v<T>) {
                    return clamps && value < 0 ? 0 : value;
                } else {
                    return clamps && static_cast<std::make_signed_t<T>>(value) < 0 ? 0 : value;
                }
            };
            return scan<T>(arrays, clamp, [clamp](T total, T /*before*/, T value) { return clamp(total + value); });
        });
    };
}

BoundFunction bind_difference(const CallSite& call) {
    const Type& element = element_of_sole_array(call);
    call.require(!element.is_nullable() && (element.is_number() || element.is_date() || element.is_date_time()));
    const Type number = number_behind(element).value_or(element);
    const Type result = number.is_float()          ? TypeId::float64
                        : number.is_integer()      ? Type::integer(true, std::min<std::size_t>(2 * width_of(number), 8))
                        : number.is_wide_integer() ? Type::integer(true, 16)
                                                   : number.bare();
    const Type work = result.is_integer() ? TypeId::int64 : result;
    return followed_by(over_numbers(work, Type::array(work),
                                    []<typename T>(const Vector& arrays) {
                                        return scan<T>(
                                            arrays, [](T /*value*/) { return T{}; },
                                            [](T /*last*/, T before, T value) { return value - before; });
                                    }),
                       Type::array(result), [result](const Vector& arrays) {
                           return result.is_integer()
                                      ? with_elements(arrays, convert_numbers(arrays.elements(), result.physical()))
                                      : arrays;
                       });
}

template <typename Order>
Vector extremes(const Vector& arrays) {
    const Vector& elements = arrays.elements();
    if (elements.type().is_integer() && !elements.type().is_nullable()) {
        return visit_integer(elements.type().physical(), [&]<typename T>() {
            return map_values<T, Slice>(arrays, [values = elements.values<T>()](Slice slice) {
                T best = slice.size == 0 ? 0 : values[slice.begin];
                for (const T value : std::span(values + slice.begin, slice.size)) {
                    best = Order()(value, best) ? value : best;
                }
                return best;
            });
        });
    }
    const auto pick = [&](auto is_better) {
        Positions best(arrays.size(), missing_row);
        for (std::size_t row = 0; row < best.size(); ++row) {
            for (const std::uint32_t i : positions_in(Rows<Slice>(arrays)[row])) {
                best[row] =
                    !elements.is_null(i) && (best[row] == missing_row || is_better(i, best[row])) ? i : best[row];
            }
        }
        return take_or_default(elements, best);
    };
    if (elements.type().is_nested()) {
        return pick([&](std::uint32_t one, std::uint32_t other) {
            return Order()(compare_rows(elements, one, elements, other), 0);
        });
    }
    return visit_scalar(elements.type().physical(), [&]<typename T>() {
        // Any number is better than NaN, which alone differs from itself.
        return pick([values = elements.values<T>()](std::uint32_t one, std::uint32_t other) {
            return Order()(values[one], values[other]) ||
                   (std::is_floating_point_v<T> && std::not_equal_to()(values[other], values[other]));
        });
    });
}

template <typename Order>
BoundFunction bind_extreme(const CallSite& call) {
    return {.result = element_of_sole_array(call).low_cardinality(false), .kernel = on_first(extremes<Order>)};
}

ExpressionPointer bind_written_constant(const ast::Expression& written, const CallSite& call) {
    if (const auto* literal = written.as<ast::Literal>()) {
        return binder::bind_literal(*literal, nullptr, false);
    }
    const auto* inner = written.as<ast::Call>();
    call.require(inner != nullptr);
    Expressions arguments;
    for (const ast::ExpressionPtr& argument : inner->arguments) {
        arguments.push_back(bind_written_constant(*argument, call));
    }
    ExpressionPointer value = make_call(inner->name, std::move(arguments), call.settings());
    call.require(value->is_constant());
    return value;
}

/// The aggregate that the first argument spells, as in `quantile(0.9)`, over the elements of those from `first` on.
AggregatePointer aggregate_named(const CallSite& call, std::size_t first) {
    std::string name = call.constant_string(0);
    std::vector<Vector> constants;
    if (name.find('(') != std::string::npos) {
        const ast::ExpressionPtr written = parse_expression(name);
        const auto* spelled = written->as<ast::Call>();
        call.require(spelled != nullptr);
        name = spelled->name;
        for (const ast::ExpressionPtr& argument : spelled->arguments) {
            constants.push_back(bind_written_constant(*argument, call)->constant);
        }
    }
    std::vector<Type> elements;
    for (std::size_t i = first; i < std::max(call.size(), first + 1); ++i) {
        elements.push_back(array_argument(call, i).element());
    }
    return bind_aggregate(name, elements, constants, false, {});
}

/// Each array is a group, and a run of rows of it.
Vector reduce(const BoundAggregate& aggregate, Arguments arrays) {
    const std::vector<Vector> dense = aligned(arrays, "arrayReduce");
    Positions groups;
    Positions ends;
    const std::span<const Slice> slices = slices_of(dense[0]);
    for (std::uint32_t row = 0; row < slices.size(); ++row) {
        if (slices[row].size > 0) {
            groups.push_back(row);
            ends.push_back(slices[row].begin + slices[row].size);
        }
    }
    const std::unique_ptr<States> states = aggregate.aggregator->make_states();
    states->resize(slices.size());
    if (!groups.empty()) {
        states->add(elements_of(dense), {.ids = groups, .run_ends = ends.data()});
    }
    return states->results(all_positions(slices.size()));
}

std::vector<Type> with_arrays_for(const BoundAggregate& aggregate, std::vector<Type> leading) {
    std::ranges::transform(aggregate.parameters, std::back_inserter(leading), Type::array);
    return leading;
}

BoundFunction bind_reduce(const CallSite& call) {
    const AggregatePointer aggregate = aggregate_named(call, 1);
    return {.result = aggregate->result,
            .parameters = with_arrays_for(*aggregate, {call.type(0)}),
            .kernel = [aggregate](Arguments arguments,
                                  std::size_t /*rows*/) { return reduce(*aggregate, arguments.subspan(1)); },
            .may_throw = true};
}

Vector reduce_in_ranges(const BoundAggregate& aggregate, const Vector& given_ranges, Arguments arrays) {
    const Vector ranges = without_gaps(given_ranges);
    const Positions owners = owners_of(ranges);
    const auto* offsets = ranges.elements().fields()[0].values<std::int64_t>();
    const auto* lengths = ranges.elements().fields()[1].values<std::int64_t>();
    std::vector<Vector> parts;
    for (const Vector& dense : aligned(arrays, "arrayReduceInRanges")) {
        CountedVector<Slice> slices(owners.size());
        fill_rows(slices.data(), slices.size(), [&](std::size_t i) {
            const Slice whole = slices_of(dense)[owners[i]];
            return offsets[i] < -std::int64_t{whole.size} ? Slice() : part_of(whole, offsets[i], lengths[i]);
        });
        parts.push_back(arrays_from(std::move(slices), dense.elements()));
    }
    return with_elements(ranges, reduce(aggregate, parts));
}

BoundFunction bind_reduce_in_ranges(const CallSite& call) {
    const AggregatePointer aggregate = aggregate_named(call, 2);
    const Type& range = array_argument(call, 1).element();
    call.require(range.id() == TypeId::tuple && range.fields().size() == 2 &&
                 std::ranges::all_of(range.fields(), &Type::is_integer));
    return {.result = Type::array(aggregate->result),
            .parameters =
                with_arrays_for(*aggregate, {call.type(0), Type::array(Type::tuple({TypeId::int64, TypeId::int64}))}),
            .kernel =
                [aggregate](Arguments arguments, std::size_t /*rows*/) {
                    return reduce_in_ranges(*aggregate, arguments[1], arguments.subspan(2));
                },
            .may_throw = true};
}

}  // namespace

void register_array_sum_functions(FunctionRegistry& registry) {
    registry.add({.name = "arraySum",
                  .takes = "[lambda, ]array of numbers, ...",
                  .summary = "The sum of the elements, or of the lambda's values.",
                  .example = {"arraySum([200, 100])", "300"},
                  .bind = bind_sum});
    registry.add({.name = "arrayAvg",
                  .takes = "[lambda, ]array of numbers, ...",
                  .summary = "The mean, or 0 for an empty array.",
                  .example = {"arrayAvg([1, 2])", "1.5"},
                  .bind = bind_average});
    registry.add({.name = "arrayProduct",
                  .takes = "[lambda, ]array of numbers, ...",
                  .summary = "The product as a Float64, or 0 for an empty array.",
                  .example = {"arrayProduct([2, 3])", "6"},
                  .bind = bind_product});
    registry.add({.name = "arrayMin",
                  .takes = "[lambda, ]array, ...",
                  .summary = "The least that is not NULL, or the default.",
                  .example = {"arrayMin(x -> -x, [1, 2])", "-2"},
                  .bind = bind_extreme<std::less<>>});
    registry.add({.name = "arrayMax",
                  .takes = "[lambda, ]array, ...",
                  .summary = "The greatest that is not NULL, or the default.",
                  .example = {"arrayMax(['a', 'b'])", "b"},
                  .bind = bind_extreme<std::greater<>>});
    registry.add({.name = "arrayCumSum",
                  .takes = "[lambda, ]array of numbers, ...",
                  .summary = "The running sums.",
                  .example = {"arrayCumSum([1, 2, 3])", "[1,3,6]"},
                  .bind = running_sum(false)});
    registry.add({.name = "arrayCumSumNonNegative",
                  .takes = "[lambda, ]array of numbers, ...",
                  .summary = "The running sums, which start again from 0 where they would fall below it.",
                  .example = {"arrayCumSumNonNegative([1, -4, 2])", "[1,0,2]"},
                  .bind = running_sum(true)});
    registry.add({.name = "arrayDifference",
                  .takes = "array of numbers or times",
                  .summary = "Each element less the one before it. The first gives 0.",
                  .example = {"arrayDifference([1, 4, 2])", "[0,3,-2]"},
                  .bind = bind_difference});
    registry.add({.name = "arrayReduce",
                  .takes = "aggregate function's name, array, ...",
                  .summary = "An aggregate function of the elements.",
                  .example = {"arrayReduce('quantileExact(0.5)', [1, 7, 9])", "7"},
                  .bind = bind_reduce});
    registry.add({.name = "arrayReduceInRanges",
                  .takes = "aggregate function's name, array of (offset, length), array, ...",
                  .summary = "An aggregate function of each of these slices.",
                  .example = {"arrayReduceInRanges('sum', [(1, 2), (2, 2)], [1, 2, 3])", "[3,5]"},
                  .bind = bind_reduce_in_ranges});
}

}  // namespace howdah
