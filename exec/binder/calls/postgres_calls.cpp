#include "exec/binder/calls/postgres_calls.h"

#include <algorithm>
#include <array>

#include "core/postgres_types.h"
#include "exec/binder/conversions.h"
#include "exec/binder/parameters.h"
#include "exec/functions/comparison_key.h"

namespace howdah::binder {

namespace {

/// Where `operator_name` has an operand that travels as `type`.
struct Overload {
    std::string_view operator_name;
    Oid type;
    std::string_view function;
};

constexpr auto overloads = std::to_array<Overload>({
    {"minus", Oid::jsonb, "jsonb_delete"},
    {"hasAll", Oid::jsonb, "jsonb_contains"},
    {"pg_concat_operator", Oid::jsonb, "jsonb_concat"},
    {"arrayElement", Oid::jsonb, "json_field"},
    {"bitShiftLeft", Oid::inet, "network_sub"},
    {"bitShiftRight", Oid::inet, "network_sup"},
    {"hasAny", Oid::inet, "network_overlap"},
});

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
}

/// A quoted constant, or a parameter that will be one.
bool is_quoted(const Expression& value) {
    return is_untyped_text(value) || (value.is_column() && is_unknown_parameter(value.column) &&
                                      value.type.id() == TypeId::string && !is_json(value.type));
}

bool is_postgres_type(const Type& type) {
    return is_json(type) || type.id() == TypeId::numeric || type.id() == TypeId::inet ||
           type.declared_name() != nullptr;
}

bool applies(const Overload& overload, const Expressions& arguments) {
    const auto has_type = [&](const ExpressionPointer& value) {
        return value && (value->type.id() == TypeId::inet ? Oid::inet : value->type.flavour()) == overload.type;
    };
    // A text that is no constant, or an array, is joined with a jsonb as with any other value.
    const auto suits = [&](const ExpressionPointer& value) {
        return !value || has_type(value) || is_quoted(*value) || overload.function != "jsonb_concat";
    };
    return std::ranges::any_of(arguments, has_type) && std::ranges::all_of(arguments, suits);
}

/// The arguments of which the function gives one, or an array of all.
std::vector<ExpressionPointer*> choices_of(const std::string& lower_name, Expressions& arguments) {
    const bool has_conditions = is_among(lower_name, {"if", "multiif"});
    std::vector<ExpressionPointer*> choices;
    if (has_conditions || is_among(lower_name, {"coalesce", "ifnull", "greatest", "least", "array"})) {
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            if (!has_conditions || i % 2 == 1 || i + 1 == arguments.size()) {
                choices.push_back(&arguments[i]);
            }
        }
    }
    return choices;
}

/// Leaves them as they are if they have no common type, which the function then reports.
void give_one_type(const std::vector<ExpressionPointer*>& choices, const Settings& settings) {
    std::optional<Type> common = Type();
    for (const ExpressionPointer* choice : choices) {
        common = !common || is_quoted(**choice) ? common : postgres_common_type(*common, (*choice)->type);
    }
    if (!common || common->id() == TypeId::nothing || (common->id() == TypeId::string && !is_json(*common)) ||
        !(means_postgres(settings) || is_postgres_type(*common))) {
        return;
    }
    for (ExpressionPointer* choice : choices) {
        if ((*choice)->type.id() != TypeId::nothing) {
            const Type type = common->mark() == TypeMark::predicate && is_quoted(**choice)
                                  ? TypeId::boolean
                                  : without_modifier(common->bare());
            *choice =
                cast_keeping_nulls(*choice, (*choice)->type.bare() == common->bare() ? common->bare() : type, settings);
        }
    }
}

/// ClickHouse gives a Variant for a choice between a float and a Decimal or a wide integer. PostgreSQL gives a float.
void widen_to_float(const std::vector<ExpressionPointer*>& choices, const Settings& settings) {
    for (const ExpressionPointer* real : choices) {
        for (ExpressionPointer* other : choices) {
            if (needs_float((*real)->type, (*other)->type)) {
                *other = cast_keeping_nulls(*other, TypeId::float64, settings);
            }
        }
    }
}

bool keeps_padding(const std::string& lower_name) {
    return is_comparison(lower_name) ||
           is_among(lower_name,
                    {"like", "notlike", "ilike", "notilike", "match", "matchcaseinsensitive", "concat", "concat_ws",
                     "format", "octet_length", "pg_typeof", "totypename", "tuple", "nullif", "isnull", "isnotnull"}) ||
           lower_name.find("json") != std::string::npos || lower_name.starts_with("array_");
}

}  // namespace

std::string_view function_for(std::string_view name, const Expressions& arguments, const Settings& settings) {
    for (const Overload& overload : overloads) {
        if (overload.operator_name == name && applies(overload, arguments)) {
            return overload.function;
        }
    }
    const auto is_array = [&](std::size_t side) {
        return arguments[side] && arguments[side]->type.id() == TypeId::array;
    };
    if (name == "pg_concat_operator" && arguments.size() == 2 && (is_array(0) || is_array(1))) {
        const bool joins_arrays = !arguments[0] || !arguments[1] || is_array(0) == is_array(1) ||
                                  arguments[is_array(0) ? 1 : 0]->type.id() == TypeId::nothing;
        return joins_arrays ? "array_cat" : (is_array(0) ? "array_append" : "array_prepend");
    }
    const bool is_of_row = arguments.size() == 1 && arguments[0] && arguments[0]->type.id() == TypeId::tuple;
    if (is_of_row && means_postgres(settings) && is_among(name, {"isNull", "isNotNull"})) {
        return name == "isNull" ? "pg_row_is_null" : "pg_row_is_not_null";
    }
    const bool has_numeric =
        std::ranges::any_of(arguments, [](const auto& one) { return one && one->type.id() == TypeId::numeric; });
    const bool is_postgres_spelling = name == "md5";  // ClickHouse has only MD5, which gives bytes.
    return means_postgres(settings) || has_numeric || is_postgres_spelling ? postgres_meaning(name) : name;
}

void add_implicit_casts(std::string_view name, Expressions& arguments, const Settings& settings) {
    const auto is_special = [](const auto& one) {
        return is_postgres_type(one->type) || one->type.flavour() == Oid::bpchar;
    };
    if (!means_postgres(settings) && std::ranges::none_of(arguments, is_special)) {
        if (settings.postgres_manners && std::ranges::any_of(arguments, &Type::is_float, &Expression::type)) {
            widen_to_float(choices_of(ast::lower_case(name), arguments), settings);
        }
        return;
    }
    const std::string lower_name = ast::lower_case(name);
    if (const std::vector<ExpressionPointer*> choices = choices_of(lower_name, arguments); !choices.empty()) {
        give_one_type(choices, settings);
        return;
    }
    for (ExpressionPointer& argument : arguments) {
        if (is_untyped_text(*argument) && arguments.size() == 2 &&
            is_among(lower_name, {"hasall", "hasany", "array_cat"})) {
            const Type& other = arguments[argument == arguments[0] ? 1 : 0]->type;
            argument = other.id() == TypeId::array
                           ? cast_keeping_nulls(
                                 argument, Type::array(without_modifier(other.element().bare()).nullable()), settings)
                           : argument;
        } else if (argument->type.flavour() == Oid::bpchar && !keeps_padding(lower_name)) {
            argument = cast_keeping_nulls(argument, TypeId::string, settings);
        }
    }
}

Expressions concat_operands(ExpressionPointer left, ExpressionPointer right, const Environment& environment) {
    Expressions operands = {std::move(left), std::move(right)};
    for (std::size_t side = 0; side < 2; ++side) {
        ExpressionPointer& operand = operands[side];
        const Type& other = operands[1 - side]->type;
        if (other.id() == TypeId::array && is_untyped_text(*operand) && operand->type == TypeId::string &&
            operand->constant.string_at(0).starts_with('{')) {
            operand = explicit_cast(operand, Type::array(without_modifier(other.element().bare())), environment);
        } else if (other.id() == TypeId::string && !is_json(other) && !operand->type.is_string() &&
                   !operand->type.is_nested() && operand->type.id() != TypeId::nothing) {
            operand = explicit_cast(operand, TypeId::string, environment);
        }
    }
    return operands;
}

std::optional<Type> json_parameter_type(std::string_view function, std::size_t position) {
    const std::string name = ast::lower_case(function);
    const bool takes_texts = is_among(name, {"json_at_path", "json_at_path_text", "jsonb_exists_any",
                                             "jsonb_exists_all", "jsonb_delete_path", "jsonb_set", "jsonb_insert"});
    if (takes_texts && position % 2 == 1) {
        return position == 1 ? Type::array(Type(TypeId::string).nullable()) : TypeId::boolean;
    }
    const bool takes_document = takes_texts || is_among(name, {"jsonb_contains", "jsonb_concat"}) ||
                                (position == 0 && name.starts_with("jsonb_") && !name.starts_with("jsonb_build"));
    return takes_document ? std::optional(type_of_oid(Oid::jsonb)) : std::nullopt;
}

std::optional<Type> postgres_common_type(const Type& left, const Type& right) {
    const bool nullable = left.is_nullable() || right.is_nullable();
    const auto either_is = [&](TypeId id) { return left.id() == id || right.id() == id; };
    const auto is_number = [](const Type& type) { return type.is_number() || type.id() == TypeId::numeric; };
    if (left.id() == TypeId::array && right.id() == TypeId::array && !left.has_flavour() && !right.has_flavour()) {
        const std::optional<Type> element = postgres_common_type(left.element(), right.element());
        return element ? std::optional(Type::array(*element).nullable(nullable)) : std::nullopt;
    }
    if (is_number(left) && is_number(right) && (left.is_float() || right.is_float())) {
        return Type(either_is(TypeId::float64) ? TypeId::float64 : TypeId::float32).nullable(nullable);
    }
    if (is_number(left) && is_number(right) && left.scale() != right.scale()) {
        return Type(TypeId::numeric).nullable(nullable);
    }
    return common_type(left, right);
}

bool needs_float(const Type& real, const Type& other) {
    return real.is_float() && other.is_number() && !common_type(real, other);
}

ExpressionPointer comparable(const ExpressionPointer& value) {
    return has_comparison_key(value->type) ? make_call(bind_comparison_key(value->type), {value}, {}) : value;
}

AggregateNode grouping_equal_values(AggregateNode node, Binding& binding) {
    for (Computed& key : node.keys) {
        if (has_comparison_key(key.value->type)) {
            node.calls.push_back(
                {key.id, bind_aggregate("any_respect_nulls", {&key.value->type, 1}, {}, false, {}), {key.value}});
            key.value = comparable(key.value);
            key.id = binding.new_column(key.value->type, describe(*key.value))->column;
        }
    }
    return node;
}

}  // namespace howdah::binder
