#pragma once
#include <atomic>
#include <list>
#include <mutex>
#include <set>

#include "storage/state/background.h"
#include "storage/state/data_folder.h"

namespace howdah {

/// The folders of parts and tables that have left the tree. Each is removed in the background once no reader holds it
/// and its time is up, which is at once when space is short. Thread-safe.
class RetiredParts {
public:
    explicit RetiredParts(DataFolder& folder);
    /// Leaves the rest to recovery.
    ~RetiredParts() { stopping_ = true; }

    /// Requires: the part is on disk, and its removal from the tree is durable.
    void add(ObjectId table, StoredPartPtr part, std::chrono::seconds lifetime);
    /// Ends the lifetime of the table's parts, and removes its folder after them.
    void add_table(ObjectId table);

    /// The inactive parts, as `system.parts` shows them: those whose time is not up.
    std::vector<PartEvents::Event> lingering() const;

private:
    struct Entry {
        ObjectId table;
        StoredPartPtr part;
        Clock::time_point expiry;
    };

    Clock::time_point remove_expired();
    std::list<Entry> take_removable(std::uint64_t free_bytes);
    std::vector<ObjectId> take_empty_tables();

    DataFolder& folder_;
    mutable std::mutex mutex_;
    std::list<Entry> entries_;   // Guarded by mutex_. Oldest first.
    std::set<ObjectId> tables_;  // Guarded by mutex_.
    std::atomic<bool> stopping_ = false;
    BackgroundWorker worker_;
};

}  // namespace howdah
