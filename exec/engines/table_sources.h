// Tables as queries read them.
#pragma once
#include <memory>

#include "catalog/system_table.h"
#include "catalog/transaction.h"
#include "exec/table_source.h"

namespace howdah {

/// The table that holds the rows of `table`: the target of a materialized view with TO, or else itself.
TablePtr holder_of(const Snapshot& snapshot, const TablePtr& table);

/// The user whose rights a materialized view has.
ObjectId definer_of(const TableDefinition& view);

/// A table or view as it is in `snapshot`. A system table is read through `transaction`, for `viewer`.
std::shared_ptr<const TableSource> open_source(Transaction& transaction, const Snapshot& snapshot,
                                               const TablePtr& table, const Viewer& viewer = {});

/// Gives `source` the table's columns.
void set_columns(TableSource& source, const TableDefinition& table);

/// Rows in memory as a table's only part; or no part, if there are none.
std::vector<PartView> parts_holding(const Schema& schema, Chunk rows);

}  // namespace howdah
