// Queries, SELECTs and tables, which bind each other in turn.
#pragma once
#include <optional>
#include <span>
#include <vector>

#include "exec/binder/aliases.h"
#include "exec/binder/binding.h"

namespace howdah::binder {

/// Rows with named columns: a table, a subquery, or several of them joined. Each column is one of the plan's.
struct Relation {
    Plan plan;
    std::vector<ScopeColumn> columns;
    /// The stored table, if the plan is its scan.
    std::shared_ptr<const TableSource> table;
};

/// The columns that a query is inserted into.
struct Destination {
    /// As for `bind_query`.
    std::span<const Type> expected;
    /// Then only parameters take the expected types: a literal that did might share no type with the other terms.
    bool is_union = false;
};

// query.cpp

/// Binds a query whose own SETTINGS are in `environment` already.
BoundQuery bind_terms(const ast::Query& query, const Environment& environment, Destination destination);
/// Binds a query within another, under its own SETTINGS.
BoundQuery bind_nested_query(const ast::Query& query, const Environment& environment, Destination destination = {});
ExpressionPointer make_subquery(Expression::Kind kind, Type type, BoundQuery query, Expressions arguments = {});

// select.cpp

BoundQuery bind_select(const ast::Select& select, const Environment& environment, Destination destination);

// tables.cpp

Relation bind_table(const ast::TableReference& table, const Environment& environment, const Aliases& aliases);
/// What a SELECT without FROM reads.
Relation one_row(const Environment& environment);
/// All of a table, for the right side of IN, where a table of the Set engine may stand too.
BoundQuery bind_whole_table(const ast::TableName& name, const Environment& environment);
std::shared_ptr<const TableSource> open_table(const ast::TableName& name, const Environment& environment);
/// The table's columns in their order, and then the virtual ones.
Relation scan_table(const std::shared_ptr<const TableSource>& table, const Environment& environment);
/// The table, if `expression` is a name that could be one's.
std::optional<ast::TableName> table_named_by(const ast::Expression& expression);
/// Adds a node that computes those of `relation`'s columns that are not yet columns of its plan.
void compute_columns(Relation& relation, Binding& binding);

// joins.cpp

/// The FROM clause with its joins, and PREWHERE.
Relation bind_from(const ast::Select& select, const Environment& environment, const Aliases& aliases);

}  // namespace howdah::binder
