#pragma once
#include <memory>

#include "catalog/role.h"
#include "catalog/system_table.h"
#include "core/file_system.h"
#include "storage/rows/row_locks.h"
#include "storage/state/lock_manager.h"

namespace howdah {
class Sequences;
class Store;
class Upkeep;

/// A data folder in use. Everything in it is read and changed through a Transaction, which it outlives. Thread-safe.
class Catalog {
public:
    /// Recovers the folder, or creates it with the user and the database `default`, and starts its background work.
    /// Throws object_in_use if another server has it.
    Catalog(const Path& folder, FileSystem& files, MergeRuleMaker make_rule = storage_merge_rule);
    /// Cancels background work. What was committed is on disk already.
    ~Catalog();

    SystemTables& system_tables() { return system_tables_; }
    Store& store() { return *store_; }
    Upkeep& upkeep() { return *upkeep_; }
    Sequences& sequences() { return *sequences_; }
    LockManager& locks() { return locks_; }
    RowLocks& row_locks() { return row_locks_; }
    const MergeRuleMaker& rule_maker() const { return make_rule_; }

    /// The committed user or role of exactly this name, or null.
    RolePtr find_role(std::string_view name) const;
    /// All that are committed but `public`, by name.
    std::vector<RolePtr> roles() const;

    /// SYSTEM STOP | START MERGES, for one table or, given null, for all that there are now. Stopping cancels running
    /// merges, and holds back OPTIMIZE too. A restart forgets it.
    void allow_merges(const Table* table, bool allowed);

private:
    void complete_start();

    MergeRuleMaker make_rule_;
    SystemTables system_tables_;
    LockManager locks_;
    RowLocks row_locks_{locks_};
    std::unique_ptr<Store> store_;
    std::unique_ptr<Upkeep> upkeep_;
    std::shared_ptr<Sequences> sequences_;
};

}  // namespace howdah
