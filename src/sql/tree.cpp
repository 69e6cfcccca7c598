#include <algorithm>
#include <cctype>

#include "core/ascii.h"
#include "core/error.h"
#include "sql/query.h"

namespace howdah::ast {

namespace {

std::uint32_t height_of(const ExpressionPtr& expression) {
    return expression ? expression->height : 0;
}

std::uint32_t height_of(const Expressions& expressions) {
    std::uint32_t height = 0;
    for (const auto& expression : expressions) {
        height = std::max(height, expression->height);
    }
    return height;
}

void add_children(const std::vector<OrderItem>& order_by, Expressions& all) {
    std::ranges::transform(order_by, std::back_inserter(all), &OrderItem::expression);
}

void add_children(const Window& window, Expressions& all) {
    all.insert(all.end(), window.partition_by.begin(), window.partition_by.end());
    add_children(window.order_by, all);
    if (window.frame) {
        all.insert(all.end(), {window.frame->start.distance, window.frame->end.distance});
    }
}

void add_children(const CallClauses& clauses, Expressions& all) {
    add_children(clauses.order_by, all);
    all.push_back(clauses.filter);
    if (clauses.over) {
        add_children(*clauses.over, all);
    }
    std::erase(all, nullptr);
}

/// Each change wraps what the ones before it made.
std::uint32_t height_of(const Star& star) {
    std::uint32_t height = height_of(star.listed);
    for (const ColumnChange& change : star.changes) {
        height += std::max(height_of(change.function), height_of(change.replacements));
    }
    return height;
}

std::uint32_t height_below(const Expression& expression) {
    if (const auto* star = expression.as<Star>()) {
        return height_of(*star);
    }
    if (const auto* call = expression.as<Call>(); call && !call->clauses) {
        return std::max(height_of(call->arguments), height_of(call->parameters));
    }
    if (const auto* subquery = expression.as<Subquery>()) {
        return subquery->query->height;
    }
    return height_of(children(expression));
}

std::uint32_t height_of(const TableReference& table) {
    if (const auto* query = std::get_if<QueryPtr>(&table.source)) {
        return (*query)->height;
    }
    const auto* function = std::get_if<TableFunction>(&table.source);
    return std::max(
        {function ? height_of(function->arguments) : 0, height_of(table.sample), height_of(table.sample_offset)});
}

std::uint32_t height_of(const Join& join) {
    return std::max(height_of(join.table), height_of(join.on));
}

std::uint32_t height_of(const ArrayJoin& join) {
    return height_of(join.arrays);
}

std::uint32_t height_of(const QueryPtr& query) {
    return query->height;
}

std::uint32_t height_of(const Select& select) {
    std::uint32_t height = select.from ? height_of(*select.from) : 0;
    for (const auto& join : select.joins) {
        height = std::max(height, std::visit([](const auto& step) { return height_of(step); }, join)) + query_levels;
    }
    for (const auto& item : select.order_by) {
        height = std::max(height, item.expression->height);
        if (const Fill* fill = item.fill.get()) {
            height = std::max({height, height_of(fill->from), height_of(fill->to), height_of(fill->step),
                               height_of(fill->staleness)});
        }
    }
    for (const Interpolation& item : select.interpolate.value_or(std::vector<Interpolation>())) {
        height = std::max(height, height_of(item.value));
    }
    return std::max({height, height_of(select.columns), height_of(select.prewhere), height_of(select.where),
                     height_of(select.group_by), height_of(select.having), height_of(select.qualify),
                     height_of(select.limit_by), height_of(select.limit_per_group.count),
                     height_of(select.limit_per_group.skip), height_of(select.limit.count),
                     height_of(select.limit.skip)});
}

}  // namespace

std::string lower_case(std::string_view text) {
    return ascii_lower(text);
}

void check_nesting(std::size_t levels, std::size_t offset) {
    if (levels > max_nesting) {
        throw Error(SqlState::statement_too_complex, "statement is nested too deeply")
            .with_detail("The limit is {} levels, and a subquery or join counts as {}.", max_nesting, query_levels)
            .at(offset);
    }
}

ExpressionPtr make_expression(decltype(Expression::node) node, std::size_t offset) {
    auto expression = std::make_shared<Expression>();
    expression->node = std::move(node);
    expression->offset = offset;
    expression->height = height_below(*expression) + 1;
    check_nesting(expression->height, offset);
    return expression;
}

ExpressionPtr make_literal(LiteralKind kind, std::string text, std::size_t offset) {
    return make_expression(Literal{kind, std::move(text)}, offset);
}

ExpressionPtr make_identifier(Name name) {
    const std::size_t offset = name.offset;
    return make_expression(Identifier{{std::move(name)}}, offset);
}

ExpressionPtr make_call(std::string name, Expressions arguments, std::size_t offset) {
    return make_expression(Call{.name = std::move(name), .arguments = std::move(arguments)}, offset);
}

ExpressionPtr make_operator(std::string name, Expressions arguments, std::size_t offset) {
    return make_expression(Call{.name = std::move(name), .arguments = std::move(arguments), .is_operator = true},
                           offset);
}

ExpressionPtr with_alias(const ExpressionPtr& expression, std::string alias, bool quoted) {
    auto copy = std::make_shared<Expression>(*expression);
    copy->alias = std::move(alias);
    copy->alias_quoted = quoted;
    return copy;
}

const Call* as_call(const Expression& expression, std::string_view name) {
    const auto* call = expression.as<Call>();
    return call && call->name == name ? call : nullptr;
}

Expressions children(const Expression& expression) {
    if (const auto* call = expression.as<Call>()) {
        Expressions all = call->parameters;
        all.insert(all.end(), call->arguments.begin(), call->arguments.end());
        if (call->clauses) {
            add_children(*call->clauses, all);
        }
        return all;
    }
    if (const auto* cast = expression.as<Cast>()) {
        return {cast->operand};
    }
    if (const auto* lambda = expression.as<Lambda>()) {
        return {lambda->body};
    }
    return {};
}

Expressions key_elements(const ExpressionPtr& key) {
    if (!key) {
        return {};
    }
    const Call* tuple = as_call(*key, "tuple");
    return tuple ? tuple->arguments : Expressions{key};
}

QueryPtr make_query(Query query) {
    std::uint32_t height = height_of(query.named_expressions);
    for (const auto& table : query.common_tables) {
        height = std::max(height, table.query->height);
    }
    for (const auto& term : query.terms) {
        height = std::max(height, std::visit([](const auto& body) { return height_of(body); }, term.body));
    }
    query.height = height + query_levels;
    check_nesting(query.height, query.offset);
    return std::make_shared<const Query>(std::move(query));
}

QueryPtr make_select(Expressions columns, TableReference table, ExpressionPtr condition) {
    const std::size_t offset = table.offset;
    Select select{
        .columns = std::move(columns), .from = std::move(table), .where = std::move(condition), .offset = offset};
    return make_query({.terms = {{.body = std::move(select)}}, .offset = offset});
}

TableReference make_nested_join(Select select) {
    const std::size_t offset = select.offset;
    select.columns = {make_expression(Star{}, offset)};
    return {.source = make_query({.terms = {{.body = std::move(select)}}, .offset = offset}),
            .is_nested_join = true,
            .offset = offset};
}

const Select* plain_select(const Query& query) {
    const auto* select = std::get_if<Select>(&query.terms[0].body);
    if (select == nullptr || query.terms.size() > 1 || !query.settings.empty() || !query.common_tables.empty() ||
        !query.named_expressions.empty()) {
        return nullptr;
    }
    const std::optional<TableReference>& from = select->from;
    const bool is_plain_table = !from || (std::holds_alternative<TableName>(from->source) &&
                                          from->column_aliases.empty() && !from->final && !from->sample);
    const bool reads_more = !select->joins.empty() || select->prewhere || !select->locking.empty();
    const bool groups = select->distinct || !select->group_by.empty() || select->group_by_all || select->with_totals ||
                        select->grouping != GroupingKind::plain || select->having || select->qualify;
    const bool orders = !select->order_by.empty() || !select->windows.empty() || select->interpolate ||
                        !select->limit_by.empty() || select->limit.skip || select->limit.with_ties;
    return is_plain_table && !reads_more && !groups && !orders ? select : nullptr;
}

}  // namespace howdah::ast
