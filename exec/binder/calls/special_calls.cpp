// ExpressionBinder's calls that no function can stand for, such as CASE, BETWEEN and EXTRACT.
#include <algorithm>

#include "core/postgres_types.h"
#include "core/setting_list.h"
#include "exec/binder/calls/dictionary_calls.h"
#include "exec/binder/calls/postgres_calls.h"
#include "exec/binder/calls/set_functions.h"
#include "exec/binder/constants.h"
#include "exec/binder/conversions.h"
#include "exec/binder/expression_binder.h"
#include "exec/binder/from/join_tables.h"
#include "exec/binder/parameters.h"
#include "exec/binder/query.h"
#include "exec/binder/subcolumns.h"
#include "sql/extract.h"
#include "sql/parser.h"

namespace howdah::binder {

namespace {

/// PostgreSQL's EXTRACT gives a numeric, with the places that the field can have.
Type extracted_type(std::string_view field, const Type& source) {
    const bool has_microseconds = field == "second" || (field == "epoch" && !source.is_date());
    return Type::decimal(max_decimal_digits, has_microseconds ? 6 : (field == "millisecond" ? 3 : 0));
}

/// The Decimal that is nearest to a float.
ExpressionPointer exact_number(const ExpressionPointer& real, const Type& decimal, const Settings& settings) {
    const ExpressionPointer places = make_constant(TypeId::uint8, Value::integer(decimal.scale()));
    return cast_keeping_nulls(make_call("round", {real, places}, settings), decimal, settings);
}

/// Whether only PostgreSQL gives this EXTRACT a meaning.
bool needs_date_part(std::string_view field, const Type& source) {
    return source.id() == TypeId::postgres_interval || source.id() == TypeId::time ||
           (source.id() == TypeId::interval && field == "epoch");
}

struct Membership {
    bool negated = false;
    bool matches_nulls = false;
    bool is_global = false;
};

std::optional<Membership> membership_named(std::string_view name) {
    constexpr auto names = std::to_array<std::string_view>(
        {"in", "notIn", "nullIn", "notNullIn", "globalIn", "globalNotIn", "globalNullIn", "globalNotNullIn"});
    const auto position = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    return position < names.size() ? std::optional(Membership{position % 2 == 1, position % 4 >= 2, position >= 4})
                                   : std::nullopt;
}

}  // namespace

std::optional<Comparison> regex_operator(std::string_view name) {
    if (name == "regexpMatch" || name == "notRegexpMatch") {
        return Comparison{"match", name == "notRegexpMatch"};
    }
    return name == "notMatchCaseInsensitive" ? std::optional(Comparison{"matchCaseInsensitive", true}) : std::nullopt;
}

ExpressionPointer ExpressionBinder::bind_special_call(const ast::Call& call) {
    const std::string& name = call.name;
    const auto takes = [&](std::size_t count) { check_argument_count(name, call.arguments.size(), count); };
    if (const auto membership = membership_named(name)) {
        takes(2);
        const bool matches_nulls = membership->matches_nulls || is_switched_on(settings(), "transform_null_in");
        ExpressionPointer is_member =
            bind_in(*call.arguments[0], *call.arguments[1], matches_nulls, membership->is_global);
        return membership->negated ? this->call("not", {is_member}) : is_member;
    }
    if (name == "grouping" || name == "GROUPING") {
        return bind_grouping(call);
    }
    if (name == "getSubcolumn") {
        takes(2);
        return subcolumn_at(bind(*call.arguments[0]), constant_string(*bind(*call.arguments[1]), "a subcolumn's name"),
                            settings());
    }
    if (name == "rowNumberInAllBlocks") {
        takes(0);
        return bind(*parse_expression("toUInt64(row_number() OVER () - 1)"));
    }
    if (name == "queryParameter") {
        return bind_query_parameter(call, environment_);
    }
    if (name == "between" || name == "notBetween") {
        takes(3);
        return bind_between(call);
    }
    if (name == "caseWithExpression") {
        return bind_case(call);
    }
    if (is_dictionary_function(name)) {
        return bind_dictionary_call(call);
    }
    if (name == "joinGet" || name == "joinGetOrNull") {
        return bind_join_get(call);
    }
    if (const auto* subquery = call.arguments.size() == 1 ? call.arguments[0]->as<ast::Subquery>() : nullptr) {
        if (name == "exists") {
            return sharing_subquery(*call.arguments[0], make_subquery(Expression::Kind::exists, predicate_type(),
                                                                      bind_subquery(*subquery->query)));
        }
        if (name == "arrayOfQuery") {
            return make_array_subquery(bind_subquery(*subquery->query));
        }
    }
    if (name == "CAST") {
        takes(2);
        return bind_cast(*call.arguments[0],
                         parse_type_name(constant_string(*bind(*call.arguments[1]), "a type's name")));
    }
    if (name == "arrayJoin") {
        takes(1);
        if (!made_) {
            throw Error(SqlState::feature_not_supported, "arrayJoin is not supported here");
        }
        return made_->element_of(empty_if_null(bind(*call.arguments[0]), settings()));
    }
    return nullptr;
}

ExpressionPointer ExpressionBinder::bind_derived_operator(const ast::Call& call) {
    const std::string& name = call.name;
    if (name == "anyOf" || name == "allOf") {
        return bind_quantified(call);
    }
    if (name == "extract") {
        const ast::ExpressionPtr native = means_postgres(settings()) ? nullptr : ast::clickhouse_extract(call);
        Expressions arguments = bind_arguments("date_part", call.arguments, nullptr);
        const std::string& field = call.arguments[0]->as<ast::Literal>()->text;
        if (!native || needs_date_part(field, arguments.back()->type)) {
            const ExpressionPointer part = this->call("date_part", arguments);
            return means_postgres(settings())
                       ? exact_number(part, extracted_type(field, arguments.back()->type), settings())
                       : part;
        }
        const ast::Call& part = *native->as<ast::Call>();
        arguments.erase(arguments.begin());
        for (std::size_t option = 1; option < part.arguments.size(); ++option) {
            arguments.push_back(bind(*part.arguments[option]));
        }
        return this->call(part.name, std::move(arguments));
    }
    if (name == "betweenSymmetric" || name == "notBetweenSymmetric") {
        const ast::Expressions& given = call.arguments;
        const ExpressionPointer within = this->call(
            "or", {bind_between({"between", given}), bind_between({"between", {given[0], given[2], given[1]}})});
        return name.starts_with("not") ? this->call("not", {within}) : within;
    }
    if (name == "isContainedIn") {
        return this->call("hasAll", bind_arguments("hasAll", {call.arguments[1], call.arguments[0]}, nullptr));
    }
    if (const std::optional<Comparison> comparison = regex_operator(name)) {
        const ExpressionPointer found =
            this->call(comparison->function, bind_arguments("match", call.arguments, nullptr));
        return comparison->negated ? this->call("not", {found}) : found;
    }
    if (name != "concat" || !settings().postgres_manners) {
        return nullptr;
    }
    // `||` also joins arrays and jsonb. A constant beside one is of its type.
    const Expressions operands = bind_arguments("pg_concat_operator", call.arguments, nullptr);
    const auto is_no_text = [](const ExpressionPointer& operand) {
        return operand->type.id() == TypeId::array || is_json(operand->type);
    };
    if (std::ranges::none_of(operands, is_no_text) && !means_postgres(settings())) {
        return this->call("concat", operands);
    }
    const Binding::Step step(environment_.binding, call.arguments[0]->offset, operands.size());
    ExpressionPointer whole = operands[0];
    for (const ExpressionPointer& operand : std::span(operands).subspan(1)) {
        whole = this->call("pg_concat_operator", concat_operands(whole, operand, environment_));
    }
    return whole;
}

ExpressionPointer ExpressionBinder::bind_between(const ast::Call& call) {
    const bool within = call.name == "between";
    const ast::Expressions& operands = call.arguments;
    ExpressionPointer value = is_untyped_parameter(*operands[0], environment_.context())
                                  ? bind_arguments("less", {operands[0], operands[1]}, nullptr)[0]
                                  : bind(*operands[0]);
    value = computed_once(value);
    return this->call(within ? "and" : "or",
                      {compare(within ? "greaterOrEquals" : "less", value, *operands[1]),
                       compare(within ? "lessOrEquals" : "greater", environment_.binding.repeat(value), *operands[2])});
}

ExpressionPointer ExpressionBinder::bind_case(const ast::Call& call) {
    const ast::Expressions& parts = call.arguments;
    if (parts.size() < 4 || parts.size() % 2 != 0) {
        throw Error(SqlState::undefined_function,
                    "caseWithExpression takes a value, pairs of a case and its result, and a default");
    }
    ExpressionPointer subject = bind(*parts[0]);
    subject = computed_once(subject);
    ast::Expressions written_results;
    for (std::size_t i = 2; i < parts.size(); i += 2) {
        written_results.push_back(parts[i]);
    }
    written_results.push_back(parts.back());
    const Expressions results = bind_arguments("coalesce", written_results, nullptr);
    check_argument_count("CASE", results.size(), written_results.size());

    Expressions arguments;
    for (std::size_t i = 0; i + 1 < results.size(); ++i) {
        arguments.push_back(compare("equals", environment_.binding.repeat(subject), *parts[1 + 2 * i]));
        arguments.push_back(results[i]);
    }
    arguments.push_back(results.back());
    return this->call("multiIf", std::move(arguments));
}

ExpressionPointer ExpressionBinder::bind_grouping(const ast::Call& call) {
    if (!made_) {
        throw Error(SqlState::grouping_error, "grouping is not allowed here");
    }
    const bool was_in_aggregate = std::exchange(in_aggregate_, true);
    Expressions keys = bind_all(call.arguments);
    in_aggregate_ = was_in_aggregate;
    constexpr std::size_t most_keys = 63;
    if (keys.empty() || keys.size() > most_keys) {
        throw Error(SqlState::undefined_function, "function grouping takes 1 to {} keys of GROUP BY", most_keys);
    }
    return made_->grouping(std::move(keys));
}

ast::TableName ExpressionBinder::table_in_argument(const ast::Expression& argument, std::string_view what) {
    const auto written = table_named_by(argument);
    return written && resolve(argument.as<ast::Identifier>()->parts).parts == 0
               ? *written
               : table_in_string(constant_string(*bind(argument), what), argument.offset);
}

ExpressionPointer ExpressionBinder::bind_dictionary_call(const ast::Call& call) {
    if (call.arguments.empty()) {
        throw Error(SqlState::undefined_function, "{} takes the name of a dictionary first", call.name);
    }
    return bind_dictionary_function(call.name, table_in_argument(*call.arguments[0], "the name of a dictionary"),
                                    bind_arguments("", {call.arguments.begin() + 1, call.arguments.end()}, nullptr),
                                    environment_);
}

ExpressionPointer ExpressionBinder::bind_join_get(const ast::Call& call) {
    if (call.arguments.size() < 3) {
        throw Error(SqlState::undefined_function, "{} takes a Join table, the name of a column and the keys",
                    call.name);
    }
    const ast::TableName name = table_in_argument(*call.arguments[0], "the name of joinGet's table");
    const JoinLookup lookup(name, constant_string(*bind(*call.arguments[1]), "the name of joinGet's column"),
                            environment_);

    const std::vector<Type> key_types = lookup.key_types();
    check_argument_count(call.name, call.arguments.size(), 2 + key_types.size());
    Expressions keys;
    for (std::size_t i = 0; i < key_types.size(); ++i) {
        keys.push_back(bind(*call.arguments[2 + i], &key_types[i]));
    }
    return lookup.find(std::move(keys), call.name == "joinGetOrNull");
}

}  // namespace howdah::binder
