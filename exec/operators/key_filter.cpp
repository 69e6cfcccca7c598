#include "exec/operators/key_filter.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/hash.h"
#include "core/physical.h"

namespace howdah {
namespace {

constexpr std::size_t small_bitmap_bits = 1 << 23;
constexpr std::size_t most_exact_bits_per_key = 64;
constexpr std::size_t hashed_bits_per_key = 32;

}  // namespace

template <bool Hashed>
std::uint64_t KeyFilter::bit_of(std::uint64_t key) const {
    return Hashed ? hash_integer(key) & last_bit_ : std::min(key - static_cast<std::uint64_t>(range_.min), last_bit_);
}

void KeyFilter::fill(const Vector& keys) {
    if (keys.size() == 0) {
        return;
    }
    const Vector flat = keys.flatten();
    visit_integer(keys.type().physical(), [&]<typename T>() {
        const std::span values(flat.values<T>(), flat.size());
        const auto [least, greatest] = std::ranges::minmax(values);
        range_ = {least, greatest};
        is_hashed_ = range_.max - range_.min > small_bitmap_bits + values.size() * most_exact_bits_per_key;
        last_bit_ = is_hashed_ ? std::bit_ceil(values.size() * hashed_bits_per_key) - 1 : range_.max - range_.min + 1;
        words_.assign(last_bit_ / 64 + 1, 0);
        for (const T value : values) {
            const std::uint64_t bit = is_hashed_ ? bit_of<true>(value) : bit_of<false>(value);
            words_[bit / 64] |= std::uint64_t{1} << (bit % 64);
        }
    });
}

bool KeyFilter::may_have_any(IntegerRange range) const {
    if (words_.empty()) {
        return true;
    }
    const IntegerRange shared{std::max(range.min, range_.min), std::min(range.max, range_.max)};
    if (shared.empty() || is_hashed_) {
        return !shared.empty();
    }
    return std::any_of(&words_[bit_of<false>(shared.min) / 64], &words_[bit_of<false>(shared.max) / 64] + 1,
                       [](std::uint64_t word) { return word != 0; });
}

CountedVector<std::uint32_t> KeyFilter::passing_rows(const Vector& values) const {
    CountedVector<std::uint32_t> rows(values.size());
    if (words_.empty()) {
        std::iota(rows.begin(), rows.end(), 0);
        return rows;
    }
    const Vector flat = values.flatten();
    const auto select = [&]<typename T, bool Hashed>() {
        const T* keys = flat.values<T>();
        std::uint32_t* __restrict passing = rows.data();
        std::size_t count = 0;
#pragma clang loop unroll_count(4)
        for (std::size_t row = 0; row < flat.size(); ++row) {
            const std::uint64_t bit = bit_of<Hashed>(keys[row]);
            passing[count] = row;
            count += (words_[bit / 64] >> (bit % 64)) & 1;
        }
        return count;
    };
    rows.resize(visit_integer(values.type().physical(), [&]<typename T>() {
        return is_hashed_ ? select.template operator()<T, true>() : select.template operator()<T, false>();
    }));
    return rows;
}

}  // namespace howdah
