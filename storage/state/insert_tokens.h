#pragma once
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "storage/state/persistent_map.h"

namespace howdah {

/// What marks an insert as one that must not be stored twice.
struct InsertToken {
    std::string text;
    std::vector<std::string> partitions;  // The ids of those that it wrote to.
};

/// The latest tokens of one table. Cheap to copy.
class InsertTokens {
public:
    static constexpr std::size_t capacity = 10'000;

    bool contains(const std::string& text) const { return positions_.find(text) != nullptr; }
    /// Requires: it is not there yet.
    void add(InsertToken token);
    /// Forgets the inserts that wrote only to partitions which have been emptied, so that they can be loaded again.
    void forget_partitions(const std::set<std::string>& emptied);

    /// By age, oldest first.
    const PersistentMap<std::uint64_t, InsertToken>& all() const { return tokens_; }

private:
    void erase(std::uint64_t position);

    PersistentMap<std::uint64_t, InsertToken> tokens_;
    PersistentMap<std::string, std::uint64_t> positions_;
    std::uint64_t next_position_ = 0;
};

}  // namespace howdah
