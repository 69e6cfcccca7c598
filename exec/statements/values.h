#pragma once
#include "exec/statements/input_columns.h"
#include "exec/statements/statement_context.h"

namespace howdah {

/// Computes the rows of VALUES as `columns`. While describing, it gives parameters their types instead.
InputRows evaluate_values(const ast::ValueRows& values, const Schema& columns, StatementContext& context);

}  // namespace howdah
