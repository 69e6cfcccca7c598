// ClickHouse's table functions that make their own rows: `numbers`, `values` and their kin.
#pragma once
#include "exec/binder/expression_binder.h"
#include "exec/binder/query.h"

namespace howdah::binder {

using TableGenerator = Relation (*)(const ast::Expressions& arguments, ExpressionBinder& binder,
                                    const Environment& environment);

/// Null if there is none of this name, in any case.
TableGenerator find_table_generator(std::string_view name);

/// The columns in `'a UInt8, b String'`.
Schema bind_structure(std::string_view structure);

/// A table that has these rows.
Relation relation_of_rows(const Schema& columns, Chunk rows, Binding& binding);

}  // namespace howdah::binder
