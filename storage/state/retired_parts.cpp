#include "storage/state/retired_parts.h"

#include <algorithm>

namespace howdah {
namespace {

/// Each part keeps its files mapped, and a process has only so many mappings.
constexpr std::size_t most_lingering_parts = 1000;
constexpr std::uint64_t least_free_bytes = 256 << 20;
/// Nothing signals that a reader has let go or that the disk is filling, so those are looked at now and then.
constexpr std::chrono::seconds look_interval{1};
/// About as long as the committing statement still holds the parts itself.
constexpr std::chrono::milliseconds first_look_delay{20};

bool is_held(const StoredPartPtr& part) {
    return part.use_count() > 1 || part->rows.use_count() > 1;
}

}  // namespace

RetiredParts::RetiredParts(DataFolder& folder)
    : folder_(folder), worker_("remove old parts", [this] { return remove_expired(); }) {}

void RetiredParts::add(ObjectId table, StoredPartPtr part, std::chrono::seconds lifetime) {
    const Clock::time_point now = Clock::now();
    const std::lock_guard lock(mutex_);
    entries_.push_back({table, std::move(part), now + std::min<std::chrono::seconds>(lifetime, std::chrono::years(1))});
    worker_.wake_by(now + first_look_delay);
}

void RetiredParts::add_table(ObjectId table) {
    const Clock::time_point now = Clock::now();
    const std::lock_guard lock(mutex_);
    for (Entry& entry : entries_) {
        if (entry.table == table) {
            entry.expiry = now;
        }
    }
    tables_.insert(table);
    worker_.wake_by(now + first_look_delay);
}

std::vector<PartEvents::Event> RetiredParts::lingering() const {
    const Clock::time_point now = Clock::now();
    const std::lock_guard lock(mutex_);
    std::vector<PartEvents::Event> parts;
    for (const Entry& entry : entries_) {
        if (entry.expiry > now) {
            parts.push_back({entry.table, entry.part});
        }
    }
    return parts;
}

Clock::time_point RetiredParts::remove_expired() {
    FileSystem& files = folder_.files();
    for (const Entry& entry : take_removable(files.free_bytes(folder_.path()))) {
        if (stopping_) {
            return never;
        }
        attempt("remove an old part", [&] { files.remove(entry.part->on_disk()->folder()); });
    }
    for (const ObjectId table : take_empty_tables()) {
        attempt("remove a dropped table's folder", [&] { folder_.remove_table(table); });
    }
    const std::lock_guard lock(mutex_);
    return entries_.empty() ? never : Clock::now() + look_interval;
}

std::list<RetiredParts::Entry> RetiredParts::take_removable(std::uint64_t free_bytes) {
    const Clock::time_point now = Clock::now();
    const std::lock_guard lock(mutex_);
    std::uint64_t retired_bytes = 0;
    for (const Entry& entry : entries_) {
        retired_bytes += entry.part->bytes;
    }
    const bool space_is_short = free_bytes < least_free_bytes + 2 * retired_bytes;
    std::list<Entry> removable;
    for (auto next = entries_.begin(); next != entries_.end();) {
        const auto entry = next++;
        if ((entry->expiry <= now || space_is_short || entries_.size() > most_lingering_parts) &&
            !is_held(entry->part)) {
            removable.splice(removable.end(), entries_, entry);
        }
    }
    return removable;
}

std::vector<ObjectId> RetiredParts::take_empty_tables() {
    const std::lock_guard lock(mutex_);
    std::set<ObjectId> still_read;
    for (const Entry& entry : entries_) {
        still_read.insert(tables_.extract(entry.table));
    }
    tables_.swap(still_read);
    return {still_read.begin(), still_read.end()};
}

}  // namespace howdah
