#pragma once
#include <cstdint>

#include "core/vector.h"

namespace howdah {

/// The integer keys that a join holds, as a bitmap by which the scans below it drop rows that cannot match.
/// It may let other values pass, and until it is filled it lets all.
class KeyFilter {
public:
    static bool suits(const Type& type) { return range_of(type.physical()).has_value(); }

    /// Called once, before other threads use the filter.
    void fill(const Vector& keys);

    /// False if no key lies in `range`.
    bool may_have_any(IntegerRange range) const;
    /// The rows that may hold a key. `values` may be of a narrower type than the keys.
    CountedVector<std::uint32_t> passing_rows(const Vector& values) const;

private:
    /// A key's bit is its distance from the least key or, where keys lie far apart, its hash.
    template <bool Hashed>
    std::uint64_t bit_of(std::uint64_t key) const;

    IntegerRange range_;
    bool is_hashed_ = false;
    std::uint64_t last_bit_ = 0;  // Unless hashed it is clear, and stands for all values outside `range_`.
    CountedVector<std::uint64_t> words_;
};

}  // namespace howdah
