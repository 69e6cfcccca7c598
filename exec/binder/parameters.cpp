#include "exec/binder/parameters.h"

#include <algorithm>
#include <array>
#include <limits>

#include "core/error.h"
#include "core/postgres_types.h"
#include "exec/binder/calls/postgres_calls.h"
#include "exec/binder/conversions.h"

namespace howdah::binder {

namespace {

/// `$n` has the id that lies `n` below the highest, and `n` has 16 bits.
constexpr ColumnId highest_id = std::numeric_limits<ColumnId>::max();
constexpr ColumnId lowest_parameter_id = highest_id - std::numeric_limits<std::uint16_t>::max();

/// The digits after the point that drivers send in a timestamp.
constexpr unsigned timestamp_scale = 6;
constexpr unsigned compared_decimal_scale = 12;

bool is_unknown(const ExpressionPointer& argument) {
    return argument->is_column() && is_unknown_parameter(argument->column);
}

bool is_among(std::string_view function, std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, ast::lower_case(function)) != names.end();
}

/// The type of `other`, widened to all that its type on the wire holds.
Type type_like(const Expression& other) {
    Type type = other.type.bare();
    if (other.type.mark() != TypeMark::none) {
        return other.type.mark() == TypeMark::count ? TypeId::int64 : TypeId::boolean;
    }
    const TypeId small = other.is_constant() ? TypeId::int32 : TypeId::int16;
    switch (type.id()) {
        case TypeId::uint8:
        case TypeId::int8:
        case TypeId::int16: return small;
        case TypeId::uint16: return TypeId::int32;
        case TypeId::uint32: return TypeId::int64;
        case TypeId::date: return TypeId::date32;
        case TypeId::nothing:
        case TypeId::fixed_string:
        case TypeId::enum8:
        case TypeId::enum16: return type.declared_name() ? type : TypeId::string;
        case TypeId::decimal: return type;
        default: return without_modifier(type);
    }
}

/// Whether the argument is a condition, where `if` and `multiIf` also take results.
bool is_condition(std::string_view function, std::size_t position, std::size_t count) {
    return is_among(function, {"and", "or", "not", "xor"}) ||
           (is_among(function, {"if", "multiif"}) && position % 2 == 0 && position + 1 < count);
}

/// The first typed argument that is not a condition.
const Expression* peer_of(std::string_view function, const Expressions& arguments) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (arguments[i] && !is_condition(function, i, arguments.size())) {
            return arguments[i].get();
        }
    }
    return nullptr;
}

/// Values that stand in for a parameter where a function takes only constants: a count, a unit, a zone and so on.
std::vector<Vector> sample_values(const Type& type) {
    if (type.is_string()) {
        return {Vector::constant(type, Value::string("UTC"), 1), Vector::constant(type, Value::string("day"), 1)};
    }
    return {type.is_integer() ? Vector::constant(type, Value::integer(1), 1) : Vector::defaults(type, 1)};
}

std::vector<Argument> known_of(const Expressions& arguments) {
    std::vector<Argument> known;
    known.reserve(arguments.size());
    for (const ExpressionPointer& argument : arguments) {
        known.push_back({argument->type, argument->is_constant() ? std::optional(argument->constant) : std::nullopt});
    }
    return known;
}

/// Binds the function as if its unknown parameters were constants. Null if it takes none of the samples.
FunctionPointer bind_with_samples(std::string_view function, const Expressions& arguments,
                                  const Environment& environment) {
    for (const bool first_sample : {true, false}) {
        std::vector<Argument> known = known_of(arguments);
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            if (is_unknown(arguments[i])) {
                const std::vector<Vector> samples = sample_values(arguments[i]->type);
                known[i].constant = first_sample ? samples.front() : samples.back();
            }
        }
        try {
            return bind_function(function, known, environment.settings, environment.context());
        } catch (const Error&) {
            continue;
        }
    }
    return nullptr;
}

/// Tries the usual types on the parameter at `position`, with each of them for the other untyped ones.
Type first_type_accepted(std::string_view function, const Expressions& arguments, std::size_t position,
                         const Environment& environment) {
    const std::array types = {Type(TypeId::string), Type(TypeId::int64), Type(TypeId::float64),
                              Type::date_time64(timestamp_scale)};
    for (const Type& type : types) {
        for (const Type& others : types) {
            Expressions trial = arguments;
            for (std::size_t i = 0; i < trial.size(); ++i) {
                trial[i] = trial[i] ? trial[i] : make_column(highest_id, i == position ? type : others, "");
            }
            if (bind_with_samples(function, trial, environment)) {
                return type;
            }
        }
    }
    return TypeId::string;
}

ExpressionPointer call_as_given(std::string_view function, Expressions arguments, const Environment& environment) {
    FunctionPointer bound =
        std::ranges::any_of(arguments, is_unknown) ? bind_with_samples(function, arguments, environment) : nullptr;
    bound = bound ? bound : bind_function(function, known_of(arguments), environment.settings, environment.context());
    // The planner joins by hashing only what is plainly `equals`.
    if (bound->name == "equalsByKey") {
        const auto key = [&](std::size_t side) {
            return comparable(
                cast_keeping_nulls(arguments[side], bound->parameters[side].bare(), environment.settings));
        };
        return make_call("equals", {key(0), key(1)}, environment.settings);
    }
    return make_call(std::move(bound), std::move(arguments), environment.settings);
}

/// The types that quoted constants are tried as: those of the other arguments, and then the usual ones.
std::vector<Type> types_for_text(const Expressions& arguments) {
    std::vector<Type> types;
    for (const ExpressionPointer& argument : arguments) {
        if (!argument->type.is_string() && argument->type.mark() != TypeMark::predicate && types.size() < 3) {
            types.push_back(type_like(*argument));
        }
    }
    types.insert(types.end(), {TypeId::int64, TypeId::float64, TypeId::postgres_interval,
                               Type::date_time64(timestamp_scale), TypeId::boolean, Type::array(TypeId::string)});
    return types;
}

/// Null if the function takes the quoted constants as none of those types. One that does not read so stays text.
ExpressionPointer call_reading_text(std::string_view function, const Expressions& arguments,
                                    const Environment& environment) {
    const auto read_as = [&](const ExpressionPointer& argument, const Type& type) {
        if (is_unknown(argument) && argument->type.is_string()) {
            return make_column(argument->column, type, argument->name);
        }
        try {
            return is_untyped_text(*argument) ? explicit_cast(argument, type, environment) : argument;
        } catch (const Error&) {
            return argument;
        }
    };
    for (const Type& type : types_for_text(arguments)) {
        Expressions read(arguments.size());
        std::ranges::transform(arguments, read.begin(), [&](const auto& argument) { return read_as(argument, type); });
        try {
            if (read != arguments) {
                return call_as_given(function, std::move(read), environment);
            }
        } catch (const Error&) {
            continue;
        }
    }
    return nullptr;
}

}  // namespace

ExpressionPointer bind_parameter(const ast::Parameter& parameter, const Type* expected, QueryContext& context) {
    if (!context.describe_only) {
        if (parameter.number > context.parameters.size()) {
            throw Error(SqlState::undefined_parameter, "there is no parameter ${}", parameter.number);
        }
        return make_constant(context.parameters[parameter.number - 1]);
    }
    context.parameter_types.resize(std::max(context.parameter_types.size(), parameter.number));
    Type& type = context.parameter_types[parameter.number - 1];
    if (type.id() == TypeId::nothing) {
        type = expected && expected->id() != TypeId::nothing ? expected->bare() : TypeId::string;
    }
    return make_column(highest_id - parameter.number, type, fmt::format("${}", parameter.number));
}

bool is_comparison(std::string_view function) {
    return is_among(function, {"equals", "notequals", "less", "greater", "lessorequals", "greaterorequals",
                               "isdistinctfrom", "isnotdistinctfrom"});
}

bool is_unknown_parameter(ColumnId id) {
    return id >= lowest_parameter_id;
}

bool is_untyped_parameter(const ast::Expression& expression, const QueryContext& context) {
    const auto* parameter = expression.as<ast::Parameter>();
    return parameter && context.describe_only &&
           (parameter->number > context.parameter_types.size() ||
            context.parameter_types[parameter->number - 1].id() == TypeId::nothing);
}

Type type_to_compare_with(const Expression& other) {
    if (other.is_call("tuple")) {
        std::vector<Type> fields(other.arguments.size());
        std::ranges::transform(other.arguments, fields.begin(),
                               [](const auto& field) { return type_to_compare_with(*field); });
        return Type::tuple(std::move(fields));
    }
    Type type = type_like(other);
    if (type.is_timestamp()) {
        return type;
    }
    if (type.id() == TypeId::decimal) {
        const unsigned room = max_decimal_digits - (type.precision() - type.scale());
        return Type::decimal(max_decimal_digits, std::max(type.scale(), std::min(room, compared_decimal_scale)));
    }
    return type.is_date_time() ? Type::date_time64(std::max(type.scale(), timestamp_scale), type.zone()) : type;
}

Type type_for_argument(std::string_view function, const Expressions& arguments, std::size_t position,
                       const Environment& environment) {
    if (is_condition(function, position, arguments.size())) {
        return TypeId::boolean;
    }
    const std::string_view chosen = function_for(function, arguments, environment.settings);
    if (std::optional<Type> type = json_parameter_type(chosen, position)) {
        return std::move(*type);
    }
    if (function.starts_with("toInterval")) {
        return TypeId::int64;
    }
    const Expression* peer = peer_of(function, arguments);
    if (peer && is_comparison(function)) {
        return type_to_compare_with(*peer);
    }
    const bool is_arithmetic = is_among(function, {"plus", "minus", "multiply", "divide", "modulo", "intdiv"});
    if (peer && ((is_arithmetic && (peer->type.is_number() || peer->type.id() == TypeId::numeric)) ||
                 is_among(function, {"if", "multiif", "coalesce", "ifnull", "nullif", "greatest", "least", "array"}))) {
        if (peer->type.is_decimal() && means_postgres(environment.settings)) {
            return TypeId::numeric;
        }
        return is_arithmetic && peer->type.is_decimal() ? Type(TypeId::float64) : type_like(*peer);
    }
    if (peer && peer->type.id() == TypeId::array &&
        is_among(function, {"hasall", "hasany", "pg_concat_operator", "array_cat"})) {
        return Type::array(without_modifier(peer->type.element().bare()).nullable());
    }
    if (peer && peer->type.is_date_time() && chosen == "pg_plus") {
        return TypeId::postgres_interval;
    }
    if (peer && peer->type.id() == TypeId::array &&
        is_among(function, {"array_append", "array_prepend", "array_remove", "array_position"})) {
        return without_modifier(peer->type.element().bare());
    }
    if (peer && is_arithmetic && peer->type.id() == TypeId::interval) {
        return Type::date_time64(timestamp_scale);
    }
    if (is_among(function, {"has", "indexof"}) && arguments.size() == 2 && peer) {
        if (position == 0) {
            return Type::array(type_like(*peer));
        }
        return peer->type.id() == TypeId::array ? peer->type.element() : TypeId::string;
    }
    return first_type_accepted(chosen, arguments, position, environment);
}

ExpressionPointer make_user_call(std::string_view function, Expressions arguments, const Environment& environment) {
    // A constant string takes the type of what it is compared with, and so will a parameter once it is known.
    for (std::size_t side = 0; side < 2 && arguments.size() == 2; ++side) {
        ExpressionPointer& text = arguments[side];
        const Type& other = arguments[1 - side]->type;
        if (is_unknown(text) && text->type.is_string() && is_comparison(function)) {
            text = make_column(text->column, other, text->name);
        } else if (is_untyped_text(*text) && other.has_flavour() && other.is_integer() && is_comparison(function)) {
            text = explicit_cast(text, other.bare(), environment);
        }
    }
    try {
        return call_as_given(function, arguments, environment);
    } catch (const Error& error) {
        const bool is_of_types =
            error.state() == SqlState::undefined_function || error.state() == SqlState::datatype_mismatch;
        if (auto call = is_of_types && environment.settings.postgres_manners
                            ? call_reading_text(function, arguments, environment)
                            : nullptr) {
            return call;
        }
        throw;
    }
}

}  // namespace howdah::binder
