#pragma once
#include <optional>
#include <string>

#include "exec/statements/statement_context.h"

namespace howdah {

/// The parts that a PARTITION or PART clause picks from one table.
class PartChoice {
public:
    /// Without a clause it picks all. While describing, it only gives parameters their types.
    PartChoice(const std::optional<ast::Partition>& clause, const TablePtr& table, StatementContext& context);

    /// Nothing unless the clause names one partition.
    const std::optional<std::string>& partition_id() const { return partition_id_; }
    bool picks(const PartName& name) const;
    /// The active parts that it picks from a table with the same partition key.
    StoredParts active_parts(const Table& table, Transaction& transaction) const;
    /// The detached parts that it picks.
    std::vector<PartName> detached_parts(const Table& table, Transaction& transaction) const;

private:
    void require_named_part(bool is_found, std::string_view kind, const Table& table) const;

    std::optional<std::string> partition_id_;
    std::optional<std::string> part_name_;
};

/// Throws unless the table's engine is of the MergeTree family. `action` is what the statement would do.
void require_merge_tree(const Table& table, std::string_view action);

/// DETACH, ATTACH, DROP, REPLACE and MOVE. Requires: the table is locked for rewriting.
void run_partition_command(const ast::AlterCommand& command, const TablePtr& table, StatementContext& context);

}  // namespace howdah
