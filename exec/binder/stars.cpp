// ExpressionBinder's items that stand for several: `*`, COLUMNS and `untuple`.
#include <algorithm>

#include "exec/binder/expression_binder.h"
#include "exec/functions/search/regex.h"
#include "sql/printer.h"

namespace howdah::binder {

namespace {

using Items = std::vector<ExpandedItem>;

ExpandedItem item_of(const ScopeColumn& column, const Scope& scope, const Settings& settings, std::size_t offset) {
    std::string name = settings.postgres_manners ? column.name : scope.result_name(column);
    const ast::Identifier identifier{{{name, true, offset}}, &column - scope.columns().data()};
    return {ast::make_expression(identifier, offset), column.name, std::move(name)};
}

/// An item for each field, named `prefix.field` if there is a prefix.
Items fields_of(const ast::ExpressionPtr& tuple, const Type& type, const std::string& prefix) {
    if (type.id() != TypeId::tuple) {
        throw Error(SqlState::datatype_mismatch, "only a Tuple can be expanded into columns, not {}", type.name())
            .at(tuple->offset);
    }
    Items items;
    for (std::size_t i = 0; i < type.fields().size(); ++i) {
        const std::string position = std::to_string(i + 1);
        const std::string field = type.field_names().empty() ? position : type.field_names()[i];
        items.push_back({ast::make_call("tupleElement", {tuple, ast::make_literal(ast::LiteralKind::integer, position)},
                                        tuple->offset),
                         field,
                         prefix.empty() ? fmt::format("tupleElement({}, '{}')", column_name(*tuple), field)
                                        : fmt::format("{}.{}", prefix, field)});
    }
    return items;
}

ast::ExpressionPtr qualified(ast::Names qualifier, const ast::ExpressionPtr& column) {
    const auto* identifier = column->as<ast::Identifier>();
    if (!identifier || qualifier.empty()) {
        return column;
    }
    qualifier.insert(qualifier.end(), identifier->parts.begin(), identifier->parts.end());
    return ast::make_expression(ast::Identifier{std::move(qualifier)}, column->offset);
}

/// A copy of `body` in which `value` stands for the name `parameter`.
ast::ExpressionPtr substitute(const ast::ExpressionPtr& body, const std::string& parameter,
                              const ast::ExpressionPtr& value) {
    auto node = body->node;
    if (const auto* identifier = body->as<ast::Identifier>(); identifier && identifier->parts[0].text == parameter) {
        ast::ExpressionPtr element = value;
        for (const ast::Name& field : std::span(identifier->parts).subspan(1)) {
            element = ast::make_operator(
                "tupleElement", {element, ast::make_literal(ast::LiteralKind::string, field.text)}, body->offset);
        }
        return element;
    }
    if (auto* call = std::get_if<ast::Call>(&node)) {
        for (ast::ExpressionPtr& argument : call->arguments) {
            argument = substitute(argument, parameter, value);
        }
    } else if (auto* cast = std::get_if<ast::Cast>(&node)) {
        cast->operand = substitute(cast->operand, parameter, value);
    } else if (auto* lambda = std::get_if<ast::Lambda>(&node);
               lambda && std::ranges::count(lambda->parameters, parameter, &ast::Name::text) == 0) {
        lambda->body = substitute(lambda->body, parameter, value);
    }
    return ast::make_expression(std::move(node), body->offset);
}

void apply(const ast::Expression& function, Items& items) {
    const auto* lambda = function.as<ast::Lambda>();
    if (!lambda || lambda->parameters.size() != 1) {
        throw Error(SqlState::syntax_error, "APPLY takes a function or a lambda of one parameter").at(function.offset);
    }
    for (ExpandedItem& item : items) {
        item.expression = substitute(lambda->body, lambda->parameters[0].text, item.expression);
        item.name.clear();
    }
}

Error no_such_column(std::string_view clause, std::string_view name, std::size_t offset) {
    return Error(SqlState::undefined_column, "column \"{}\" of {} is not among those selected", name, clause)
        .at(offset);
}

void replace(const ast::ColumnChange& change, Items& items) {
    for (const ast::ExpressionPtr& replacement : change.replacements) {
        const std::string& name = replacement->alias;
        if (std::ranges::count(change.replacements, name, &ast::Expression::alias) > 1) {
            throw Error(SqlState::duplicate_alias, "REPLACE names column \"{}\" twice", name).at(replacement->offset);
        }
        if (change.is_strict && std::ranges::count(items, name, &ExpandedItem::column) == 0) {
            throw no_such_column("REPLACE", name, replacement->offset);
        }
        for (ExpandedItem& item : items) {
            item = item.column == name ? ExpandedItem{ast::with_alias(replacement, ""), name, name} : item;
        }
    }
}

/// On the Postgres port a name that finds nothing is always an error: it is most likely a slip.
void leave_out(const ast::Star& star, Items& items, const Settings& settings) {
    for (const ast::Name& name : star.except) {
        const auto erase = [&](Match match) {
            return std::erase_if(items, [&](const ExpandedItem& item) {
                       return matches(name, item.column, match) || name.text == item.name;
                   }) > 0;
        };
        if (!erase(Match::exact) && !erase(Match::any_case) && (star.is_strict || settings.postgres_manners)) {
            throw no_such_column("EXCEPT", name.text, name.offset);
        }
    }
    for (const std::string& pattern : star.except_patterns) {
        const Regex regex(pattern);
        std::erase_if(items, [&](const ExpandedItem& item) { return regex.matches(item.column); });
    }
}

}  // namespace

ExpressionPointer ExpressionBinder::bind_whole_row(const ast::Names& table) {
    Expressions values;
    std::vector<std::string> names;
    for (const ScopeColumn* column : scope_.expand_star(table)) {
        values.push_back(environment_.binding.repeat(column->value));
        names.push_back(column->name);
    }
    const Type row = Type::tuple(types_of(values), std::move(names));
    ExpressionPointer whole =
        make_cast(make_call("tuple", std::move(values), settings()), row, CastMode::convert, settings());
    if (const ScopeColumn* witness = scope_.witness_of(table)) {
        const ExpressionPointer is_absent = make_call("isNull", {witness->value}, settings());
        return make_call("if", {is_absent, make_constant(row.nullable(), Value()), whole}, settings());
    }
    return whole;
}

bool stands_for_several(const ast::Expression& expression) {
    return expression.as<ast::Star>() || ast::as_call(expression, "untuple");
}

Items ExpressionBinder::find_star_items(const ast::Star& star, std::size_t offset) {
    Items items;
    for (const ast::ExpressionPtr& written : star.listed) {
        const ast::ExpressionPtr listed = qualified(star.qualifier, written);
        const ScopeColumn* column = column_named_by(*listed);
        items.push_back(column ? item_of(*column, scope_, settings(), listed->offset)
                               : ExpandedItem{listed, column_name(*listed)});
    }
    if (!items.empty()) {
        return items;
    }
    if (!star.qualifier.empty() && resolve(star.qualifier).parts > 0 && !scope_.has_table(star.qualifier)) {
        const ast::ExpressionPtr tuple = ast::make_expression(ast::Identifier{star.qualifier}, offset);
        return fields_of(tuple, bind(*tuple)->type, column_name(*tuple));
    }
    for (const ScopeColumn* column : scope_.expand_star(star.qualifier)) {
        items.push_back(item_of(*column, scope_, settings(), offset));
    }
    return items;
}

Items ExpressionBinder::expand(const ast::Expression& expression) {
    if (const ast::Call* untuple = ast::as_call(expression, "untuple")) {
        check_argument_count("untuple", untuple->arguments.size(), 1);
        return fields_of(untuple->arguments[0], bind(*untuple->arguments[0])->type, expression.alias);
    }
    const ast::Star& star = *expression.as<ast::Star>();
    Items items = find_star_items(star, expression.offset);
    if (star.pattern) {
        const Regex regex(*star.pattern);
        std::erase_if(items, [&](const ExpandedItem& item) { return !regex.matches(item.column); });
    }
    leave_out(star, items, settings());
    for (const ast::ColumnChange& change : star.changes) {
        change.function ? apply(*change.function, items) : replace(change, items);
    }
    return items;
}

ExpressionPointer ExpressionBinder::bind(const ExpandedItem& item) {
    const Binding::Step step(environment_.binding, item.expression->offset, 1, !item.expression->as<ast::Identifier>());
    return bind(*item.expression);
}

}  // namespace howdah::binder
