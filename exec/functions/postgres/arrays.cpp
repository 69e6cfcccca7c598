// PostgreSQL's array functions. Arrays have one dimension, and subscripts start at 1, or at 0 for the catalog's
// vectors.
#include "core/big_decimal.h"
#include "core/postgres_types.h"
#include "exec/functions/array_writer.h"
#include "exec/functions/characters.h"
#include "exec/functions/comparison_key.h"
#include "exec/functions/dates/local_time.h"
#include "exec/functions/kernel.h"
#include "exec/functions/postgres/numeric.h"

namespace howdah {
namespace {

using List = Value::List;

constexpr std::size_t max_series_length = 10'000'000;

int lower_bound(const CallSite& call) {
    call.require(call.type(0).id() == TypeId::array);
    return call.type(0).has_flavour() ? 0 : 1;
}

/// `measure(lower, size)`, or NULL for an empty array or another dimension than the first.
BindFunction bound(std::int32_t (*measure)(int lower, std::uint32_t size)) {
    return [measure](const CallSite& call) -> BoundFunction {
        call.require(call.size() == 2 && call.type(1).is_integer());
        const auto compute = [measure, lower = lower_bound(call)](const Vector& arrays, const Vector& dimensions) {
            const Rows<Slice> slices(arrays);
            const Vector missing = generate<bool>(arrays.size(), [&](std::size_t row) {
                return slices[row].size == 0 || Rows<std::int64_t>(dimensions)[row] != 1;
            });
            return generate<std::int32_t>(arrays.size(),
                                          [&](std::size_t row) { return measure(lower, slices[row].size); })
                .with_nulls(missing.buffer());
        };
        return {.result = Type(TypeId::int32).nullable(),
                .parameters = {call.type(0), TypeId::int64},
                .kernel = on_pair(compute)};
    };
}

BoundFunction bind_cardinality(const CallSite& call) {
    return followed_by_cast(call.bind_as("length"), TypeId::int32, call.settings());
}

/// A `name` is subscripted as an array of bytes, from 0.
BoundFunction bind_name_byte() {
    return value_kernel(
        type_of_oid(Oid::character).nullable(), {TypeId::string, TypeId::int64}, [](const Value::List& row) {
            const auto index = static_cast<std::size_t>(row[1].as_integer());
            return index < row[0].as_string().size() ? Value::string(row[0].as_string().substr(index, 1)) : Value();
        });
}

BoundFunction bind_element(const CallSite& call) {
    if (call.type(0).id() != TypeId::array) {
        return call.size() == 2 && call.type(0).flavour() == Oid::name ? bind_name_byte()
                                                                       : call.bind_as("arrayElement");
    }
    call.require(call.size() == 2 && call.type(1).is_integer());
    const Type result = call.type(0).element().nullable();
    const auto pick = [result, lower = lower_bound(call)](const Vector& arrays, const Vector& subscripts) {
        const Vector sources = generate<std::uint32_t>(arrays.size(), [&](std::size_t row) {
            const Slice slice = Rows<Slice>(arrays)[row];
            const std::uint64_t offset = Rows<std::uint64_t>(subscripts)[row] - lower;
            return offset < slice.size ? slice.begin + offset : missing_row;
        });
        return take_or_default(arrays.elements().with_type(result), {sources.values<std::uint32_t>(), sources.size()});
    };
    return {.result = result, .parameters = {call.type(0), TypeId::int64}, .kernel = on_pair(pick)};
}

BoundFunction bind_slice(const CallSite& call) {
    call.require(call.size() == 3 && call.type(1).is_integer() && call.type(2).is_integer());
    const int lower = lower_bound(call);
    return value_kernel(Type::array(call.type(0).element()), {}, [lower](const List& row) {
        const List& elements = row[0].as_list();
        const Int128 begin = std::clamp<Int128>(row[1].as_integer() - lower, 0, elements.size());
        const Int128 end = std::clamp<Int128>(row[2].as_integer() - lower + 1, begin, elements.size());
        return Value::list({elements.begin() + begin, elements.begin() + end});
    });
}

BoundFunction bind_subscripts(const CallSite& call) {
    call.require(call.size() == 2 && call.type(1).is_integer());
    return value_kernel(Type::array(TypeId::int32), {}, [lower = lower_bound(call)](const List& row) {
        List subscripts;
        for (std::size_t i = 0; row[1].as_integer() == 1 && i < row[0].as_list().size(); ++i) {
            subscripts.push_back(Value::integer(i + lower));
        }
        return Value::list(std::move(subscripts));
    });
}

/// The elements of an array argument, in which NULL is empty. Any other argument is its own one element.
void append_elements(List& list, const Value& value, bool is_array) {
    if (!is_array) {
        list.push_back(value);
    } else if (!value.is_null()) {
        list.insert(list.end(), value.as_list().begin(), value.as_list().end());
    }
}

/// A function of two arguments, each an array or an element, all cast to one element type.
BoundFunction on_elements(const CallSite& call, std::array<bool, 2> are_arrays,
                          const std::function<Type(const Type&)>& result,
                          std::function<Value(List left, const List& right)> compute) {
    call.require_count(2);
    std::vector<Type> types = call.types();
    for (std::size_t i = 0; i < 2; ++i) {
        call.require(!are_arrays[i] || types[i].id() == TypeId::array || types[i].id() == TypeId::nothing);
        types[i] = !are_arrays[i] ? types[i] : types[i].id() == TypeId::array ? types[i].element() : Type();
    }
    const Type element = call.common_type_of(types);
    for (std::size_t i = 0; i < 2; ++i) {
        types[i] = are_arrays[i] ? Type::array(element).nullable(call.type(i).is_nullable()) : element;
    }
    return value_kernel(result(element), types, [are_arrays, compute = std::move(compute)](const List& row) {
        std::array<List, 2> lists;
        append_elements(lists[0], row[0], are_arrays[0]);
        append_elements(lists[1], row[1], are_arrays[1]);
        return compute(std::move(lists[0]), lists[1]);
    });
}

/// `function`, but NULL where its first argument and the one at `other` both are.
BoundFunction null_without_array(const CallSite& call, BoundFunction function, std::size_t other = 0) {
    if (call.type(0).is_nullable() && call.type(other).is_nullable()) {
        function.result = function.result.nullable();
        function.kernel = [compute = function.kernel, other](Arguments arguments, std::size_t rows) {
            const Vector nulls =
                map_pairs<bool, std::uint8_t>(null_flags(arguments[0]), null_flags(arguments[other]), std::bit_and());
            return compute(arguments, rows).with_nulls(nulls.buffer());
        };
    }
    return function;
}

Type array_type(const Type& element) {
    return Type::array(element);
}

BindFunction joining(bool left_is_array, bool right_is_array) {
    return [=](const CallSite& call) {
        const BoundFunction join =
            on_elements(call, {left_is_array, right_is_array}, array_type, [](List left, const List& right) {
                left.insert(left.end(), right.begin(), right.end());
                return Value::list(std::move(left));
            });
        return left_is_array && right_is_array ? null_without_array(call, join, 1) : join;
    };
}

BoundFunction bind_remove(const CallSite& call) {
    return null_without_array(call,
                              on_elements(call, {true, false}, array_type, [](List elements, const List& unwanted) {
                                  std::erase(elements, unwanted[0]);
                                  return Value::list(std::move(elements));
                              }));
}

BoundFunction bind_position(const CallSite& call) {
    const auto result = [](const Type& /*element*/) { return Type(TypeId::int32).nullable(); };
    const int lower = call.type(0).has_flavour() ? 0 : 1;
    return on_elements(call, {true, false}, result, [lower](const List& elements, const List& wanted) {
        const auto found = std::ranges::find(elements, wanted[0]);
        return found == elements.end() ? Value() : Value::integer(found - elements.begin() + lower);
    });
}

BoundFunction bind_positions(const CallSite& call) {
    const auto result = [](const Type& /*element*/) { return Type::array(TypeId::int32); };
    const auto find = [](const List& elements, const List& wanted) {
        List positions;
        for (std::size_t i = 0; i < elements.size(); ++i) {
            positions.insert(positions.end(), elements[i] == wanted[0] ? 1 : 0, Value::integer(i + 1));
        }
        return Value::list(std::move(positions));
    };
    return null_without_array(call, on_elements(call, {true, false}, result, find));
}

BoundFunction bind_replace(const CallSite& call) {
    call.require(call.size() == 3 && call.type(0).id() == TypeId::array);
    const Type element = call.common_type_of(std::array{call.type(0).element(), call.type(1), call.type(2)});
    const Type array = Type::array(element).nullable(call.type(0).is_nullable());
    return value_kernel(array, {array, element, element}, [](const List& row) {
        List elements;
        append_elements(elements, row[0], true);
        std::ranges::replace(elements, row[1], row[2]);
        return row[0].is_null() ? Value() : Value::list(std::move(elements));
    });
}

/// `@>` if it `needs_all`, and else `&&`. NULL matches nothing.
BindFunction seeking_elements(bool needs_all) {
    return [needs_all](const CallSite& call) {
        const auto result = [](const Type& /*element*/) { return predicate_type(); };
        BoundFunction function =
            on_elements(call, {true, true}, result, [needs_all](const List& held, const List& wanted) {
                const auto is_held = [&](const Value& one) {
                    return !one.is_null() && std::ranges::find(held, one) != held.end();
                };
                return Value::integer(
                    (needs_all ? std::ranges::all_of(wanted, is_held) : std::ranges::any_of(wanted, is_held)) ? 1 : 0);
            });
        function.kernel = [seek = function.kernel](Arguments arrays, std::size_t rows) {
            return seek(std::array{equality_key(arrays[0]), equality_key(arrays[1])}, rows);
        };
        return function;
    };
}

BoundFunction bind_array_to_string(const CallSite& call) {
    call.require_count(2, 3);
    call.require(call.type(0).id() == TypeId::array);
    std::vector<Type> parameters(call.size(), TypeId::string);
    parameters[0] = Type::array(Type(TypeId::string).nullable());
    return value_kernel(TypeId::string, parameters, [](const List& row) {
        std::string joined;
        std::string_view separator;
        for (const Value& element : row[0].as_list()) {
            if (!element.is_null() || row.size() > 2) {
                joined += std::exchange(separator, row[1].as_string());
                joined += (element.is_null() ? row[2] : element).as_string();
            }
        }
        return Value::string(std::move(joined));
    });
}

BoundFunction bind_numeric_series(const CallSite& call) {
    return value_kernel(
        Type::array(TypeId::numeric), std::vector<Type>(call.size(), TypeId::numeric), [](const List& row) {
            const BigDecimal last = BigDecimal::unpack(row[1].as_string());
            const BigDecimal step = row.size() > 2 ? BigDecimal::unpack(row[2].as_string()) : BigDecimal::of(1);
            BigDecimal next = BigDecimal::unpack(row[0].as_string());
            if (step.sign() == 0 || !(next + last + step).is_finite()) {
                throw Error(SqlState::invalid_parameter_value,
                            "a series needs finite bounds and a step other than zero");
            }
            if (((last - next) / step - BigDecimal::of(max_series_length)).sign() > 0) {
                throw Error(SqlState::program_limit_exceeded, "a series of numerics has at most {} elements",
                            max_series_length);
            }
            List numbers;
            for (; (next - last).sign() != step.sign(); next = next + step) {
                numbers.push_back(Value::string(next.pack()));
            }
            return Value::list(std::move(numbers));
        });
}

/// Steps by calling `plus`, so that months keep PostgreSQL's meaning.
BoundFunction bind_time_series(const CallSite& call) {
    call.require_count(3);
    const bool has_zone = !call.type(0).is_timestamp() && !call.type(1).is_timestamp();
    const Type time = has_zone ? Type::date_time64(6) : Type::timestamp();
    const Type span = TypeId::postgres_interval;
    const InnerCall plus("plus", {{time}, {span}}, call.settings());
    return value_kernel(Type::array(time), {time, time, span}, [=](const List& row) {
        const Int128 length = row[2].as_integer() >> 64;
        if (length == 0) {
            throw Error(SqlState::invalid_parameter_value, "step size cannot equal zero");
        }
        if ((row[1].as_integer() - row[0].as_integer()) / length > static_cast<Int128>(max_series_length)) {
            throw Error(SqlState::program_limit_exceeded, "a series of times has at most {} elements",
                        max_series_length);
        }
        const Vector step = Vector::constant(span, row[2], 1);
        List times;
        for (Value next = row[0];
             length > 0 ? next.as_integer() <= row[1].as_integer() : next.as_integer() >= row[1].as_integer();) {
            times.push_back(next);
            next = plus({Vector::constant(time, next, 1), step}).value_at(0);
            if ((next.as_integer() - times.back().as_integer()) * length <= 0) {
                throw Error(SqlState::invalid_parameter_value, "the step of a series must always go the same way");
            }
        }
        return Value::list(std::move(times));
    });
}

BoundFunction bind_series(const CallSite& call) {
    call.require_count(2, 3);
    if (is_date_or_time(call.type(0)) || is_date_or_time(call.type(1))) {
        return bind_time_series(call);
    }
    if (has_numeric(call) || std::ranges::any_of(call.types(), &Type::is_decimal)) {
        return bind_numeric_series(call);
    }
    const Type common = call.common_type_of(call.types());
    call.require(common.is_integer());
    const Type element = Type::integer(true, width_of(common) * (common.is_signed() ? 1 : 2) <= 4 ? 4 : 8);
    const auto series = [physical = element.physical()](Arguments arguments, std::size_t rows) {
        const Vector steps =
            arguments.size() > 2 ? arguments[2] : Vector::constant(arguments[0].type(), Value::integer(1), rows);
        const Vector ends = map_pairs<Int128, Int128>(
            arguments[1], steps, [](Int128 last, Int128 step) { return last + (step > 0 ? 1 : -1); });
        return integer_ranges(std::array{arguments[0], ends, steps}, rows, physical);
    };
    return {.result = Type::array(element),
            .parameters = std::vector(call.size(), Type::decimal(max_decimal_digits - 1, element.scale())),
            .kernel = series,
            .may_throw = true};
}

Value characters_of(std::string_view text) {
    List characters;
    while (!text.empty()) {
        const std::size_t size = std::find_if(text.begin() + 1, text.end(), starts_code_point) - text.begin();
        characters.push_back(Value::string(std::string(text.substr(0, size))));
        text.remove_prefix(size);
    }
    return Value::list(std::move(characters));
}

BoundFunction bind_string_to_array(const CallSite& call) {
    call.require_count(2);
    call.require(std::ranges::all_of(
        call.types(), [](const Type& type) { return type.is_string() || type.id() == TypeId::nothing; }));
    const Type text = Type(TypeId::string).nullable();
    return value_kernel(
        Type::array(TypeId::string).nullable(call.type(0).is_nullable()), {text, text}, [](const List& row) {
            if (row[0].is_null() || row[1].is_null()) {
                return row[0].is_null() ? Value() : characters_of(row[0].as_string());
            }
            std::string_view rest = row[0].as_string();
            const std::string& separator = row[1].as_string();
            List parts;
            for (std::size_t end = rest.empty() ? std::string_view::npos : 0; end != std::string_view::npos;) {
                end = separator.empty() ? std::string_view::npos : rest.find(separator);
                parts.push_back(Value::string(std::string(rest.substr(0, end))));
                rest.remove_prefix(end == std::string_view::npos ? 0 : end + separator.size());
            }
            return Value::list(std::move(parts));
        });
}

}  // namespace

void register_postgres_array_functions(FunctionRegistry& registry) {
    registry.add_postgres_meaning("arrayElement", {.name = "pg_array_element",
                                                   .takes = "array, subscript",
                                                   .summary = "`a[i]`, or NULL if there is none.",
                                                   .example = {"pg_array_element([5], 2)", "NULL"},
                                                   .bind = bind_element});
    registry.add({.name = "pg_array_slice",
                  .takes = "array, first, last",
                  .summary = "`a[i:j]`.",
                  .example = {"pg_array_slice([5, 6, 7], 2, 9)", "[6,7]"},
                  .bind = bind_slice});
    registry.add({.name = "array_length",
                  .takes = "array, dimension",
                  .summary = "The number of elements, or NULL if there are none.",
                  .example = {"array_length([5, 6], 1)", "2"},
                  .bind = bound([](int /*lower*/, std::uint32_t size) -> std::int32_t { return size; })});
    registry.add({.name = "array_lower",
                  .takes = "array, dimension",
                  .summary = "The first subscript, or NULL.",
                  .example = {"array_lower([5, 6], 1)", "1"},
                  .bind = bound([](int lower, std::uint32_t /*size*/) { return lower; })});
    registry.add({.name = "array_upper",
                  .takes = "array, dimension",
                  .summary = "The last subscript, or NULL.",
                  .example = {"array_upper([5, 6], 1)", "2"},
                  .bind = bound([](int lower, std::uint32_t size) -> std::int32_t { return lower + size - 1; })});
    registry.add({.name = "cardinality",
                  .takes = "array",
                  .summary = "The number of elements.",
                  .example = {"cardinality([5, 6])", "2"},
                  .bind = bind_cardinality});
    registry.add({.name = "array_cat",
                  .takes = "array, array",
                  .summary = "Joins two arrays, of which NULL is empty.",
                  .example = {"array_cat([1], NULL)", "[1]"},
                  .bind = joining(true, true),
                  .handles_nulls = true});
    registry.add({.name = "array_append",
                  .takes = "array, value",
                  .summary = "Adds an element at the end.",
                  .example = {"array_append([1], 2)", "[1,2]"},
                  .bind = joining(true, false),
                  .handles_nulls = true});
    registry.add({.name = "array_prepend",
                  .takes = "value, array",
                  .summary = "Adds an element at the start.",
                  .example = {"array_prepend(1, [2])", "[1,2]"},
                  .bind = joining(false, true),
                  .handles_nulls = true});
    registry.add({.name = "array_remove",
                  .takes = "array, value",
                  .summary = "Drops the elements that equal the value.",
                  .example = {"array_remove([1, NULL], NULL)", "[1]"},
                  .bind = bind_remove,
                  .handles_nulls = true});
    registry.add({.name = "array_position",
                  .takes = "array, value",
                  .summary = "The subscript of the first such element, or NULL.",
                  .example = {"array_position([5, 6], 6)", "2"},
                  .bind = bind_position,
                  .handles_nulls = true});
    registry.add({.name = "array_positions",
                  .takes = "array, value",
                  .summary = "The subscripts of all such elements.",
                  .example = {"array_positions([5, 6, 5], 5)", "[1,3]"},
                  .bind = bind_positions,
                  .handles_nulls = true});
    registry.add({.name = "array_replace",
                  .takes = "array, value, replacement",
                  .summary = "Replaces the elements that equal the value.",
                  .example = {"array_replace([5, 6], 5, 7)", "[7,6]"},
                  .bind = bind_replace,
                  .handles_nulls = true});
    registry.add_postgres_meaning("hasAll", {.name = "pg_array_contains",
                                             .takes = "array, array",
                                             .summary = "`a @> b`, in which NULL matches nothing.",
                                             .example = {"pg_array_contains([1, NULL], [NULL])", "0"},
                                             .bind = seeking_elements(true)});
    registry.add_postgres_meaning("hasAny", {.name = "pg_array_overlap",
                                             .takes = "array, array",
                                             .summary = "`a && b`, in which NULL matches nothing.",
                                             .example = {"pg_array_overlap([1, 2], [2, 3])", "1"},
                                             .bind = seeking_elements(false)});
    registry.add_postgres_meaning("array_to_string", {.name = "pg_array_to_string",
                                                      .takes = "array, separator[, text for NULL]",
                                                      .summary = "Joins the elements' texts.",
                                                      .example = {"pg_array_to_string([1, NULL], ',', '*')", "1,*"},
                                                      .bind = bind_array_to_string});
    registry.add({.name = "string_to_array",
                  .takes = "string, separator",
                  .summary = "Splits at each separator, or into characters if that is NULL.",
                  .example = {"string_to_array('a,b', ',')", "['a','b']"},
                  .bind = bind_string_to_array,
                  .handles_nulls = true});
    registry.add({.name = "pg_series",
                  .takes = "first, last[, step]",
                  .summary = "What `generate_series` gives, as an array of numbers or times.",
                  .example = {"pg_series(1, 7, 3)", "[1,4,7]"},
                  .bind = bind_series});
    registry.add({.name = "pg_subscripts",
                  .takes = "array, dimension",
                  .summary = "What `generate_subscripts` gives, as an array.",
                  .example = {"pg_subscripts([5, 6], 1)", "[1,2]"},
                  .bind = bind_subscripts});
}

}  // namespace howdah
