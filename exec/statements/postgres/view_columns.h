// Keeps the meaning of a view's text while the columns that it reads change.
#pragma once
#include <vector>

#include "exec/statements/statement_context.h"

namespace howdah::postgres {

/// Binds a query as any session would bind that of `view`. `query_context` must outlive the result.
BoundQuery bind_stored_query(const ast::Query& query, const Table& view, QueryContext& query_context,
                             StatementContext& context);

/// Whether clients see one type in both.
bool travels_alike(const ColumnDefinition& column, const ColumnDefinition& other);

/// Call it once a table's columns have changed from those that it had `before`. Hides each new column from the views
/// in which a name or a `*` would find it. Gives the views that have lost a column, or its type.
std::vector<TablePtr> refit_views(const Table& before, StatementContext& context);
/// The above, but throws feature_not_supported, saying `fault`, if there are any.
void require_fitting_views(const Table& before, std::string_view fault, StatementContext& context);
/// Throws feature_not_supported if a view names a label that the type no longer has.
void require_fitting_views(const EnumType& type, StatementContext& context);

}  // namespace howdah::postgres
