#include "exec/binder/clauses/writes.h"

#include <algorithm>

#include "exec/binder/expression_binder.h"
#include "exec/binder/meaning.h"
#include "exec/binder/query.h"
#include "sql/printer.h"

namespace howdah {
namespace {

using namespace binder;

/// Without the virtual columns, which a row that is being written does not have.
Relation scan_target(const std::shared_ptr<const TableSource>& table, const std::optional<ast::Name>& alias,
                     const Environment& environment) {
    Relation relation = scan_table(table, environment);
    const auto virtual_columns = std::get<ScanNode>(relation.plan.node).columns.size() - table->columns.size();
    const auto first_virtual = relation.columns.begin() + std::ssize(table->columns);
    relation.columns.erase(first_virtual, first_virtual + static_cast<std::ptrdiff_t>(virtual_columns));
    for (ScopeColumn& column : relation.columns) {
        column.database = alias ? "" : table->database;
        column.table = alias ? alias->text : table->name;
    }
    return relation;
}

void add_stored_columns(const Relation& relation, Expressions& columns) {
    for (const ScopeColumn& column : std::span(relation.columns).first(relation.table->columns.size())) {
        columns.push_back(column.value);
    }
}

void add_to_scope(Relation& target, std::vector<ScopeColumn> columns) {
    for (ScopeColumn& column : columns) {
        ++column.table_number;
        target.columns.push_back(std::move(column));
    }
}

void join_others(Relation& target, const ast::Select& others, const Environment& environment, const Aliases& aliases) {
    Relation relation = bind_from(others, environment, aliases);
    compute_columns(relation, environment.binding);
    add_to_scope(target, std::move(relation.columns));
    target.plan = plan_of(JoinNode(), std::move(target.plan));
    target.plan.inputs.push_back(std::move(relation.plan));
}

void bind_returning(const ast::Expressions& items, ExpressionBinder& binder, const Settings& settings,
                    BoundWrite& bound) {
    const auto add = [&](ExpressionPointer value, std::string name) {
        bound.returned_columns.push_back({std::move(name), value->type});
        bound.returning.push_back(std::move(value));
    };
    for (const ast::ExpressionPtr& item : items) {
        if (stands_for_several(*item)) {
            for (const ExpandedItem& one : binder.expand(*item)) {
                add(binder.bind(one), one.name.empty() ? column_name(*one.expression) : one.name);
            }
        } else if (const ScopeColumn* column = item->alias.empty() ? binder.column_named_by(*item) : nullptr) {
            add(column->value, column->name);
        } else {
            add(binder.bind(*item), means_postgres(settings) ? postgres_column_name(*item) : column_name(*item));
        }
    }
}

void bind_clauses(const WriteSyntax& syntax, ExpressionBinder& binder, const Settings& settings, BoundWrite& bound) {
    for (std::size_t i = 0; i < syntax.values.size(); ++i) {
        const ExpressionPointer value = binder.bind(*syntax.values[i], &syntax.types[i]);
        bound.values.push_back(pointing_at(
            syntax.values[i]->offset, [&] { return make_cast(value, syntax.types[i], CastMode::assign, settings); }));
    }
    if (syntax.where) {
        bound.condition = binder.bind_row_condition(*syntax.where, "WHERE");
    }
    if (!syntax.has_excluded) {
        bind_returning(syntax.clauses.returning, binder, settings, bound);
    }
}

bool has_postgres_meaning(const TableSource& table, const WriteSyntax& syntax, QueryContext& context) {
    if (!table.rows) {
        return means_postgres(context.settings);
    }
    ast::Expressions parts = syntax.values;
    parts.push_back(syntax.where);
    parts.insert(parts.end(), syntax.clauses.returning.begin(), syntax.clauses.returning.end());
    return write_means_postgres(parts, syntax, context);
}

}  // namespace

bool holds_subquery(const ast::ExpressionPtr& expression) {
    // A subquery makes an expression high, which spares walking the usual ones.
    return expression && expression->height > ast::query_levels &&
           (expression->as<ast::Subquery>() != nullptr ||
            std::ranges::any_of(ast::children(*expression), holds_subquery));
}

bool write_means_postgres(const ast::Expressions& parts, const WriteSyntax& syntax, QueryContext& context) {
    if (context.settings.dialect != Dialect::automatic) {
        return means_postgres(context.settings);
    }
    if (syntax.others == nullptr && std::ranges::none_of(parts, holds_subquery)) {
        return true;
    }
    ast::Select select = syntax.others != nullptr ? *syntax.others : ast::Select();
    select.columns = parts;
    // It stands for the table that is written, which is Postgres-style too.
    select.joins.emplace_back(ast::Join{.table = {.source = ast::TableFunction{{"unnest"}}}});
    Binding binding(context);
    return binder::has_postgres_meaning(
        {.common_tables = syntax.clauses.common_tables, .terms = {{.body = std::move(select)}}},
        {.binding = binding, .settings = context.settings});
}

BoundWrite bind_write(const std::shared_ptr<const TableSource>& table, const WriteSyntax& syntax,
                      QueryContext& context) {
    const Settings settings =
        has_postgres_meaning(*table, syntax, context) ? with_postgres_meaning(context.settings) : context.settings;
    Binding binding(context);
    const Environment environment{.binding = binding,
                                  .settings = settings,
                                  .common_tables = syntax.clauses.common_tables,
                                  .is_recursive = syntax.clauses.recursive};
    const Aliases aliases(environment);
    BoundWrite bound{.evaluation = {.spare = binding.new_column(TypeId::uint64, "row")}};
    Relation target = scan_target(table, syntax.clauses.alias, environment);
    add_stored_columns(target, bound.evaluation.columns);
    if (syntax.others != nullptr) {
        join_others(target, *syntax.others, environment, aliases);
    } else if (syntax.has_excluded) {
        Relation excluded = scan_target(table, ast::Name{"excluded"}, environment);
        add_stored_columns(excluded, bound.evaluation.columns);
        for (ScopeColumn& column : excluded.columns) {
            column.reach = column.reach == ScopeColumn::Reach::star ? ScopeColumn::Reach::qualified : column.reach;
        }
        add_to_scope(target, std::move(excluded.columns));
    }
    bound.plan = std::move(target.plan);
    const binder::Scope scope(std::move(target.columns));
    ExpressionBinder binder(environment, scope, aliases);
    bind_clauses(syntax, binder, settings, bound);
    if (syntax.others != nullptr) {
        for (const Expressions& clause :
             {bound.values, bound.returning, bound.condition ? Expressions{bound.condition} : Expressions()}) {
            std::ranges::for_each(clause,
                                  [&](const ExpressionPointer& part) { bound.evaluation.include_inputs(part); });
        }
    }
    return bound;
}

}  // namespace howdah
