#pragma once
#include <optional>
#include <string>
#include <vector>

#include "exec/binder/clauses/writes.h"
#include "exec/statements/outcome.h"
#include "exec/statements/statement_context.h"

namespace howdah {

/// Collects what a statement's RETURNING gives, if it has one.
class Returning {
public:
    /// Over the table's columns alone.
    Returning(const TablePtr& table, const ast::WriteClauses& clauses, StatementContext& context);
    Returning(const BoundWrite& bound, QueryContext& context);

    bool is_wanted() const { return !expressions_.empty(); }
    /// `rows` begin with the columns that it was bound over.
    void add(Chunk rows);
    Outcome finish(std::string tag);

private:
    QueryContext& context_;
    RowEvaluation evaluation_;
    Expressions expressions_;
    Schema columns_;
    std::vector<Chunk> results_;
};

}  // namespace howdah
