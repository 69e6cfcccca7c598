// The six comparisons. Each is `==`, `<` or `<=`, with its arguments swapped or its result flipped.
#include <cmath>

#include "core/ordering.h"
#include "exec/functions/comparison_key.h"
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/kernel.h"
#include "exec/functions/numbers/comparison_types.h"
#include "exec/functions/numbers/families.h"

namespace howdah {
namespace {

enum class Test : std::uint8_t { equal, less, less_or_equal };

struct Comparison {
    Test test = Test::equal;
    bool swaps = false;
    bool flips = false;

    bool holds(std::partial_ordering order) const {
        return (test == Test::equal ? order == 0 : test == Test::less ? order < 0 : order <= 0) != flips;
    }
};

template <typename T>
Vector compare_equal(const Vector& left, const Vector& right, bool flips) {
    return map_pairs<bool, T>(left, right, [flips](T x, T y) { return (x == y) != flips; });
}

/// Compares the first eight bytes as one word, without a branch. Strings are padded, so shorter ones can be read so.
Vector equals_string(const Vector& strings, std::string_view wanted, bool flips) {
    constexpr std::size_t word = sizeof(std::uint64_t);
    if (wanted.empty()) {
        return map_values<bool, std::string_view>(strings,
                                                  [=](std::string_view text) { return text.empty() != flips; });
    }
    const auto head_of = [unused = 8 * (word - std::min(wanted.size(), word))](const char* bytes) {
        std::uint64_t head = 0;
        std::memcpy(&head, bytes, word);
        return head << unused;
    };
    const auto starts_alike = [=, head = head_of(wanted.data())](std::string_view text) -> bool {
        const bool has_size = text.size() == wanted.size();
        return has_size & (head_of(has_size ? text.data() : wanted.data()) == head);
    };
    if (wanted.size() <= word) {
        return map_values<bool, std::string_view>(strings,
                                                  [=](std::string_view text) { return starts_alike(text) != flips; });
    }
    return map_values<bool, std::string_view>(
        strings, [=](std::string_view text) { return (starts_alike(text) && text == wanted) != flips; });
}

template <typename T>
Vector compare_less(const Vector& left, const Vector& right, bool flips) {
    return map_pairs<bool, T>(left, right, [flips](T x, T y) { return (x < y) != flips; });
}

Vector compare_scalars(const Vector& left, const Vector& right, Comparison comparison) {
    if (comparison.test == Test::equal && left.type().physical() == Physical::string && right.is_constant()) {
        return equals_string(left, right.string_at(0), comparison.flips);
    }
    return visit_scalar(left.type().physical(), [&]<typename T>() {
        if (comparison.test == Test::less) {
            return compare_less<T>(left, right, comparison.flips);
        }
        if (comparison.test == Test::less_or_equal) {
            if constexpr (std::is_floating_point_v<T>) {  // NaN is neither less nor greater.
                return map_pairs<bool, T>(left, right, std::less_equal<T>());
            } else {
                return compare_less<T>(right, left, true);
            }
        }
        if constexpr (std::is_integral_v<T>) {
            return compare_equal<std::make_unsigned_t<T>>(left, right, comparison.flips);
        } else {
            return compare_equal<T>(left, right, comparison.flips);
        }
    });
}

/// A 64-bit integer may lose bits as a float, but that decides only where the two then look equal.
Vector compare_float_and_integer(const Vector& left, const Vector& right, Comparison comparison) {
    const Vector left_floats = convert_numbers(left, Physical::f64);
    const Vector right_floats = convert_numbers(right, Physical::f64);
    const auto exact = [](const Vector& numbers, std::size_t row) -> long double {
        const Value number = numbers.value_at(row);
        if (numbers.type().id() == TypeId::uint128) {
            return static_cast<UInt128>(number.as_integer());
        }
        return number.is_real() ? static_cast<long double>(number.as_real())
                                : static_cast<long double>(number.as_integer());
    };
    return generate<bool>(
        left.size(), [&, x = Rows<double>(left_floats), y = Rows<double>(right_floats)](std::size_t row) {
            const bool is_doubtful = x[row] == y[row] && std::abs(x[row]) >= 0x1p53;
            return comparison.holds(is_doubtful ? exact(left, row) <=> exact(right, row) : x[row] <=> y[row]);
        });
}

/// For numbers that no one type holds, such as Decimals of far-apart scales.
Vector compare_unlike_numbers(const Vector& left, const Vector& right, Comparison comparison) {
    if (left.type().is_float() || right.type().is_float()) {
        return compare_float_and_integer(left, right, comparison);
    }
    const unsigned scale = std::max(left.type().scale(), right.type().scale());
    const auto whole_and_fraction = [scale](const Vector& numbers, std::size_t row) {
        const Int128 number = numbers.value_at(row).as_integer();
        const Int128 one = power_of_ten(numbers.type().scale());
        const bool is_past_signed = number < 0 && !numbers.type().is_signed();
        return std::tuple(is_past_signed, number / one, number % one * power_of_ten(scale - numbers.type().scale()));
    };
    return generate<bool>(left.size(), [&](std::size_t row) {
        return comparison.holds(whole_and_fraction(left, row) <=> whole_and_fraction(right, row));
    });
}

/// Beside a FixedString, zero bytes at the end do not count.
Vector compare_padded(const Vector& left, const Vector& right, Comparison comparison) {
    return compare_scalars(without_trailing_zeros(left), without_trailing_zeros(right), comparison);
}

Vector compare_nested(const Vector& left, const Vector& right, Comparison comparison) {
    return generate<bool>(left.size(),
                          [&](std::size_t row) { return comparison.holds(compare_rows(left, row, right, row) <=> 0); });
}

Vector compare_keys(const Vector& left, const Vector& right, Comparison comparison) {
    return (left.type().is_nested() ? compare_nested : compare_scalars)(equality_key(left), equality_key(right),
                                                                        comparison);
}

Argument field_argument(const Argument& tuple, std::size_t index) {
    const bool has_value = tuple.constant && !tuple.constant->is_null(0);
    return {tuple.type.fields()[index], has_value ? std::optional(field_of(*tuple.constant, index)) : std::nullopt};
}

/// Field by field, from the last: `(a, b) < (c, d)` is `a < c OR (a = c AND b < d)`.
BoundFunction bind_tuples(const CallSite& call, Comparison comparison) {
    const std::size_t size = call.type(0).fields().size();
    call.require(size > 0 && size == call.type(1).fields().size());
    const std::string strict = comparison.test == Test::equal ? "notEquals" : comparison.swaps ? "greater" : "less";
    const bool is_equality = comparison.test == Test::equal && !comparison.flips;
    std::vector<InnerCall> ties;
    std::vector<InnerCall> decisions;
    bool is_nullable = false;
    for (std::size_t i = 0; i < size; ++i) {
        const std::vector fields = {field_argument(call.argument(0), i), field_argument(call.argument(1), i)};
        ties.emplace_back("equals", fields, call.settings());
        decisions.emplace_back(i + 1 == size ? call.name() : strict, fields, call.settings());
        is_nullable = is_nullable || ties.back().result().is_nullable();
    }
    const Type result = predicate_type().nullable(is_nullable);
    const InnerCall both("and", {{result}, {result}}, call.settings());
    const InnerCall either("or", {{result}, {result}}, call.settings());
    const auto compare = [=](const Vector& left, const Vector& right) {
        const auto on_field = [&](const std::vector<InnerCall>& calls, std::size_t i) {
            return calls[i]({field_of(left, i), field_of(right, i)});
        };
        Vector rest = on_field(decisions, size - 1);
        for (std::size_t i = size - 1; i-- > 0;) {
            rest = comparison.flips ? rest : both({on_field(ties, i), rest});
            rest = is_equality ? rest : either({on_field(decisions, i), rest});
        }
        return rest;
    };
    return {.result = result, .kernel = on_pair(compare)};
}

/// The type of a tuple that stands beside a constant string, which is then read as one.
std::optional<Type> tuple_beside_text(const CallSite& call) {
    const std::size_t side = call.type(0).is_string() ? 0 : 1;
    const bool is_text = call.type(side).is_string() && call.is_constant(side);
    return is_text && call.type(1 - side).id() == TypeId::tuple
               ? std::optional(call.type(1 - side).nullable(std::ranges::any_of(call.types(), &Type::is_nullable)))
               : std::nullopt;
}

BoundFunction bind_comparison(const CallSite& call, Comparison comparison) {
    call.require_count(2);
    if (call.type(0).id() == TypeId::tuple && call.type(1).id() == TypeId::tuple) {
        return bind_tuples(call, comparison);
    }
    if (const std::optional<Type> tuple = tuple_beside_text(call)) {
        BoundFunction function = call.bind_as(call.name(), {*tuple, *tuple});
        function.parameters = {*tuple, *tuple};
        return function;
    }
    if (const std::optional<int> order = order_beside_distant_date(call)) {
        return always(predicate_type(),
                      Value::integer(comparison.holds((comparison.swaps ? -*order : *order) <=> 0) ? 1 : 0));
    }
    const std::vector<Type> types = comparison_types(call);
    const bool has_keys = has_comparison_key(types[0]);
    const bool is_padded =
        types[0].id() == TypeId::string && (call.type(0).fixed_length() > 0 || call.type(1).fixed_length() > 0);
    const auto compare = has_keys               ? compare_keys
                         : is_padded            ? compare_padded
                         : types[0] != types[1] ? compare_unlike_numbers
                         : types[0].is_nested() ? compare_nested
                                                : compare_scalars;
    // Under its own name, the planner would take it for a comparison of the stored values.
    return {.name = has_keys ? call.name() + "ByKey" : "",
            .result = predicate_type(),
            .parameters = types,
            .kernel = on_pair([=](const Vector& left, const Vector& right) {
                return comparison.swaps ? compare(right, left, comparison) : compare(left, right, comparison);
            })};
}

BindFunction comparing(Comparison comparison) {
    return [comparison](const CallSite& call) { return bind_comparison(call, comparison); };
}

template <bool IsDistinct>
BoundFunction bind_null_safe(const CallSite& call) {
    call.require_count(2);
    const std::optional<Type> tuple = tuple_beside_text(call);
    // The fields of tuples may be NULL too.
    if (tuple || (call.type(0).id() == TypeId::tuple && call.type(1).id() == TypeId::tuple)) {
        const Type common = tuple ? *tuple : call.common_type_of(call.types());
        return {.result = predicate_type(),
                .parameters = {common, common},
                .kernel = on_pair([](const Vector& left, const Vector& right) {
                    return compare_keys(left, right, {.flips = IsDistinct});
                })};
    }
    const InnerCall equals("equals", {call.argument(0), call.argument(1)}, call.settings());
    const auto compare = [equals](const Vector& left, const Vector& right) {
        const Vector equal = equals({left, right});
        const Vector both_null = map_pairs<bool, std::uint8_t>(null_flags(left), null_flags(right), std::bit_and());
        return map_values<bool, std::uint8_t>(choose(null_flags(equal), both_null, equal.without_nulls()),
                                              [](std::uint8_t is_same) { return (is_same != 0) != IsDistinct; });
    };
    return {.result = predicate_type(), .kernel = on_pair(compare), .may_throw = equals.may_throw()};
}

}  // namespace

void register_comparison_functions(FunctionRegistry& registry) {
    const std::string takes = "value, value of a like type";
    registry.add(
        {.name = "equals",
         .takes = takes,
         .summary = "`a = b`. Numbers compare exactly, and a constant string is read as the other side's type.",
         .example = {"equals(toDate('2024-02-29'), '2024-02-29')", "1"},
         .bind = comparing({Test::equal})});
    registry.add({.name = "notEquals",
                  .takes = takes,
                  .summary = "`a != b`.",
                  .example = {"notEquals(-1, 18446744073709551615)", "1"},
                  .bind = comparing({.test = Test::equal, .flips = true})});
    registry.add({.name = "less",
                  .takes = takes,
                  .summary = "`a < b`. Strings compare by bytes, and tuples and arrays by element.",
                  .example = {"less((1, 'b'), (2, 'a'))", "1"},
                  .bind = comparing({Test::less})});
    registry.add({.name = "lessOrEquals",
                  .takes = takes,
                  .summary = "`a <= b`.",
                  .example = {"lessOrEquals(2, 2.0)", "1"},
                  .bind = comparing({Test::less_or_equal})});
    registry.add({.name = "greater",
                  .takes = takes,
                  .summary = "`a > b`.",
                  .example = {"greater('a', 'b')", "0"},
                  .bind = comparing({.test = Test::less, .swaps = true})});
    registry.add({.name = "greaterOrEquals",
                  .takes = takes,
                  .summary = "`a >= b`.",
                  .example = {"greaterOrEquals([1, 2], [1])", "1"},
                  .bind = comparing({.test = Test::less_or_equal, .swaps = true})});
    registry.add({.name = "isDistinctFrom",
                  .takes = takes,
                  .summary = "`a IS DISTINCT FROM b`: as `!=`, but NULL is a value like any other.",
                  .example = {"isDistinctFrom(1, NULL)", "1"},
                  .bind = bind_null_safe<true>,
                  .handles_nulls = true});
    registry.add({.name = "isNotDistinctFrom",
                  .takes = takes,
                  .summary = "`a IS NOT DISTINCT FROM b`: as `=`, but NULL equals NULL.",
                  .example = {"isNotDistinctFrom(NULL, NULL)", "1"},
                  .bind = bind_null_safe<false>,
                  .handles_nulls = true});
}

}  // namespace howdah
