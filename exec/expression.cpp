#include "exec/expression.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.h"
#include "core/ordering.h"
#include "core/text.h"
#include "exec/operators/lambda.h"

namespace howdah {
namespace {

ExpressionPointer share(Expression&& expression) {
    return std::make_shared<const Expression>(std::move(expression));
}

ExpressionPointer fold(const BoundFunction& function, const Expressions& constants) {
    std::vector<Vector> values;
    values.reserve(constants.size());
    for (const ExpressionPointer& constant : constants) {
        values.push_back(constant->constant);
    }
    return make_constant(call_function(function, values, 1).with_type(function.result));
}

ExpressionPointer make_unfolded_call(FunctionPointer function, Expressions arguments) {
    Type type = function->result;
    return share({.kind = Expression::Kind::call,
                  .type = std::move(type),
                  .function = std::move(function),
                  .arguments = std::move(arguments)});
}

bool same_members(const Expression& left, const Expression& right) {
    const auto same_column = [](const Vector& first, const Vector& second) {
        bool same = first.size() == second.size();
        for (std::size_t row = 0; same && row < first.size(); ++row) {
            same = compare_rows(first, row, second, row) == 0;
        }
        return same;
    };
    return left.members == right.members ||
           (left.members && right.members && std::ranges::equal(*left.members, *right.members, same_column));
}

bool same_lambda(const BoundFunction& left, const BoundFunction& right) {
    const Expression* one = lambda_body(left);
    const Expression* other = lambda_body(right);
    return one == other || (one != nullptr && other != nullptr && same_expression(*one, *other));
}

}  // namespace

ExpressionPointer make_column(ColumnId column, Type type, std::string name) {
    auto made = std::make_shared<Expression>();
    made->kind = Expression::Kind::column;
    made->type = std::move(type);
    made->column = column;
    made->name = std::move(name);
    return made;
}

ExpressionPointer make_constant(const Vector& value) {
    return share({.kind = Expression::Kind::constant, .type = value.type(), .constant = value.repeat(0, 1)});
}

ExpressionPointer make_constant(const Type& type, const Value& value) {
    return share({.kind = Expression::Kind::constant, .type = type, .constant = Vector::constant(type, value, 1)});
}

ExpressionPointer make_call(FunctionPointer function, Expressions arguments, const Settings& settings) {
    HOWDAH_ASSERT(arguments.size() == function->parameters.size());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        // A kernel sees neither Nullable nor LowCardinality unless it asks, so those alone need no cast.
        const Type& parameter = function->parameters[i];
        if (arguments[i]->type.bare() != parameter.bare()) {
            arguments[i] = make_cast(arguments[i], parameter, CastMode::convert, settings);
        }
    }
    if (function->is_deterministic && std::ranges::all_of(arguments, &Expression::is_constant)) {
        try {
            return fold(*function, arguments);
        } catch (const Error&) {
            return make_unfolded_call(std::move(function), std::move(arguments));
        }
    }
    return make_unfolded_call(std::move(function), std::move(arguments));
}

ExpressionPointer make_call(std::string_view name, Expressions arguments, const Settings& settings) {
    std::vector<Argument> known;
    known.reserve(arguments.size());
    for (const ExpressionPointer& argument : arguments) {
        known.push_back({argument->type, argument->is_constant() ? std::optional(argument->constant) : std::nullopt});
    }
    return make_call(bind_function(name, known, settings), std::move(arguments), settings);
}

ExpressionPointer make_cast(ExpressionPointer value, const Type& to, CastMode mode, const Settings& settings) {
    if (value->type == to) {
        return value;
    }
    FunctionPointer cast = bind_cast(value->type, to, mode, settings);
    return value->is_constant() ? fold(*cast, {value}) : make_unfolded_call(std::move(cast), {std::move(value)});
}

bool same_operation(const Expression& left, const Expression& right) {
    if (left.kind != right.kind || left.type != right.type || left.arguments.size() != right.arguments.size()) {
        return false;
    }
    switch (left.kind) {
        case Expression::Kind::column: return left.column == right.column;
        case Expression::Kind::constant:
            // Their texts tell 0 from -0, which compare equal.
            return compare_rows(left.constant, 0, right.constant, 0) == 0 &&
                   (!left.type.is_float() || to_literal(left.constant, 0) == to_literal(right.constant, 0));
        case Expression::Kind::call:
            return left.function == right.function ||
                   (left.function->is_deterministic && left.function->name == right.function->name &&
                    left.function->may_throw == right.function->may_throw && same_members(left, right) &&
                    same_lambda(*left.function, *right.function));
        default: return left.subquery == right.subquery;
    }
}

bool same_expression(const Expression& left, const Expression& right) {
    return &left == &right ||
           (same_operation(left, right) &&
            std::ranges::equal(left.arguments, right.arguments,
                               [](const auto& first, const auto& second) { return same_expression(*first, *second); }));
}

bool any_part(const Expression& expression, const std::function<bool(const Expression&)>& test) {
    return test(expression) ||
           std::ranges::any_of(expression.arguments, [&](const auto& argument) { return any_part(*argument, test); });
}

bool is_deterministic(const Expression& expression) {
    return !any_part(expression,
                     [](const Expression& part) { return part.function && !part.function->is_deterministic; });
}

bool may_throw(const Expression& expression) {
    return any_part(expression, [](const Expression& part) { return part.function && part.function->may_throw; });
}

std::vector<ColumnId> columns_of(const Expression& expression) {
    std::vector<ColumnId> columns;
    any_part(expression, [&](const Expression& part) {
        if (part.is_column()) {
            columns.push_back(part.column);
        }
        return false;
    });
    std::ranges::sort(columns);
    columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
    return columns;
}

std::vector<Type> types_of(const Expressions& expressions) {
    std::vector<Type> types(expressions.size());
    std::ranges::transform(expressions, types.begin(), &Expression::type);
    return types;
}

std::vector<ColumnId> ids_of(const Expressions& columns) {
    std::vector<ColumnId> ids(columns.size());
    std::ranges::transform(columns, ids.begin(), &Expression::column);
    return ids;
}

ExpressionPointer rewrite(const ExpressionPointer& expression,
                          const std::function<ExpressionPointer(const ExpressionPointer&)>& replace) {
    if (ExpressionPointer replacement = replace(expression)) {
        return replacement;
    }
    Expressions arguments;
    arguments.reserve(expression->arguments.size());
    for (const ExpressionPointer& argument : expression->arguments) {
        arguments.push_back(rewrite(argument, replace));
    }
    if (arguments == expression->arguments) {
        return expression;
    }
    Expression copy = *expression;
    copy.arguments = std::move(arguments);
    return share(std::move(copy));
}

std::string describe(const Expressions& expressions) {
    std::vector<std::string> texts;
    texts.reserve(expressions.size());
    for (const ExpressionPointer& expression : expressions) {
        texts.push_back(describe(*expression));
    }
    return fmt::format("{}", fmt::join(texts, ", "));
}

std::string describe(const Expression& expression) {
    if (expression.is_column()) {
        return expression.name;
    }
    if (expression.is_constant()) {
        return to_literal(expression.constant, 0);
    }
    if (expression.subquery) {
        return "(subquery)";
    }
    std::string arguments = describe(expression.arguments);
    if (expression.members) {
        arguments += fmt::format(", set of {}", expression.members->front().size());
    } else if (const Expression* body = lambda_body(*expression.function)) {
        arguments = fmt::format("-> {}, {}", describe(*body), arguments);
    } else if (expression.is_call("CAST")) {
        arguments += " AS " + expression.type.name();
    }
    return fmt::format("{}({})", expression.function->name, arguments);
}

}  // namespace howdah
