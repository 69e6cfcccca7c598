#pragma once
#include <string>
#include <vector>

#include "catalog/definitions.h"
#include "core/bytes.h"
#include "storage/state/root.h"

namespace howdah {
class Transaction;
}

namespace howdah::cluster {

/// What a spool remembers of the table that an insert was staged for, to find it again after any DDL.
class StagedTarget {
public:
    explicit StagedTarget(const Table& table);
    explicit StagedTarget(ByteReader& in);
    void write(ByteWriter& out) const;

    /// Locks the table that takes the rows now. Null if they have been dropped with their table.
    /// Throws object_not_in_prerequisite_state while their place is unknown, so that they wait.
    TablePtr lock(Transaction& transaction) const;

private:
    ObjectId present_id(const Definitions& definitions) const;
    void require_same_columns(const Table& table) const;

    ObjectId table_;
    ObjectId owner_;
    std::string zookeeper_path_;  // Empty unless it is a replica.
    std::vector<std::string> columns_;
};

}  // namespace howdah::cluster
