// The statements on replicated tables that no rollback undoes: all changes but inserts, and SYSTEM ... REPLICA.
#pragma once
#include <string>
#include <string_view>

#include "exec/statements/outcome.h"
#include "exec/statements/statement_context.h"

namespace howdah::cluster {
class Replicas;

bool is_for_replicas(const ast::Statement& statement, const Transaction& transaction, std::string_view database);

/// Runs and commits it. `task` is the path of its ON CLUSTER task, or empty: of the replicas that get a task, only the
/// first runs it. Requires: `is_for_replicas`.
Outcome run_on_replicas(const ast::Statement& statement, StatementContext& context, Replicas& replicas,
                        const std::string& task);

}  // namespace howdah::cluster
