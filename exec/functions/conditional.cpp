// Functions that choose among their arguments, and those about NULL.
#include <cmath>
#include <ranges>

#include "core/hash.h"
#include "exec/functions/kernel.h"

namespace howdah {
namespace {

/// The arguments are pairs of a condition and a value, and then the value for when none holds.
Vector first_that_holds(Arguments arguments, std::size_t /*rows*/) {
    Vector result = arguments.back();
    for (std::size_t end = arguments.size() - 1; end > 0; end -= 2) {
        result = choose(arguments[end - 2], arguments[end - 1], result);
    }
    return result;
}

bool is_condition(std::size_t index, std::size_t size) {
    return index % 2 == 0 && index + 1 < size;
}

/// Choices among constant strings are made among their codes, and the result keeps the dictionary for grouping.
Kernel choosing_labels(const std::vector<Value>& labels) {
    const auto dictionary =
        std::make_shared<Dictionary>(Dictionary{.values = Vector::from_values(TypeId::string, labels)});
    dictionary->hashes = map_values<std::uint64_t, std::string_view>(dictionary->values, hash_bytes).buffer();
    return [dictionary](Arguments arguments, std::size_t rows) {
        std::vector<Vector> coded(arguments.begin(), arguments.end());
        for (std::size_t i = 0; i < coded.size(); ++i) {
            if (!is_condition(i, coded.size())) {
                coded[i] = Vector::constant(TypeId::uint32, Value::integer(i / 2), rows);
            }
        }
        return Vector::from_codes(TypeId::string, rows, first_that_holds(coded, rows).flatten().buffer(), dictionary);
    };
}

BoundFunction bind_multi_if(const CallSite& call) {
    call.require(call.size() >= 3 && call.size() % 2 == 1);
    std::vector<Type> choices;
    std::vector<Value> labels;
    for (std::size_t i = 0; i < call.size(); ++i) {
        if (!is_condition(i, call.size())) {
            choices.push_back(call.type(i));
            if (call.is_constant(i) && call.type(i) == TypeId::string) {
                labels.push_back(call.argument(i).constant->value_at(0));
            }
        }
    }
    BoundFunction function = {.result = call.common_type_of(choices), .kernel = first_that_holds};
    for (std::size_t i = 0; i < call.size(); ++i) {
        function.parameters.push_back(is_condition(i, call.size()) ? condition_type(call, i) : function.result);
    }
    if (labels.size() == choices.size()) {
        function.kernel = choosing_labels(labels);
        function.takes_dictionaries = true;
    }
    return function;
}

BoundFunction bind_if(const CallSite& call) {
    call.require_count(3);
    BoundFunction function = bind_multi_if(call);
    for (std::size_t i = 1; i < call.size(); ++i) {
        // As in ClickHouse, a FixedString keeps its padding here, which a cast would drop.
        if (call.type(i).id() == TypeId::fixed_string && function.result.id() == TypeId::string) {
            function.parameters[i] = call.type(i);
        }
    }
    return function;
}

bool fits_mark(const Argument& argument, TypeMark mark) {
    if (argument.type.mark() == mark || argument.type.id() == TypeId::nothing) {
        return true;
    }
    const IntegerRange range = {0, mark == TypeMark::count ? INT64_MAX : 1};
    return argument.constant && argument.type.is_integer() &&
           (argument.constant->is_null(0) || range.contains(argument.constant->value_at(0).as_integer()));
}

BoundFunction bind_coalesce(const CallSite& call) {
    if (call.size() == 0) {
        return always(Type(TypeId::nothing).nullable(), Value());
    }
    const std::vector<Type> types = call.types();
    const bool is_nullable = std::ranges::all_of(types, &Type::is_nullable);
    const Type common = call.common_type_of(types).bare();
    const TypeMark mark = types[0].mark();
    const bool keeps_mark =
        std::ranges::all_of(call.arguments(), [&](const auto& each) { return fits_mark(each, mark); });
    BoundFunction function = {
        .result = common.nullable(is_nullable).marked(keeps_mark && common == types[0].bare() ? mark : TypeMark::none)};
    for (const Type& type : types) {
        function.parameters.push_back(common.nullable(type.is_nullable()));
    }
    function.kernel = [is_nullable](Arguments arguments, std::size_t /*rows*/) {
        Vector result = arguments.back();
        for (std::size_t i = arguments.size() - 1; i-- > 0;) {
            result = choose(null_flags(arguments[i]), result, arguments[i].without_nulls());
        }
        return is_nullable ? result : result.without_nulls();
    };
    return function;
}

BoundFunction bind_if_null(const CallSite& call) {
    call.require_count(2);
    return bind_coalesce(call);
}

BoundFunction bind_null_if(const CallSite& call) {
    call.require_count(2);
    const InnerCall equals("equals", {call.argument(0), call.argument(1)}, call.settings());
    const Type result = call.type(0).nullable();
    const auto hide_equal = [=](const Vector& value, const Vector& unwanted) {
        return choose(equals({value, unwanted}), Vector::defaults(result, value.size()), value);
    };
    return {.result = result, .kernel = on_pair(hide_equal), .may_throw = equals.may_throw()};
}

/// 1 where `test` holds of a float.
template <typename Test>
Vector test_floats(const Vector& values, Test test) {
    return width_of(values.type()) == 4 ? map_values<bool, float>(values, test)
                                        : map_values<bool, double>(values, test);
}

/// A value replaces the best so far unless it is NULL or NaN, or `comparison` holds of the two.
BoundFunction pick_extreme(const CallSite& call, const char* comparison, const Type& type) {
    const InnerCall keeps(comparison, {{type}, {type}}, call.settings());
    const auto pick = [keeps](Arguments arguments, std::size_t /*rows*/) {
        Vector best = arguments[0];
        for (const Vector& next : arguments.subspan(1)) {
            Vector better = choose(keeps({best, next}), best, next);
            if (next.type().is_float()) {
                const Vector is_nan = test_floats(next, [](auto value) { return std::isnan(value); });
                better = choose(is_nan, choose(null_flags(best), next, best), better);
            }
            best = choose(null_flags(next), best, better);
        }
        return best;
    };
    return {.result = type, .parameters = std::vector(call.size(), type), .kernel = pick};
}

BindFunction extreme(bool is_greatest) {
    return [is_greatest](const CallSite& call) {
        call.require(call.size() > 0);
        const char* comparison = is_greatest ? "greaterOrEquals" : "lessOrEquals";
        const std::vector<Type> types = call.types();
        const auto has = [&](TypeId id) { return std::ranges::find(types, id, &Type::id) != types.end(); };
        if (!has(TypeId::int64) || !has(TypeId::uint64) || !std::ranges::all_of(types, &Type::is_integer) ||
            std::ranges::any_of(types, &Type::is_nullable)) {
            return pick_extreme(call, comparison, call.common_type_of(types));
        }
        // No type of 64 bits holds both, but the greatest is never negative, and the least never beyond an Int64.
        return followed_by_cast(pick_extreme(call, comparison, type_storing<Int128>()),
                                is_greatest ? TypeId::uint64 : TypeId::int64, call.settings());
    };
}

BoundFunction bind_is_null(const CallSite& call) {
    call.require_count(1);
    return {.result = predicate_type(), .kernel = on_first(null_flags), .takes_dictionaries = true};
}

BoundFunction bind_is_not_null(const CallSite& call) {
    BoundFunction function = bind_is_null(call);
    function.kernel = on_first(
        [](const Vector& values) { return map_values<bool, std::uint8_t>(null_flags(values), std::logical_not()); });
    return function;
}

BoundFunction bind_assume_not_null(const CallSite& call) {
    call.require_count(1);
    const Type result = call.type(0).nullable(false);
    return {.result = result, .kernel = on_first([result](const Vector& values) {
                                  return choose(null_flags(values), Vector::defaults(result, values.size()),
                                                values.without_nulls());
                              })};
}

BoundFunction bind_to_nullable(const CallSite& call) {
    call.require_count(1);
    return relabel(call.type(0), call.type(0).nullable());
}

/// A predicate: whether the value is NULL or the default of its type.
std::function<Vector(const Vector&)> default_test(const Type& type, const Settings& settings) {
    const Vector zero = Vector::defaults(type.bare(), 1);
    const InnerCall equals("isNotDistinctFrom", {{type.bare()}, {type.bare(), zero}}, settings);
    return [=](const Vector& values) {
        const Vector nulls = null_flags(values);
        return choose(nulls, nulls, equals({values.without_nulls(), zero.repeat(0, values.size())}));
    };
}

BoundFunction bind_is_zero_or_null(const CallSite& call) {
    call.require(call.size() == 1 && (call.type(0).is_number() || call.type(0).id() == TypeId::nothing));
    return {.result = predicate_type(), .kernel = on_first(default_test(call.type(0), call.settings()))};
}

BoundFunction bind_first_non_default(const CallSite& call) {
    call.require(call.size() > 0);
    const Type result = call.common_type_of(call.types());
    BoundFunction function = {.result = result};
    for (const Type& type : call.types()) {
        function.parameters.push_back(result.nullable(type.is_nullable()));
    }
    function.kernel = [result, is_default = default_test(result, call.settings())](Arguments arguments,
                                                                                   std::size_t rows) {
        Vector first = Vector::defaults(result, rows);
        for (const Vector& values : std::views::reverse(arguments)) {
            // The default of a Nullable argument is NULL, so there 0 is a value like any other.
            first = choose(values.type().is_nullable() ? null_flags(values) : is_default(values), first, values);
        }
        return first;
    };
    return function;
}

BoundFunction bind_if_not_finite(const CallSite& call) {
    call.require(call.size() == 2 && call.type(0).is_number());
    const Type result = call.common_type_of(call.types());
    const auto pick = [](const Vector& values, const Vector& fallbacks) {
        if (!values.type().is_float()) {
            return values;
        }
        return choose(test_floats(values, [](auto value) { return std::isfinite(value); }), values, fallbacks);
    };
    return {.result = result, .parameters = {result, result}, .kernel = on_pair(pick)};
}

}  // namespace

void register_conditional_functions(FunctionRegistry& registry) {
    const auto add = [&](FunctionEntry entry) {
        entry.handles_nulls = true;
        registry.add(std::move(entry));
    };
    add({.name = "if",
         .takes = "condition, then, else",
         .summary = "Chooses by a condition, in which NULL is false.",
         .example = {"if(1 < 2, 'yes', 'no')", "yes"},
         .bind = bind_if});
    add({.name = "multiIf",
         .takes = "condition, then, ..., else",
         .summary = "`CASE WHEN`: the value after the first condition that holds.",
         .example = {"multiIf(0, 'a', 1, 'b', 'c')", "b"},
         .bind = bind_multi_if});
    add({.name = "greatest",
         .takes = "value, ...",
         .summary = "The greatest that is not NULL.",
         .example = {"greatest(1, NULL, 300)", "300"},
         .bind = extreme(true)});
    add({.name = "least",
         .takes = "value, ...",
         .summary = "The least that is not NULL.",
         .example = {"least('b', 'a')", "a"},
         .bind = extreme(false)});
    add({.name = "coalesce",
         .takes = "value, ...",
         .summary = "The first that is not NULL.",
         .example = {"coalesce(NULL, 2, 3)", "2"},
         .bind = bind_coalesce});
    add({.name = "ifNull",
         .takes = "value, fallback",
         .summary = "The value, or the fallback if it is NULL.",
         .example = {"ifNull(NULL, 'none')", "none"},
         .bind = bind_if_null});
    add({.name = "nullIf",
         .takes = "value, unwanted",
         .summary = "The value, or NULL if it equals the second.",
         .example = {"nullIf(0, 0)", "NULL"},
         .bind = bind_null_if});
    add({.name = "firstNonDefault",
         .takes = "value, ...",
         .summary = "The first that is not the default of its type.",
         .example = {"firstNonDefault('', 'a', 'b')", "a"},
         .bind = bind_first_non_default});
    registry.add({.name = "ifNotFinite",
                  .takes = "number, fallback",
                  .summary = "The number, or the fallback if it is infinite or NaN.",
                  .example = {"ifNotFinite(1 / 0, 42)", "42"},
                  .bind = bind_if_not_finite});
    add({.name = "isZeroOrNull",
         .takes = "number",
         .summary = "Whether it is 0 or NULL.",
         .example = {"isZeroOrNull(0)", "1"},
         .bind = bind_is_zero_or_null});
    add({.name = "isNull",
         .takes = "value",
         .summary = "`a IS NULL`.",
         .example = {"isNull(NULL)", "1"},
         .bind = bind_is_null});
    add({.name = "isNotNull",
         .takes = "value",
         .summary = "`a IS NOT NULL`.",
         .example = {"isNotNull(NULL)", "0"},
         .bind = bind_is_not_null});
    add({.name = "assumeNotNull",
         .takes = "value",
         .summary = "Drops Nullable from the type. NULL becomes the type's default.",
         .example = {"assumeNotNull(nullIf(7, 7))", "0"},
         .bind = bind_assume_not_null});
    add({.name = "toNullable",
         .takes = "value",
         .summary = "Adds Nullable to the type.",
         .example = {"toTypeName(toNullable(1))", "Nullable(UInt8)"},
         .bind = bind_to_nullable});
}

}  // namespace howdah
