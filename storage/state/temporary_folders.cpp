#include "storage/state/temporary_folders.h"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "storage/state/store.h"

namespace howdah {

Path TemporaryFolders::reserve() {
    const std::lock_guard lock(mutex_);
    entries_.push_back({store_.new_part_id()});
    return store_.folder().temporary(entries_.back().id);
}

std::optional<PartId> TemporaryFolders::claim(const Path& folder) {
    const PartId id = std::strtoull(folder.filename().c_str(), nullptr, 10);
    const std::lock_guard lock(mutex_);
    const auto entry = std::ranges::lower_bound(entries_, id, {}, &Entry::id);
    if (entry == entries_.end() || store_.folder().temporary(entry->id) != folder ||
        std::exchange(entry->claimed, true)) {
        return std::nullopt;
    }
    return id;
}

std::size_t TemporaryFolders::count() const {
    const std::lock_guard lock(mutex_);
    return entries_.size();
}

void TemporaryFolders::remove_from(std::size_t count) {
    const std::lock_guard lock(mutex_);
    const DataFolder& folder = store_.folder();
    for (; entries_.size() > count; entries_.pop_back()) {
        attempt("remove an unused part", [&] { folder.files().remove(folder.temporary(entries_.back().id)); });
    }
}

void TemporaryFolders::hand_over(std::span<const ChangePtr> changes) {
    const std::lock_guard lock(mutex_);
    if (entries_.empty()) {
        return;
    }
    // Forgetting comes first, so that nothing committed is removed even if memory runs out below.
    std::vector<Entry> unused = std::exchange(entries_, {});
    std::set<PartId> named;
    for (const ChangePtr& change : changes) {
        std::ranges::copy(change->new_ids(), std::inserter(named, named.end()));
    }
    std::erase_if(unused, [&](const Entry& entry) { return named.contains(entry.id); });
    entries_ = std::move(unused);
}

}  // namespace howdah
