#pragma once
#include <memory>

#include "catalog/system_table.h"
#include "core/file_system.h"
#include "storage/state/lock_manager.h"

namespace howdah {
class Store;
class Upkeep;

/// A data folder in use. Everything in it is read and changed through a Transaction, which it outlives. Thread-safe.
class Catalog {
public:
    /// Recovers the folder, or creates it with the database `default`, and starts its background work.
    /// Throws object_in_use if another server has it.
    Catalog(const Path& folder, FileSystem& files);
    /// Cancels background work. What was committed is on disk already.
    ~Catalog();

    SystemTables& system_tables() { return system_tables_; }
    Store& store() { return *store_; }
    Upkeep& upkeep() { return *upkeep_; }
    LockManager& locks() { return locks_; }

    /// SYSTEM STOP | START MERGES, for one table or, given null, for all that there are now. Stopping cancels running
    /// merges, and holds back OPTIMIZE too. A restart forgets it.
    void allow_merges(const Table* table, bool allowed);

private:
    SystemTables system_tables_;
    LockManager locks_;
    std::unique_ptr<Store> store_;
    std::unique_ptr<Upkeep> upkeep_;
};

}  // namespace howdah
