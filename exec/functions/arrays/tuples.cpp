// Making tuples, taking them apart, and computing with them field by field.
#include "exec/functions/arrays/elements.h"

namespace howdah {
namespace {

const Type& tuple_argument(const CallSite& call, std::size_t index) {
    call.require(call.type(index).id() == TypeId::tuple);
    return call.type(index);
}

std::string field_name(const Type& tuple, std::size_t index) {
    return tuple.field_names().empty() ? std::to_string(index + 1) : tuple.field_names()[index];
}

BoundFunction bind_tuple(const CallSite& call) {
    return {.result = Type::tuple(call.types()), .kernel = [](Arguments arguments, std::size_t rows) {
                return tuples_of({arguments.begin(), arguments.end()}, rows);
            }};
}

/// The field of tuples or, through any levels of arrays, of the tuples in them.
Vector field_within(const Vector& values, std::size_t index) {
    return values.type().id() == TypeId::tuple ? field_of(values, index)
                                               : with_elements(values, field_within(values.elements(), index));
}

Type field_type_within(const Type& type, std::size_t index) {
    return type.id() == TypeId::tuple ? type.fields()[index] : Type::array(field_type_within(type.element(), index));
}

/// The position of the field that the second argument names, if there is one.
std::optional<std::size_t> find_field(const CallSite& call, const Type& tuple) {
    const std::size_t count = tuple.fields().size();
    if (!call.type(1).is_string()) {
        const std::int64_t position = call.constant_integer(1);
        const std::size_t index = position < 0 ? count + position : position - 1;
        return index < count ? std::optional(index) : std::nullopt;
    }
    for (std::size_t i = 0; i < count; ++i) {
        if (field_name(tuple, i) == call.constant_string(1)) {
            return i;
        }
    }
    return std::nullopt;
}

BoundFunction bind_tuple_element(const CallSite& call) {
    call.require_count(2, 3);
    const Type* tuple = &call.type(0);
    while (tuple->id() == TypeId::array) {
        tuple = &tuple->element();
    }
    call.require(tuple->id() == TypeId::tuple);
    if (const std::optional<std::size_t> index = find_field(call, *tuple)) {
        return {.result = field_type_within(call.type(0), *index),
                .kernel = on_first([index](const Vector& tuples) { return field_within(tuples, *index); })};
    }
    if (call.size() == 2) {
        throw Error(
            SqlState::undefined_column, "type {} has no element {}", tuple->name(),
            call.type(1).is_string() ? '"' + call.constant_string(1) + '"' : std::to_string(call.constant_integer(1)));
    }
    return {.result = call.type(2), .kernel = [](Arguments arguments, std::size_t /*rows*/) { return arguments[2]; }};
}

BoundFunction bind_names(const CallSite& call) {
    call.require_count(1);
    Value::List names;
    while (names.size() < tuple_argument(call, 0).fields().size()) {
        names.push_back(Value::string(field_name(call.type(0), names.size())));
    }
    return always(Type::array(TypeId::string), Value::list(names));
}

BoundFunction bind_name_value_pairs(const CallSite& call) {
    call.require_count(1);
    const Type tuple = tuple_argument(call, 0);
    call.require(!tuple.fields().empty() &&
                 std::ranges::count(tuple.fields(), tuple.fields()[0]) == std::ssize(tuple.fields()));
    const Type pair = Type::tuple({TypeId::string, tuple.fields()[0]});
    return {
        .result = Type::array(pair), .kernel = [=](Arguments arguments, std::size_t rows) {
            std::vector<Vector> pairs;
            for (std::size_t i = 0; i < tuple.fields().size(); ++i) {
                pairs.push_back(tuples_of({Vector::constant(TypeId::string, Value::string(field_name(tuple, i)), rows),
                                           field_of(arguments[0], i)},
                                          rows));
            }
            return arrays_of(pair, pairs, rows);
        }};
}

BoundFunction bind_concat(const CallSite& call) {
    std::vector<Type> types;
    for (std::size_t i = 0; i < std::max<std::size_t>(call.size(), 1); ++i) {
        std::ranges::copy(tuple_argument(call, i).fields(), std::back_inserter(types));
    }
    return {.result = Type::tuple(types), .kernel = [](Arguments arguments, std::size_t rows) {
                std::vector<Vector> fields;
                for (const Vector& tuples : arguments) {
                    const Vector flat = tuples.flatten();
                    std::ranges::copy(flat.fields(), std::back_inserter(fields));
                }
                return tuples_of(std::move(fields), rows);
            }};
}

/// `operation` of each field of the first `tuple_count` arguments, and of the other arguments whole.
BindFunction by_field(const std::string& operation, std::size_t tuple_count, std::size_t count) {
    return [=](const CallSite& call) -> BoundFunction {
        call.require_count(count);
        const std::size_t size = tuple_argument(call, 0).fields().size();
        call.require(size > 0 && tuple_argument(call, tuple_count - 1).fields().size() == size);
        std::vector<InnerCall> calls;
        std::vector<Type> results;
        for (std::size_t field = 0; field < size; ++field) {
            std::vector<Argument> arguments(call.arguments().begin(), call.arguments().end());
            for (Argument& tuple : std::span(arguments).first(tuple_count)) {
                tuple = {tuple.type.fields()[field]};
            }
            results.push_back(calls.emplace_back(operation, arguments, call.settings()).result());
        }
        const auto kernel = [=](Arguments arguments, std::size_t rows) {
            std::vector<Vector> fields;
            for (const InnerCall& each : calls) {
                std::vector<Vector> operands(arguments.begin(), arguments.end());
                for (Vector& tuples : std::span(operands).first(tuple_count)) {
                    tuples = field_of(tuples, fields.size());
                }
                fields.push_back(each(std::move(operands)));
            }
            return tuples_of(std::move(fields), rows);
        };
        return {.result = Type::tuple(results),
                .kernel = kernel,
                .may_throw = std::ranges::any_of(calls, &InnerCall::may_throw)};
    };
}

BoundFunction bind_hamming_distance(const CallSite& call) {
    const BoundFunction differences = by_field("notEquals", 2, 2)(call);
    const std::span<const Type> flags = differences.result.fields();
    std::vector<InnerCall> additions;
    Type sum = flags[0];
    for (const Type& flag : flags.subspan(1)) {
        sum = additions.emplace_back("plus", std::vector<Argument>{{sum}, {flag}}, call.settings()).result();
    }
    return followed_by(differences, sum.marked(TypeMark::none), [additions](const Vector& tuples) {
        Vector total = field_of(tuples, 0);
        for (std::size_t i = 0; i < additions.size(); ++i) {
            total = additions[i]({total, field_of(tuples, i + 1)});
        }
        return total;
    });
}

struct Operation {
    std::string function;
    /// Of (7, 8) and (2, 2).
    std::string result;
    bool takes_number = true;
};

void register_operation(FunctionRegistry& registry, const Operation& operation) {
    const std::string& function = operation.function;
    const std::string name =
        "tuple" + std::string(1, static_cast<char>(std::toupper(function[0]))) + function.substr(1);
    std::vector<std::string> aliases;
    if (!operation.takes_number) {
        aliases.emplace_back(function == "plus" ? "vectorSum" : "vectorDifference");
    }
    registry.add({.name = name,
                  .aliases = aliases,
                  .takes = "tuple, tuple",
                  .summary = "`" + function + "` of each pair of fields.",
                  .example = {name + "((7, 8), (2, 2))", operation.result},
                  .bind = by_field(function, 2, 2)});
    if (operation.takes_number) {
        registry.add({.name = name + "ByNumber",
                      .takes = "tuple, number",
                      .summary = "`" + function + "` of each field and the number.",
                      .example = {name + "ByNumber((7, 8), 2)", operation.result},
                      .bind = by_field(function, 1, 2)});
    }
}

}  // namespace

void register_tuple_functions(FunctionRegistry& registry) {
    registry.add({.name = "tuple",
                  .takes = "value, ...",
                  .summary = "`(a, b)`.",
                  .example = {"tuple(1, 'a')", "(1,'a')"},
                  .bind = bind_tuple,
                  .handles_nulls = true});
    registry.add({.name = "tupleElement",
                  .takes = "tuple or array of tuples, position or name[, default]",
                  .summary = "`t.1` or `t.name`. The default is for a field that the type lacks.",
                  .example = {"tupleElement((1, 'a'), 2)", "a"},
                  .bind = passing_null_arrays(bind_tuple_element),
                  .handles_nulls = true});
    registry.add({.name = "tupleNames",
                  .takes = "tuple",
                  .summary = "The names of the fields, or else their positions.",
                  .example = {"tupleNames(CAST((1, 2), 'Tuple(a UInt8, b UInt8)'))", "['a','b']"},
                  .bind = bind_names});
    registry.add({.name = "tupleToNameValuePairs",
                  .takes = "tuple of fields of one type",
                  .summary = "An array of each field's name and value.",
                  .example = {"tupleToNameValuePairs((5, 6))", "[('1',5),('2',6)]"},
                  .bind = bind_name_value_pairs});
    registry.add({.name = "tupleConcat",
                  .takes = "tuple, ...",
                  .summary = "The fields of all the tuples.",
                  .example = {"tupleConcat((1, 2), tuple('a'))", "(1,2,'a')"},
                  .bind = bind_concat});
    registry.add({.name = "tupleHammingDistance",
                  .takes = "tuple, tuple",
                  .summary = "In how many fields they differ.",
                  .example = {"tupleHammingDistance((1, 2), (1, 3))", "1"},
                  .bind = bind_hamming_distance});
    registry.add({.name = "tupleNegate",
                  .takes = "tuple",
                  .summary = "`negate` of each field.",
                  .example = {"tupleNegate((1, -2))", "(-1,2)"},
                  .bind = by_field("negate", 1, 1)});
    for (const Operation& operation : std::initializer_list<Operation>{{"plus", "(9,10)", false},
                                                                       {"minus", "(5,6)", false},
                                                                       {"multiply", "(14,16)"},
                                                                       {"divide", "(3.5,4)"},
                                                                       {"modulo", "(1,0)"},
                                                                       {"intDiv", "(3,4)"},
                                                                       {"intDivOrZero", "(3,4)"}}) {
        register_operation(registry, operation);
    }
    register_map_functions(registry);
}

}  // namespace howdah
