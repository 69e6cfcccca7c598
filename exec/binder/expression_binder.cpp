#include "exec/binder/expression_binder.h"

#include <algorithm>

#include "core/postgres_types.h"
#include "core/setting_list.h"
#include "core/text.h"
#include "exec/binder/calls/member_lists.h"
#include "exec/binder/calls/session_functions.h"
#include "exec/binder/constants.h"
#include "exec/binder/conversions.h"
#include "exec/binder/declared_types.h"
#include "exec/binder/literals.h"
#include "exec/binder/parameters.h"
#include "exec/binder/query.h"
#include "exec/binder/subcolumns.h"
#include "exec/binder/type_names.h"
#include "exec/functions/postgres/names.h"
#include "sql/printer.h"

namespace howdah::binder {

namespace {

/// `a.b` as one name, which is how a subquery calls a column that came from its table `a`.
ast::Name dotted_name(std::span<const ast::Name> parts) {
    ast::Name name = parts[0];
    for (const ast::Name& part : parts.subspan(1)) {
        name.text += "." + part.text;
    }
    return name;
}

/// A subcolumn may be quoted as one name.
ast::Names split_at_dots(const ast::Names& parts) {
    ast::Names pieces;
    for (const ast::Name& part : parts) {
        for (std::size_t begin = 0, end = 0; end != std::string::npos && pieces.size() < ast::max_nesting;
             begin = end + 1) {
            end = part.text.find('.', begin);
            pieces.push_back({part.text.substr(begin, end - begin), part.quoted, part.offset});
        }
    }
    return pieces;
}

/// The column that the longest start of `parts` names, and the length of that start.
std::pair<const ScopeColumn*, std::size_t> find_qualified(const Scope& scope, std::span<const ast::Name> parts,
                                                          Match match) {
    for (std::size_t length = std::min<std::size_t>(parts.size(), 3); length > 1; --length) {
        const ScopeColumn* column = scope.find(parts.first(length - 1), parts[length - 1], match);
        column = column ? column : scope.find({}, dotted_name(parts.first(length)), match);
        column = column || length < 3 ? column : scope.find(parts.first(1), dotted_name(parts.subspan(1, 2)), match);
        if (column) {
            return {column, length};
        }
    }
    return {nullptr, 0};
}

/// Whether PostgreSQL gives every table a column of this name.
bool is_system_column(const ast::Name& name) {
    return std::ranges::any_of(std::array{"ctid", "xmin", "xmax", "cmin", "cmax", "tableoid"},
                               [&](std::string_view column) { return matches(name, column, Match::any_case); });
}

bool calls_aggregate(const ast::Expression& expression) {
    const auto* call = expression.as<ast::Call>();
    return (call && is_aggregate_function(call->name) && !(call->clauses && call->clauses->over)) ||
           std::ranges::any_of(ast::children(expression), [](const auto& child) { return calls_aggregate(*child); });
}

/// Gives `regclass` and its like the names that the statement sees.
Type with_object_names(const Type& type, const QueryContext& context) {
    if (type.id() == TypeId::array && !type.has_flavour() && type.element().has_flavour()) {
        return Type::array(with_object_names(type.element(), context));
    }
    const PostgresType* flavour = type.has_flavour() ? find_postgres_type(type.flavour()) : nullptr;
    return flavour && flavour->name.starts_with("reg") ? object_id_type(type.flavour(), context) : type;
}

}  // namespace

ExpressionPointer ExpressionBinder::bind(const ast::Expression& expression, const Type* expected) {
    return as_key(expression.alias.empty() ? bind_node(expression, expected) : bind_aliased(expression, expected));
}

ExpressionPointer ExpressionBinder::bind_over_columns(const ast::Expression& expression) {
    const bool preferred_columns = std::exchange(prefers_columns_, true);
    ExpressionPointer value = bind(expression);
    prefers_columns_ = preferred_columns;
    return value;
}

ExpressionPointer ExpressionBinder::bind_node(const ast::Expression& expression, const Type* expected) {
    const Binding::Step step(environment_.binding, expression.offset);
    return pointing_at(expression.offset, [&] {
        if (const auto* literal = expression.as<ast::Literal>()) {
            return bind_literal(*literal, expected, means_postgres(settings()));
        }
        if (const auto* identifier = expression.as<ast::Identifier>()) {
            return identifier->position ? scope_.columns()[*identifier->position].value
                                        : bind_identifier(identifier->parts, expected);
        }
        if (const auto* call = expression.as<ast::Call>()) {
            return bind_call(*call, expected);
        }
        if (const auto* parameter = expression.as<ast::Parameter>()) {
            return bind_parameter(*parameter, expected, environment_.context());
        }
        if (const auto* cast = expression.as<ast::Cast>()) {
            return bind_cast(*cast->operand, *cast->type);
        }
        if (const auto* subquery = expression.as<ast::Subquery>()) {
            return sharing_subquery(expression, bind_scalar_subquery(*subquery->query));
        }
        if (const auto* lambda = expression.as<ast::Lambda>()) {
            // `document -> key`, where the key is a column or a call.
            if (lambda->parameters.size() == 1 &&
                !(lambda->body->as<ast::Call>() && lambda->body->as<ast::Call>()->is_operator) &&
                find_name(lambda->parameters, nullptr)) {
                return bind_call({"json_field", {ast::make_identifier(lambda->parameters[0]), lambda->body}}, nullptr);
            }
            throw Error(SqlState::syntax_error, "a lambda is not allowed here")
                .with_hint("It can be the first argument of a function such as arrayMap.");
        }
        throw Error(SqlState::syntax_error, "{} is not allowed here", to_sql(expression));
    });
}

ExpressionPointer ExpressionBinder::bind_aliased(const ast::Expression& expression, const Type* expected) {
    auto& known = bound_aliases_[sees_nullable_keys() ? 1 : 0];
    if (const auto bound = known.find(&expression); bound != known.end()) {
        return environment_.binding.repeat(bound->second);
    }
    const std::size_t cycles_before = cycles_met_;
    const bool preferred_columns = std::exchange(prefers_columns_, false);
    open_aliases_.push_back(&expression);

    ExpressionPointer value = bind_node(expression, expected);
    value = computed_once(value);
    if (cycles_met_ == cycles_before) {
        known.emplace(&expression, value);
    }

    open_aliases_.pop_back();
    prefers_columns_ = preferred_columns;
    return value;
}

ExpressionBinder::Resolution ExpressionBinder::resolve_first(const ast::Name& name, Match match) const {
    const bool prefers_column = prefers_columns_ || means_postgres(settings()) ||
                                is_switched_on(settings(), "prefer_column_name_to_alias", false);
    const ScopeColumn* column = prefers_column ? scope_.find({}, name, match) : nullptr;
    const ast::Expression* aliased = column ? nullptr : aliases_.find(name, match);
    if (aliased) {
        const auto open = std::ranges::find(open_aliases_, aliased->alias, &ast::Expression::alias);
        if (open != open_aliases_.end()) {
            cycles_met_ += *open == open_aliases_.back() ? 0 : 1;
            aliased = nullptr;
        } else if (in_aggregate_ && calls_aggregate(*aliased) && scope_.find(name)) {
            aliased = nullptr;  // In `sum(x) AS x, avg(x)`, the alias could only be an error.
        }
    }
    if (!column && !aliased) {
        column = scope_.find({}, name, match);
    }
    return {column, aliased, column || aliased ? 1U : 0U};
}

ExpressionBinder::Resolution ExpressionBinder::resolve(const ast::Names& parts) const {
    for (const Match match : {Match::exact, Match::any_case}) {
        if (const auto [column, length] = find_qualified(scope_, parts, match); column) {
            return {.column = column, .parts = length};
        }
        const Resolution first = resolve_first(parts[0], match);
        // Only a tuple has parts, so a table of the same name is the better guess.
        if (first.parts > 0 && (parts.size() == 1 || !find_qualified(scope_, parts, Match::any_case).first)) {
            return first;
        }
    }
    return {};
}

const ScopeColumn* ExpressionBinder::column_named_by(const ast::Expression& expression) const {
    const auto* identifier = expression.as<ast::Identifier>();
    const Resolution found = identifier ? resolve(identifier->parts) : Resolution();
    return found.column && found.parts == identifier->parts.size() ? found.column : nullptr;
}

ExpressionPointer ExpressionBinder::bind_identifier(const ast::Names& parts, const Type* expected) {
    ExpressionPointer value = find_name(parts, expected);
    value = value || parts.size() > 1 ? value : bind_bare_function(parts[0], environment_);
    if (const ast::Names pieces = value ? ast::Names() : split_at_dots(parts); pieces.size() > parts.size()) {
        value = find_name(pieces, expected);
    }
    if (!value) {
        throw unknown_name(parts);
    }
    return value;
}

ExpressionPointer ExpressionBinder::find_name(const ast::Names& parts, const Type* expected) {
    if (ExpressionPointer parameter = bind_lambda_parameter(parts)) {
        return parameter;
    }
    const Resolution found = resolve(parts);
    if (found.parts == 0 && parts.size() == 1 && settings().postgres_manners && scope_.has_table(parts)) {
        const ExpressionPointer outer = bind_outer_name(parts);
        return outer && outer->type.id() != TypeId::tuple ? outer : bind_whole_row(parts);
    }
    // The query around this one comes before a table's name that an alias has replaced and, to PostgreSQL, before an
    // alias.
    const bool is_by_replaced_name = found.column && found.parts > 1 && found.column->aliased_table == parts[0].text &&
                                     !scope_.has_table(std::span(parts).first(1));
    if (found.parts == 0 || is_by_replaced_name || (found.aliased && means_postgres(settings()))) {
        if (ExpressionPointer outer = bind_outer_name(parts); outer || found.parts == 0) {
            return outer;
        }
    }
    ExpressionPointer value;
    if (found.column) {
        value = found.column->value;
    } else {
        const Binding::Step step(environment_.binding, parts[0].offset, 1, true);
        value = bind_aliased(*found.aliased, expected);
    }
    for (const ast::Name& element : std::span(parts).subspan(found.parts)) {
        value = subcolumn_of(as_key(value), element.text, settings());
        if (!value) {
            return bind_outer_name(parts);
        }
    }
    return value;
}

Error ExpressionBinder::unknown_name(const ast::Names& parts) const {
    const std::string written = dotted_name(parts).text;
    if (parts.size() > 1 && !scope_.has_table(std::span(parts).first(parts.size() - 1)) && !scope_.find(parts[0])) {
        return scope_.no_such_table(parts[parts.size() - 2]);
    }
    if (means_postgres(settings()) && is_system_column(parts.back())) {
        return Error(SqlState::feature_not_supported, "system column \"{}\" is not supported", parts.back().text)
            .with_hint("Identify a row by its primary key.");
    }
    std::vector<std::string> candidates = scope_.column_names();
    std::ranges::copy_if(aliases_.names(), std::back_inserter(candidates),
                         [&](const std::string& alias) { return alias != written; });
    return Error(SqlState::undefined_column, "column \"{}\" does not exist", written)
        .suggesting(parts.back().text, candidates);
}

ExpressionPointer ExpressionBinder::bind_cast(const ast::Expression& operand, const ast::TypeName& type) {
    const std::optional<Type> declared = find_declared_type(type, environment_.context());
    const Type written = declared ? *declared : bind_cast_type(type, settings());
    const Type target = with_object_names(written, environment_.context());
    // The client sends the name of a `regclass`, which only the server can read.
    const Type expected = target.object_names() ? TypeId::string : written;
    ExpressionPointer value = bind(operand, &expected);
    if (target.id() == TypeId::bytea && operand.as<ast::Literal>() != nullptr && is_untyped_text(*value)) {
        // Drivers write bytes as `'\xff'::bytea`. Any other string is cast to the bytes that it has.
        return make_constant(target, from_text(value->constant.flatten(), target, {TextStyle::postgres}).value_at(0));
    }
    return explicit_cast(std::move(value), target, environment_);
}

ExpressionPointer ExpressionBinder::bind_condition(const ast::Expression& expression, std::string_view clause) {
    const Type boolean = TypeId::boolean;
    ExpressionPointer condition = bind(expression, &boolean);
    if (is_untyped_text(*condition) && means_postgres(settings())) {
        condition = make_cast(condition, boolean, CastMode::convert, settings());
    }
    if (made_ && made_->has_window(*condition) && clause != "QUALIFY") {
        throw Error(SqlState::windowing_error, "window functions are not allowed in {}", clause).at(expression.offset);
    }
    const Type& type = condition->type;
    if (!type.is_integer() && !type.is_float() && type.id() != TypeId::nothing) {
        throw Error(SqlState::datatype_mismatch, "argument of {} must be a Bool or a number, not {}", clause,
                    type.name())
            .at(expression.offset);
    }
    return without_unknown_subqueries(condition, settings());
}

ExpressionPointer ExpressionBinder::bind_row_condition(const ast::Expression& expression, std::string_view clause) {
    prefers_columns_ = settings().postgres_manners;
    ExpressionPointer condition = bind_condition(expression, clause);
    prefers_columns_ = false;
    if (made_ && made_->has_aggregate(*condition)) {
        throw Error(SqlState::grouping_error, "aggregate functions are not allowed in {}", clause)
            .with_hint("Put a condition on an aggregate in HAVING.")
            .at(expression.offset);
    }
    return condition;
}

std::optional<std::uint64_t> ExpressionBinder::bind_count(const ast::Expression& expression, std::string_view clause) {
    const Type int64 = TypeId::int64;
    ExpressionPointer count = bind(expression, &int64);
    const auto refuse = [&](SqlState state, std::string_view what) {
        return Error(state, "argument of {} must be {}", clause, what).at(expression.offset);
    };
    if (!count->type.is_number() && !count->type.is_string() && count->type.id() != TypeId::nothing) {
        throw refuse(SqlState::datatype_mismatch, "a number");
    }
    count = pointing_at(expression.offset, [&] { return evaluate_constant(count, clause, environment_.context()); });
    if (!count || count->constant.is_null(0)) {
        return std::nullopt;
    }
    if (!count->type.is_integer()) {
        const ExpressionPointer given = count;
        count = pointing_at(expression.offset, [&] { return make_cast(given, int64, CastMode::assign, settings()); });
        if (given->type.is_number() && call("equals", {given, count})->constant.value_at(0).as_integer() == 0) {
            throw refuse(SqlState::invalid_parameter_value, "a whole number");
        }
    }
    const Int128 value = count->constant.value_at(0).as_integer();
    if (value < 0) {
        throw refuse(SqlState::invalid_parameter_value, "zero or more");
    }
    return static_cast<std::uint64_t>(value);
}

}  // namespace howdah::binder
