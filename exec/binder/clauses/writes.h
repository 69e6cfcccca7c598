// The clauses of UPDATE, DELETE, ON CONFLICT and RETURNING, which all see a row of the table that is written.
#pragma once
#include <span>

#include "exec/rows/row_evaluation.h"
#include "sql/statement.h"

namespace howdah {

struct WriteSyntax {
    const ast::WriteClauses& clauses;
    const ast::Select* others = nullptr;
    ast::ExpressionPtr where;
    /// The new values, and the types that they are assigned to.
    ast::Expressions values;
    std::vector<Type> types;
    /// Whether the row that ON CONFLICT has turned away is in scope, as `excluded`.
    bool has_excluded = false;
};

struct BoundWrite {
    /// The table's scan, or its cross join with the other tables.
    Plan plan;
    /// Over the table's columns, then those of `excluded`, or those of other tables that anything here reads.
    RowEvaluation evaluation;
    ExpressionPointer condition;  // Or null.
    Expressions values;
    Expressions returning;
    Schema returned_columns;
};

BoundWrite bind_write(const std::shared_ptr<const TableSource>& table, const WriteSyntax& syntax,
                      QueryContext& context);

/// `expression` may be null.
bool holds_subquery(const ast::ExpressionPtr& expression);

/// Whether a statement that writes to a Postgres-style table, and computes `parts`, has PostgreSQL's meaning.
bool write_means_postgres(const ast::Expressions& parts, const WriteSyntax& syntax, QueryContext& context);

}  // namespace howdah
