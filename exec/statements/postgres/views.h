// PostgreSQL's views and materialized views. A view holds its query as text, and `needs` what that names.
#pragma once
#include "exec/statements/statement_context.h"

namespace howdah::postgres {

/// Whether it is a materialized view that only REFRESH fills, or a view whose query has PostgreSQL's meaning.
bool makes_postgres_view(const ast::CreateView& create, StatementContext& context);
void create_view(const ast::CreateView& create, StatementContext& context);

}  // namespace howdah::postgres
