#pragma once
#include <memory>

#include "cluster/distributed/decisions.h"
#include "cluster/distributed/sharded_table.h"
#include "exec/engines/row_sink.h"

namespace howdah::cluster {

/// Sends each row of an insert into a Distributed table to its shard. `is_direct` says that the statement names
/// that table, so that its deduplication token is meant for these rows.
std::unique_ptr<RowSink> make_shard_sink(ShardedTablePointer target, const TableDefinition& table, bool is_direct,
                                         Decisions& decisions, StatementContext& context);

}  // namespace howdah::cluster
