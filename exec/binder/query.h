// Queries, SELECTs and tables, which bind each other in turn.
#pragma once
#include <limits>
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
/// `outer` with the SETTINGS of a query that is not the statement's own.
Settings nested_settings(const ast::Query& query, Settings outer, const QueryContext& context);
/// Binds a query within another, under its own SETTINGS.
BoundQuery bind_nested_query(const ast::Query& query, const Environment& environment, Destination destination = {});
/// Binds a statement's or a view's query under the meaning that it has. Its own SETTINGS are in `environment` already.
BoundQuery bind_whole_query(const ast::Query& query, const Environment& environment, Destination destination = {});

// subqueries.cpp

ExpressionPointer make_subquery(Expression::Kind kind, Type type, CorrelatedQuery subquery, Expressions arguments = {});
ExpressionPointer make_array_subquery(CorrelatedQuery subquery);

// from/recursion.cpp

/// A table of WITH RECURSIVE, which need not read itself.
BoundQuery bind_recursive_table(const ast::CommonTable& table, const Environment& environment);
/// What its recursive term reads under its name.
Relation latest_rows(Recursion& recursion, Binding& binding);

// from/table_functions.cpp

inline constexpr std::uint64_t endless = std::numeric_limits<std::uint64_t>::max();

bool is_numbers(const ast::TableFunction& function);
Relation numbers(std::uint64_t first, std::uint64_t count, Binding& binding);
Relation zeros(std::uint64_t count, Binding& binding);
/// `column_name` is for a function that gives one column without a name.
Relation bind_table_function(const ast::TableFunction& function, const std::string& column_name,
                             const Environment& environment, const Aliases& aliases);

// from/lateral.cpp

/// Binds a right side that may read the left side's columns. If it does, this joins it to `left` and returns nothing.
std::optional<Relation> bind_lateral(Relation& left, const ast::Join& join, std::size_t table_number,
                                     const Environment& environment, const Aliases& aliases);

// clauses/select.cpp

BoundQuery bind_select(const ast::Select& select, const Environment& environment, Destination destination);

// from/tables.cpp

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

// from/relations.cpp

Relation relation_of(BoundQuery query, const Environment& environment);
void rename_columns(Relation& relation, const ast::Names& names);
void name_table(Relation& relation, const std::string& database, const std::string& table);
/// Adds a node that computes those of `relation`'s columns that are not yet columns of its plan.
void compute_columns(Relation& relation, Binding& binding);
/// Makes the columns of a join's side Nullable, so that its unmatched rows are NULL. Each table gets a witness.
void fill_with_nulls(Relation& side, const Environment& environment);

// from/joins.cpp

/// The FROM clause with its joins, and PREWHERE.
Relation bind_from(const ast::Select& select, const Environment& environment, const Aliases& aliases);

}  // namespace howdah::binder
