// What a query may add to the reading of one table: SAMPLE, PREWHERE and virtual columns.
#pragma once
#include <functional>

#include "exec/binder/query.h"

namespace howdah::binder {

/// Keeps the rows whose sampling key lies in the share of its range that `reference` asks for.
void add_sample(Relation& relation, const ast::TableReference& reference, const Environment& environment);

/// Gives the first table of `select` its PREWHERE, and the computed virtual columns that `select` names.
void add_table_clauses(Relation& relation, const ast::Select& select, const Environment& environment,
                       const Aliases& aliases);

/// Has a table with a sign column read with FINAL, and without its deleted rows unless `reader` names that column.
/// `reader` may be null.
void keep_current_rows(Relation& relation, const ast::Select* reader, const Environment& environment);

/// Does nothing if the table has a column of that name.
void add_virtual_column(Relation& relation, const std::string& name, ExpressionPointer value);

/// Does `work` with the rights of the view's definer, or else with the reader's.
void with_rights_of(const TableSource& view, const std::function<void()>& work);

}  // namespace howdah::binder
