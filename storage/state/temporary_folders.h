#pragma once
#include <cstddef>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "storage/state/change.h"

namespace howdah {
class Store;

/// The folders that one transaction or merge writes parts to. It removes those that no commit takes. Thread-safe.
class TemporaryFolders {
public:
    explicit TemporaryFolders(Store& store) : store_(store) {}
    ~TemporaryFolders() { remove_from(0); }

    /// A path where nothing is yet.
    Path reserve();
    /// The id of the part in `folder`, if that is one of these and has not been claimed before.
    std::optional<PartId> claim(const Path& folder);

    std::size_t count() const;
    /// Removes all but the first `count`.
    void remove_from(std::size_t count);
    /// Gives up the folders that `changes` name, which now belong to the tree.
    void hand_over(std::span<const ChangePtr> changes);

private:
    struct Entry {
        PartId id = 0;
        bool claimed = false;
    };

    Store& store_;
    mutable std::mutex mutex_;
    std::vector<Entry> entries_;  // Guarded by mutex_. By id.
};

}  // namespace howdah
