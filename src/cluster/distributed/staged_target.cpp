#include "cluster/distributed/staged_target.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "catalog/catalog.h"
#include "catalog/transaction.h"
#include "core/error.h"
#include "storage/state/store.h"

namespace howdah::cluster {

StagedTarget::StagedTarget(const Table& table)
    : table_(table.id),
      owner_(table.definition.owner),
      zookeeper_path_(table.definition.replication.value_or(Replication()).path),
      columns_(table.definition.columns.size()) {
    std::ranges::transform(table.definition.columns, columns_.begin(), &ColumnDefinition::name);
}

StagedTarget::StagedTarget(ByteReader& in)
    : table_(in.read_varint()),
      owner_(in.read_varint()),
      zookeeper_path_(in.read_string()),
      columns_(in.read_varint()) {
    std::ranges::generate(columns_, [&] { return std::string(in.read_string()); });
}

void StagedTarget::write(ByteWriter& out) const {
    out.write_varint(table_);
    out.write_varint(owner_);
    out.write_string(zookeeper_path_);
    out.write_varint(columns_.size());
    for (const std::string& column : columns_) {
        out.write_string(column);
    }
}

TablePtr StagedTarget::lock(Transaction& transaction) const {
    const Store& store = transaction.catalog().store();
    const ObjectId id = present_id(store.root()->definitions);
    if (TablePtr table = transaction.lock_table(id, LockMode::insert)) {
        require_same_columns(*table);
        return table;
    }
    if (const ObjectPtr detached = store.root()->definitions.find(id)) {
        throw Error(SqlState::object_not_in_prerequisite_state, "table \"{}\" is detached", detached->name);
    }
    if (!zookeeper_path_.empty()) {  // Its other replicas may live on, and lack the rows.
        throw Error(SqlState::object_not_in_prerequisite_state, "this node's replica of \"{}\" has been dropped",
                    zookeeper_path_);
    }
    return nullptr;
}

/// A replica that its owner has created anew stands for the dropped one.
ObjectId StagedTarget::present_id(const Definitions& definitions) const {
    if (definitions.find(table_)) {
        return table_;
    }
    for (const ObjectPtr& object : definitions.all()) {
        if (!object->is_replicated()) {
            continue;
        }
        const TableDefinition& replica = static_cast<const Table&>(*object).definition;
        if (replica.replication.value().path == zookeeper_path_ && replica.owner == owner_) {
            return object->id;
        }
    }
    return table_;
}

/// A column has only its name, which another may have taken: (a, b) becomes (a) by dropping b, but also by dropping a
/// and renaming b. So each must still have both its name and its position.
void StagedTarget::require_same_columns(const Table& table) const {
    const auto missing = std::ranges::mismatch(columns_, table.definition.columns, {}, {}, &ColumnDefinition::name).in1;
    if (missing != columns_.end()) {
        throw Error(SqlState::object_not_in_prerequisite_state, "table \"{}\" no longer begins with the columns ({})",
                    table.name, fmt::format("{}", fmt::join(columns_, ", ")));
    }
}

}  // namespace howdah::cluster
