#pragma once
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "core/vector.h"

namespace howdah {

/// Numbers the distinct keys among some rows, in order of first appearance, and finds those numbers again: the table
/// behind joins, IN and LIMIT BY. Thread-safe once made.
class KeyIndex {
public:
    static constexpr std::uint32_t not_found = std::numeric_limits<std::uint32_t>::max();

    /// A key is a row of `columns`. Without columns, all `rows` have the same one.
    KeyIndex(std::vector<Vector> columns, std::size_t rows);

    std::size_t distinct_keys() const { return first_rows_.size(); }
    /// The first row that has each key.
    Selection first_rows() const { return first_rows_; }
    /// The number of each row's key. Here NULL is a value like any other.
    std::span<const std::uint32_t> row_keys() const { return row_keys_; }

    /// Writes the number of each row's key, or `not_found`. A key with a NULL in it is never found.
    /// Requires: the types are those of the indexed columns, but for Nullable.
    void find(std::span<const Vector> columns, std::size_t rows, std::uint32_t* keys) const;

private:
    /// A key's fingerprint is the key itself where that is integers of 64 bits in all, and else its hash.
    struct Slot {
        std::uint64_t fingerprint = 0;
        std::uint32_t key = not_found;
    };

    CountedVector<std::uint64_t> fingerprints_of(std::span<const Vector> columns, std::size_t rows) const;
    std::uint32_t add_key(std::size_t row);
    void fill_array(std::span<const std::uint64_t> fingerprints);
    void fill_slots(std::span<const std::uint64_t> fingerprints);
    std::size_t first_slot(std::uint64_t fingerprint) const;
    /// The slot that has this key, or else the empty one where it would go.
    std::size_t slot_of(std::uint64_t fingerprint, std::span<const Vector> columns, std::size_t row) const;
    void find_in_slots(std::span<const std::uint64_t> fingerprints, std::uint32_t* keys) const;
    void settle_collisions(std::span<const Vector> columns, std::span<const std::uint64_t> fingerprints,
                           std::uint32_t* keys) const;

    std::vector<Vector> columns_;
    bool fingerprints_are_keys_ = false;
    CountedVector<std::uint32_t> row_keys_;
    CountedVector<std::uint32_t> first_rows_;  // By key.

    // Keys that lie close together are in `array_`, by their distance from the least. Others are in `slots_`.
    std::uint64_t least_ = 0;
    CountedVector<std::uint32_t> array_;
    CountedVector<Slot> slots_;
};

}  // namespace howdah
