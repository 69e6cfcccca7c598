#pragma once
#include <memory>
#include <optional>

#include "exec/functions/arrays/elements.h"

namespace howdah {
class KeyIndex;

/// Finds values among those of one vector, through a hash table. NULL equals NULL. Thread-safe.
class ValueIndex {
public:
    explicit ValueIndex(const Vector& values);

    /// The position of the first equal value, or `missing_row`. Requires: the indexed type, but for Nullable.
    Positions find(const Vector& needles) const;

private:
    std::shared_ptr<const KeyIndex> index_;
    std::uint32_t first_null_ = missing_row;
};

/// Looks for a value in each array, or among the keys of each map. Values compare as `=` has it, and NULL equals NULL.
class ArraySearch {
public:
    ArraySearch(const Argument& arrays, const Argument& needle, const Settings& settings);

    /// For each row, the offset of the first equal element in its array, or `missing_row`.
    Positions offsets(const Vector& arrays, const Vector& needles) const;
    /// A UInt8 for each element: whether it equals its row's needle. Requires: dense arrays.
    Vector matches(const Vector& dense, const Vector& needles) const;

private:
    ValueIndex index_of(const Vector& constant_array) const;

    InnerCall is_same_;
    /// Set where one type holds both sides, so that a constant array can be indexed.
    FunctionPointer cast_elements_;
    FunctionPointer cast_needles_;
    std::optional<ValueIndex> known_index_;
};

/// Counted from 0, or `missing_row`. It reads eight flags at a time, and so up to seven past the end.
inline std::uint32_t first_flag(std::span<const std::uint8_t> flags, bool wanted = true) {
    constexpr std::uint64_t ones = 0x0101010101010101;
    for (std::size_t i = 0; i < flags.size(); i += 8) {
        std::uint64_t word = 0;
        std::memcpy(&word, flags.data() + i, sizeof(word));
        if (const std::uint64_t hits = (wanted ? word : ~word) & ones; hits != 0) {
            const std::size_t found = i + std::countr_zero(hits) / 8;
            return found < flags.size() ? found : missing_row;
        }
    }
    return missing_row;
}

/// For each row, the element at that offset of its array, or else the default of `elements`.
Vector elements_at(const Vector& arrays, const Vector& elements, Positions offsets);

/// Nullable, unless it is an Array or a Map, for which the empty one stands for what is missing.
Type nullable_if_possible(const Type& type);

}  // namespace howdah
