// From syntax to meaning: resolves names, chooses functions and settles every type.
#pragma once
#include <span>

#include "exec/planner/plan.h"
#include "exec/query_context.h"
#include "sql/query.h"

namespace howdah {

/// Binds a statement's query, and applies its SETTINGS to `context.settings`.
/// `expected` is for INSERT ... SELECT: it is to each result what it is to `bind_expression`.
BoundQuery bind_query(const ast::Query& query, QueryContext& context, std::span<const Type> expected = {});

/// For a SELECT whose rows go to the client. Drivers probe a server with statements that have no table, so on the
/// Postgres port those get PostgreSQL's ways: `now()` is named `now`, and a small integer literal is an int4.
void adapt_to_drivers(const ast::Query& query, BoundQuery& bound, const Settings& settings);

/// Cuts a result to the rows that the settings `limit` and `offset` ask for.
void apply_limit_settings(BoundQuery& query, const Settings& settings);

/// Binds an expression over the columns of one table (keys, defaults, mutations) or of none (VALUES). A column's id is
/// its position. The result may hold subqueries: see `resolve_subqueries`.
///
/// `expected` types an untyped parameter, and lets a numeric literal keep all its digits for a Decimal. It does not
/// cast the result. DEFAULT is the caller's to deal with. The columns may be qualified by `table`.
ExpressionPointer bind_expression(const ast::Expression& expression, const Schema& columns, QueryContext& context,
                                  const Type* expected = nullptr, const ast::TableName* table = nullptr);

/// As `bind_expression`, for the WHERE of a mutation: the result is checked to be a condition.
ExpressionPointer bind_condition(const ast::Expression& expression, const Schema& columns, QueryContext& context,
                                 const ast::TableName* table = nullptr);

/// The type of a column that is declared so. SQL's names mean what they mean to ClickHouse: FLOAT is Float32.
Type bind_type(const ast::TypeName& name);

/// Sets each of `assignments`, with errors that point at its place. DEFAULT is the value in `defaults`.
void apply_settings(const ast::Settings& assignments, Settings& settings, const Settings& defaults = {});

}  // namespace howdah
