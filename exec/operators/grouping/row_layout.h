#pragma once
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "exec/operators/grouping/grouping.h"
#include "exec/operators/grouping/packed_rows.h"

namespace howdah {

/// Packs columns of numbers into as few 64-bit words for each row as their ranges allow.
///
/// A value is stored as its distance from the least of its range, in a field that never crosses a word. A Nullable
/// column has a flag bit as well, and zero under each NULL. The keys come first, and lie alike in all layouts
/// with the same keys; the other columns may use the bits that the keys' last word has left.
class RowLayout {
public:
    static bool can_pack(const Type& type) { return type.physical() != Physical::string && !type.is_nested(); }

    /// Its columns are `keys` and then `others`. Requires: at least one key.
    RowLayout(std::span<const GroupingInput> keys, std::span<const GroupingInput> others);

    std::size_t words() const { return used_bits_.size(); }
    const KeyShape<>& key_shape() const { return key_shape_; }

    /// Sets the bits of one column in rows that lie word after word, and whose words started as zero.
    void pack(std::size_t column, const Vector& values, std::uint64_t* words) const;
    Vector unpack(std::size_t column, const PackedRows& rows) const;

private:
    struct Field {
        std::size_t word = 0;
        unsigned shift = 0;
        std::uint64_t mask = 0;  // Before the shift.
        std::uint64_t base = 0;
    };
    struct Column {
        Type type;
        /// Two for a number of 128 bits: its low half, then its high half.
        std::vector<Field> parts;
        std::optional<Field> null_flag;
    };

    void add_column(const GroupingInput& input, std::size_t first_word);
    Field place(unsigned bits, std::size_t first_word);

    std::vector<Column> columns_;
    std::vector<unsigned> used_bits_;  // Of each word.
    KeyShape<> key_shape_;
};

}  // namespace howdah
