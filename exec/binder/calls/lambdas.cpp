// ExpressionBinder's lambdas, and the calls that take one.
#include <algorithm>
#include <ranges>

#include "exec/binder/calls/closure.h"
#include "exec/binder/expression_binder.h"
#include "exec/functions/arrays/higher_order.h"
#include "exec/functions/registry.h"
#include "exec/operators/lambda.h"

namespace howdah::binder {

namespace {

bool contains(const ast::Expression& whole, const ast::Expression& part) {
    return &whole == &part ||
           std::ranges::any_of(ast::children(whole), [&](const auto& child) { return contains(*child, part); });
}

/// What an alias stands for, through any aliases of aliases.
const ast::Expression& final_definition(const ast::Expression& aliased, const Aliases& aliases) {
    std::unordered_set<const ast::Expression*> seen;
    const ast::Expression* current = &aliased;
    while (const auto* name = seen.insert(current).second ? current->as<ast::Identifier>() : nullptr) {
        const ast::Expression* next = name->parts.size() == 1 ? aliases.find(name->parts[0], Match::exact) : nullptr;
        current = next ? next : current;
    }
    return *current;
}

/// `(x, y) -> body`, or `lambda(tuple(x, y), body)`, which is how ClickHouse names its column.
std::optional<ast::Lambda> written_lambda(const ast::Expression& expression) {
    if (const auto* lambda = expression.as<ast::Lambda>()) {
        return *lambda;
    }
    const ast::Call* call = ast::as_call(expression, "lambda");
    const ast::Call* names = call && call->arguments.size() == 2 ? ast::as_call(*call->arguments[0], "tuple") : nullptr;
    if (!names) {
        return std::nullopt;
    }
    ast::Lambda lambda{.body = call->arguments[1]};
    for (const ast::ExpressionPtr& name : names->arguments) {
        const auto* identifier = name->as<ast::Identifier>();
        if (!identifier || identifier->parts.size() != 1) {
            return std::nullopt;
        }
        lambda.parameters.push_back(identifier->parts[0]);
    }
    return lambda;
}

/// `(x1, x2) -> function(x1, x2)`.
ast::Lambda calling(const ast::Name& function, std::size_t arity) {
    const auto share = [&](auto node) {
        return std::make_shared<const ast::Expression>(
            ast::Expression{.node = std::move(node), .offset = function.offset});
    };
    ast::Lambda lambda;
    ast::Call call{.name = function.text};
    for (std::size_t i = 1; i <= arity; ++i) {
        lambda.parameters.push_back({.text = "x" + std::to_string(i), .offset = function.offset});
        call.arguments.push_back(share(ast::Identifier{{lambda.parameters.back()}}));
    }
    lambda.body = share(std::move(call));
    return lambda;
}

Error misuse(const FunctionEntry& entry, std::string_view problem) {
    return Error(SqlState::undefined_function, "function {} {}", entry.name, problem)
        .with_hint("Call it as {}({}).", entry.name, entry.takes);
}

}  // namespace

std::optional<ast::Lambda> ExpressionBinder::as_lambda(const ast::Expression& expression, std::size_t arity) const {
    const auto* identifier = expression.as<ast::Identifier>();
    if (!identifier || identifier->parts.size() != 1) {
        return written_lambda(expression);
    }
    const ast::Name& name = identifier->parts[0];
    const Resolution found = resolve(identifier->parts);
    if (found.aliased && !found.column && !find_lambda_parameter(name)) {
        return written_lambda(final_definition(*found.aliased, aliases_));
    }
    const bool names_function = found.parts == 0 && !find_lambda_parameter(name) && function_registry().find(name.text);
    return names_function && arity > 0 ? std::optional(calling(name, arity)) : std::nullopt;
}

const ExpressionBinder::LambdaParameter* ExpressionBinder::find_lambda_parameter(const ast::Name& name) const {
    for (const LambdaParameter& parameter : std::views::reverse(lambda_parameters_)) {
        if (parameter.name != name.text) {
            continue;
        }
        // An alias that is written outside the lambda means the column of that name, if there is one.
        const bool is_written_inside =
            open_aliases_.size() == parameter.open_aliases || contains(*parameter.body, *open_aliases_.back());
        if (is_written_inside || resolve({name}).parts == 0) {
            return &parameter;
        }
    }
    return nullptr;
}

ExpressionPointer ExpressionBinder::bind_lambda_parameter(const ast::Names& parts) {
    const LambdaParameter* parameter = find_lambda_parameter(parts[0]);
    if (!parameter || (parts.size() > 1 && parameter->value->type.id() != TypeId::tuple)) {
        return nullptr;
    }
    if (in_aggregate_ && !parameter->in_aggregate && reads_element(*parameter->value)) {
        throw Error(SqlState::grouping_error,
                    "an aggregate function cannot read the parameter \"{}\" of a lambda around it", parameter->name)
            .with_hint("Aggregate the elements of an array with arrayReduce.");
    }
    ExpressionPointer value = environment_.binding.repeat(parameter->value);
    for (const ast::Name& element : std::span(parts).subspan(1)) {
        value = call("tupleElement", {value, make_constant(TypeId::string, Value::string(element.text))});
    }
    return value;
}

bool ExpressionBinder::reads_element(const Expression& expression) const {
    return !elements_.empty() && any_part(expression, [&](const Expression& part) {
        return part.is_column() && std::ranges::find(elements_, part.column) != elements_.end();
    });
}

ExpressionPointer ExpressionBinder::computed_once(const ExpressionPointer& value) {
    return made_ && !reads_element(*value) ? made_->computed_once(value) : value;
}

ExpressionPointer ExpressionBinder::bind_lambda_body(const ast::Lambda& lambda, const Expressions& values) {
    if (lambda.parameters.size() != values.size()) {
        throw Error(SqlState::undefined_function, "a lambda with {} parameter{} is given {} value{}",
                    lambda.parameters.size(), lambda.parameters.size() == 1 ? "" : "s", values.size(),
                    values.size() == 1 ? "" : "s");
    }
    const Binding::Step step(environment_.binding, lambda.body->offset, 1, true);
    const std::size_t outer = lambda_parameters_.size();
    for (std::size_t i = 0; i < values.size(); ++i) {
        const std::string& name = lambda.parameters[i].text;
        if (std::ranges::count(lambda.parameters, name, &ast::Name::text) > 1) {
            throw Error(SqlState::duplicate_alias, "a lambda has two parameters named \"{}\"", name);
        }
        lambda_parameters_.push_back({name, values[i], lambda.body.get(), open_aliases_.size(), in_aggregate_});
    }
    ExpressionPointer body = bind(*lambda.body);
    lambda_parameters_.resize(outer);
    // What an alias in the body stands for depends on this use of the lambda.
    for (auto& known : bound_aliases_) {
        std::erase_if(known, [&](const auto& bound) {
            return reads_element(*bound.second) || contains(*lambda.body, *bound.first);
        });
    }
    return body;
}

ExpressionPointer ExpressionBinder::apply_lambda(const ast::Lambda& lambda, Expressions arrays,
                                                 const ExpressionPointer& initial) {
    Expressions columns;
    if (initial) {
        columns.push_back(environment_.binding.new_column(initial->type, "state"));
    }
    for (const ExpressionPointer& array : arrays) {
        const std::string name =
            columns.size() < lambda.parameters.size() ? lambda.parameters[columns.size()].text : "";
        columns.push_back(environment_.binding.new_column(array->type.element().low_cardinality(false), name));
    }
    Expressions values = columns;
    if (arrays.size() == 1 && lambda.parameters.size() > values.size() && values.back()->type.id() == TypeId::tuple) {
        values.pop_back();
        for (std::size_t i = 1; i <= columns.back()->type.fields().size(); ++i) {
            values.push_back(call("tupleElement", {columns.back(), make_constant(TypeId::uint32, Value::integer(i))}));
        }
    }

    std::ranges::copy(ids_of(columns), std::back_inserter(elements_));
    ExpressionPointer body = bind_lambda_body(lambda, values);
    for (const ColumnId id : made_ ? columns_of(*body) : std::vector<ColumnId>()) {
        const Expressions* inputs = made_->pending_inputs(id);
        if (inputs && std::ranges::any_of(*inputs, [&](const auto& input) { return reads_element(*input); })) {
            throw Error(SqlState::feature_not_supported,
                        "arrayJoin and window functions cannot read the parameter of a lambda");
        }
    }
    elements_.resize(elements_.size() - columns.size());

    if (initial && body->type.low_cardinality(false) != initial->type.low_cardinality(false)) {
        throw Error(SqlState::datatype_mismatch, "the lambda of arrayFold gives {}, but the initial value is {}",
                    body->type.name(), initial->type.name())
            .with_hint("Convert the initial value with CAST.");
    }
    const Closure closure = close_over(body, columns, settings(), [&](const ExpressionPointer& part) {
        return std::ranges::any_of(bound_aliases_[sees_nullable_keys() ? 1 : 0],
                                   [&](const auto& bound) { return bound.second == part; });
    });
    Expressions arguments = std::move(arrays);
    const std::size_t array_count = arguments.size();
    if (initial) {
        arguments.push_back(initial);
    }
    std::ranges::copy(closure.captured, std::back_inserter(arguments));
    const auto bind_function = initial ? bind_lambda_fold : bind_lambda_map;
    return make_call(bind_function(closure.body, types_of(arguments), array_count), arguments, settings());
}

ExpressionPointer ExpressionBinder::bind_lambda_call(const ast::Call& call) {
    const ast::Expression* named = call.is_operator ? nullptr : aliases_.find({.text = call.name}, Match::exact);
    if (const auto lambda = named ? written_lambda(final_definition(*named, aliases_)) : std::nullopt) {
        return bind_lambda_body(*lambda, bind_arguments(call.name, call.arguments, nullptr));
    }
    const FunctionEntry* entry = function_registry().find(call.name);
    const std::optional<LambdaUse> use = entry ? lambda_use(entry->name) : std::nullopt;
    if (!use || call.arguments.empty()) {
        return nullptr;
    }
    const std::size_t others = call.arguments.size() - 1;
    const auto lambda = as_lambda(*call.arguments[0], others - std::min(others, use->leading));
    Expressions arrays =
        bind_arguments(call.name, {call.arguments.begin() + (lambda ? 1 : 0), call.arguments.end()}, nullptr);
    if (!lambda && (use->is_required || arrays.size() != use->leading + 1)) {
        throw misuse(*entry, "takes a lambda as its first argument");
    }
    if (arrays.size() <= use->leading + (use->folds ? 1 : 0)) {
        throw misuse(*entry, "has too few arguments");
    }
    if (!lambda) {
        return this->call(entry->name, std::move(arrays));
    }

    Expressions arguments(arrays.begin(), arrays.begin() + use->leading);
    const ExpressionPointer initial = use->folds ? arrays.back() : nullptr;
    arrays = {arrays.begin() + use->leading, arrays.end() - (use->folds ? 1 : 0)};
    for (const ExpressionPointer& array : arrays) {
        if (array->type.id() != use->container) {
            throw misuse(*entry, fmt::format("cannot apply a lambda to {}", array->type.name()));
        }
    }
    arguments.push_back(apply_lambda(*lambda, arrays, initial));
    if (use->folds || entry->name == "arrayMap") {
        return arguments[0];
    }
    if (use->reads_elements) {
        arguments.push_back(environment_.binding.repeat(arrays[0]));
    }
    return this->call(entry->name, std::move(arguments));
}

}  // namespace howdah::binder
