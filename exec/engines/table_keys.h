#pragma once
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "catalog/definitions.h"
#include "exec/operators/evaluator.h"
#include "storage/state/stored_part.h"

namespace howdah {

/// Rows of one partition, with the columns of the table's PartLayout.
struct PartitionRows {
    Partition partition;
    Chunk rows;
    std::size_t bytes = 0;
};

/// A table's sorting and partition keys, bound. Thread-safe.
class TableKeys {
public:
    explicit TableKeys(const TableDefinition& table);

    /// Adds the sorting key's expressions to a table's rows, and divides them by partition, keeping their order.
    std::vector<PartitionRows> split(Chunk rows) const;

    const Expressions& partition_key() const { return partition_key_; }
    /// Throws if the part's rows lie in more than one.
    Partition partition_of(const Part& part) const;

private:
    Expressions partition_key_;
    Evaluator partition_values_;
    Evaluator sorting_values_;  // Of the key's elements that are not columns.
};

/// Binds each table's keys once for each definition. Thread-safe.
class TableKeysCache {
public:
    std::shared_ptr<const TableKeys> keys_of(const TablePtr& table);

private:
    std::mutex mutex_;
    std::map<std::weak_ptr<const Table>, std::shared_ptr<const TableKeys>, std::owner_less<>> keys_;
};

}  // namespace howdah
