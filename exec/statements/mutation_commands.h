// The commands that change the rows of a ClickHouse table. Each is bound here, and applied as a Mutation.
#pragma once
#include <optional>
#include <span>

#include "exec/statements/outcome.h"
#include "exec/statements/statement_context.h"
#include "sql/statement.h"

namespace howdah {
struct WriteSyntax;

/// ALTER TABLE's UPDATE, DELETE, CLEAR COLUMN or MATERIALIZE COLUMN.
void run_mutation(const ast::AlterCommand& command, const ast::TableName& name, StatementContext& context);

/// SQL's own UPDATE or, with no assignments, DELETE.
Outcome mutate_rows(const ast::TableName& name, std::span<const ast::Assignment> assignments,
                    const std::optional<ast::Partition>& partition, const WriteSyntax& syntax,
                    StatementContext& context);

}  // namespace howdah
