#pragma once
#include <cstddef>
#include <cstdint>

#include "core/vector.h"
#include "exec/operators/grouping/packed_rows.h"

namespace howdah {

/// Numbers packed keys 0, 1, 2, ... in the order in which they first come.
///
/// While the keys are one word and differ in only a few bits, those bits are the key's slot, and nothing is hashed or
/// compared. Otherwise the slots are an open-addressed hash table.
class KeyTable {
public:
    explicit KeyTable(KeyShape<> shape) : shape_(shape) {}

    std::size_t size() const { return size_; }

    /// Writes the id of each row's key, adding the keys that are new.
    void find_or_add(const PackedRows& rows, std::uint32_t* ids);

    /// The keys with these ids, which ascend. The view may point into `buffer`, and lasts until the table changes.
    PackedRows keys(Selection ids, CountedVector<std::uint64_t>& buffer) const;
    PackedRows all_keys() const { return {keys_.data(), size_, shape_.words}; }

    /// Forgets the keys, but stays ready for as many again.
    void clear();

private:
    void watch_varying_bits(const PackedRows& rows);
    void prepare_slots(std::size_t new_rows);
    void find_directly(const PackedRows& rows, std::uint32_t* ids);
    template <typename Shape>
    void find_by_hash(Shape shape, PackedRows rows, std::uint32_t* ids);

    KeyShape<> shape_;
    std::size_t size_ = 0;
    CountedVector<std::uint64_t> keys_;   // Row after row, with room to spare.
    CountedVector<std::uint32_t> slots_;  // Ids. Their number is a power of two.

    std::size_t rows_seen_ = 0;
    std::uint64_t varying_bits_ = 0;  // In which some key differs from the first. No longer followed once many.
    bool is_direct_ = false;
    std::uint64_t direct_bits_ = 0;  // The varying bits that the slots are laid out for.
};

}  // namespace howdah
