// The whole database as one immutable tree. Every type here is cheap to copy, and copies share their structure.
#pragma once
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "storage/state/change.h"
#include "storage/state/persistent_map.h"

namespace howdah {

/// The objects, by id, by name and by what they depend on.
class Definitions {
public:
    /// Null if there is none.
    ObjectPtr find(ObjectId id) const;
    ObjectPtr find(ObjectId parent, const std::string& name) const;

    std::vector<ObjectPtr> all() const;                        // By id.
    std::vector<ObjectPtr> children(ObjectId parent) const;    // By name.
    std::vector<ObjectPtr> dependents(ObjectId object) const;  // By id.

    /// Requires: `change.is_definition()`.
    void apply(const Change& change);

private:
    void put(const ObjectPtr& object);
    void erase(ObjectId id);

    PersistentMap<ObjectId, ObjectPtr> by_id_;
    PersistentMap<std::pair<ObjectId, std::string>, ObjectPtr> by_name_;
    PersistentMap<std::pair<ObjectId, ObjectId>, ObjectPtr> by_dependency_;
};

struct MutationRecord {
    std::uint64_t block = 0;
    std::string command;
    std::int64_t created_at = 0;
};

/// What applying changes did.
struct PartEvents {
    struct Event {
        ObjectId table = no_object;
        StoredPartPtr part;
    };
    std::vector<Event> added;
    std::vector<Event> replaced;  // By a merge or a mutation.
    std::vector<Event> dropped;
    std::vector<ObjectId> thinned;    // Tables with newly deleted rows.
    std::vector<ObjectId> written;    // Tables with new recent rows.
    std::vector<ObjectId> redefined;  // Objects that were created, changed or dropped.
};

/// What scans of a table with recent rows read, once one has worked it out.
struct FoldedParts {
    std::mutex mutex;
    std::optional<StoredParts> parts;  // Guarded by mutex.
};

/// One version of a table's contents.
struct TableState {
    PersistentMap<PartId, StoredPartPtr> parts;
    PersistentMap<std::uint64_t, MutationRecord> mutations;  // The latest, by block.
    PersistentMap<PartId, Errand> errands;                   // Promised and not yet known to be done, oldest first.
    InsertTokens tokens;
    RecentRows recent;
    std::shared_ptr<FoldedParts> folded;  // Null if there are no recent rows.
    std::uint64_t next_block = 1;
    /// Of a replicated table: the last entry of its replicas' log that it holds.
    std::uint64_t position = 0;
    /// Grows with each change of the rows, but not with flushes and merges.
    std::uint64_t version = 0;
    std::uint64_t parts_in_memory = 0;
    std::uint64_t bytes_in_memory = 0;

    /// Oldest first.
    StoredParts active_parts() const;
    void add(StoredPartPtr part);

    /// Requires: not `change.is_definition()`, and the parts that it replaces are there.
    void apply(const Change& change, PartEvents& events);

private:
    StoredPartPtr remove(PartId id);
    void add_named(ObjectId table, StoredPart part, PartName name, PartEvents& events);
    void mutate(ObjectId table, const Mutate& mutation, PartEvents& events);
    void drop(ObjectId table, const DropParts& dropped, PartEvents& events);
    void fold(ObjectId table, const FoldRows& fold, PartEvents& events);
    void advance(const Advance& advance);
    void hide(ObjectId table, const HideRows& hidden, PartEvents& events);
};

struct Root {
    Definitions definitions;
    PersistentMap<ObjectId, TableState> tables;
    /// Above every id that a commit has ever held.
    ObjectId next_object = first_user_object;
    PartId next_part = 1;

    /// Empty if the table has never had rows.
    TableState table(ObjectId id) const;
    void apply(const Change& change, PartEvents& events);
};

using RootPtr = std::shared_ptr<const Root>;

}  // namespace howdah
