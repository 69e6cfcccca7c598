#include "exec/operators/grouping/key_table.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "core/error.h"

#ifdef __BMI2__
#include <immintrin.h>
#endif

namespace howdah {
namespace {

constexpr std::uint32_t empty_slot = std::numeric_limits<std::uint32_t>::max();
constexpr int max_direct_bits = 18;
/// Direct slots must be cleared, so their number follows the number of rows.
constexpr std::size_t direct_slots_per_row = 16;
/// Up to this size the slots stay in cache, and are kept sparse because a collision is a mispredicted branch.
constexpr std::size_t cached_slots = 1 << 17;

/// The bits of `value` that `mask` names, moved together at the low end.
std::uint64_t extract_bits(std::uint64_t value, std::uint64_t mask) {
#ifdef __BMI2__
    return _pext_u64(value, mask);
#else
    std::uint64_t bits = 0;
    for (unsigned filled = 0; mask != 0;) {
        const int start = std::countr_zero(mask);
        const std::uint64_t rest = mask & (mask + (std::uint64_t{1} << start));
        bits |= (value & (mask ^ rest)) >> start << filled;
        filled += std::countr_one(mask >> start);
        mask = rest;
    }
    return bits;
#endif
}

/// A hash's highest bits choose the partition, so they are the same for all keys of one.
std::uint32_t home_slot(std::uint64_t hash, std::size_t mask) {
    return (hash >> 24) & mask;
}

}  // namespace

void KeyTable::find_or_add(const PackedRows& rows, std::uint32_t* ids) {
    if (rows.count == 0) {
        return;
    }
    if (size_ + rows.count >= empty_slot / 2) {
        throw Error(SqlState::program_limit_exceeded, "a thread cannot hold more than {} groups", empty_slot / 2);
    }
    if (const std::size_t words = (size_ + rows.count) * shape_.words; words > keys_.size()) {
        keys_.resize(2 * words);
    }
    watch_varying_bits(rows);
    prepare_slots(rows.count);
    if (is_direct_) {
        find_directly(rows, ids);
    } else {
        visit_key_shape(shape_, [&](auto shape) { find_by_hash(shape, rows, ids); });
    }
}

void KeyTable::watch_varying_bits(const PackedRows& rows) {
    rows_seen_ += rows.count;
    if (shape_.words > 1) {
        varying_bits_ = ~std::uint64_t{0};
    } else if (std::popcount(varying_bits_) <= max_direct_bits) {
        const std::uint64_t first = size_ == 0 ? rows.at(0, 0) : keys_[0];
        std::uint64_t varying = 0;
        for (std::size_t row = 0; row < rows.count; ++row) {
            varying |= rows.at(row, 0) ^ first;
        }
        varying_bits_ |= varying & shape_.last_mask;
    }
}

void KeyTable::prepare_slots(std::size_t new_rows) {
    const int bits = std::popcount(varying_bits_);
    if (bits <= max_direct_bits && (std::size_t{1} << bits) <= direct_slots_per_row * rows_seen_) {
        if (!is_direct_ || direct_bits_ != varying_bits_) {
            is_direct_ = true;
            direct_bits_ = varying_bits_;
            slots_.assign(std::size_t{1} << bits, empty_slot);
            for (std::uint32_t id = 0; id < size_; ++id) {
                slots_[extract_bits(keys_[id], direct_bits_)] = id;
            }
        }
        return;
    }

    const std::size_t keys = size_ + new_rows;
    const std::size_t wanted = std::max(2 * keys, std::min(4 * keys, cached_slots));
    if (!is_direct_ && wanted <= slots_.size()) {
        return;
    }
    is_direct_ = false;
    slots_.assign(std::bit_ceil(2 * wanted <= cached_slots ? 2 * wanted : wanted), empty_slot);
    const std::size_t mask = slots_.size() - 1;
    visit_key_shape(shape_, [&, held = all_keys()](auto shape) {
        for (std::uint32_t id = 0; id < held.count; ++id) {
            std::size_t slot = home_slot(shape.hash(held, id), mask);
            while (slots_[slot] != empty_slot) {
                slot = (slot + 1) & mask;
            }
            slots_[slot] = id;
        }
    });
}

void KeyTable::find_directly(const PackedRows& rows, std::uint32_t* ids) {
    std::uint32_t* slots = slots_.data();
    const std::uint64_t bits = direct_bits_;
    const PackedRows batch = rows;
    for (std::size_t row = 0; row < batch.count; ++row) {
        std::uint32_t& slot = slots[extract_bits(batch.at(row, 0), bits)];
        if (slot == empty_slot) [[unlikely]] {
            keys_[size_] = shape_.word(batch, row, 0);
            slot = size_++;
        }
        ids[row] = slot;
    }
}

template <typename Shape>
void KeyTable::find_by_hash(Shape shape, PackedRows rows, std::uint32_t* ids) {
    std::uint32_t* slots = slots_.data();
    std::uint64_t* keys = keys_.data();
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t row = 0; row < rows.count; ++row) {
        ids[row] = home_slot(shape.hash(rows, row), mask);
        __builtin_prefetch(slots + ids[row]);
    }

    // Whether a key is new cannot be predicted, so no branch asks. Each key is written as if it were the next new one,
    // an empty slot is read as that id, and only a collision leaves the straight path.
    auto next_id = static_cast<std::uint32_t>(size_);
    for (std::size_t row = 0; row < rows.count; ++row) {
        __builtin_prefetch(rows.upcoming + row * rows.row_stride);
        std::uint64_t* key = keys + next_id * shape.words;
        for (std::size_t word = 0; word < shape.words; ++word) {
            key[word] = shape.word(rows, row, word);
        }
        for (std::size_t slot = ids[row];; slot = (slot + 1) & mask) {
            const std::uint32_t id = std::min(slots[slot], next_id);
            std::uint64_t difference = 0;
            for (std::size_t word = 0; word < shape.words; ++word) {
                difference |= keys[id * shape.words + word] ^ key[word];
            }
            if (difference == 0) [[likely]] {
                slots[slot] = id;
                ids[row] = id;
                next_id += static_cast<std::uint32_t>(id == next_id);
                break;
            }
        }
    }
    size_ = next_id;
}

PackedRows KeyTable::keys(Selection ids, CountedVector<std::uint64_t>& buffer) const {
    if (!ids.empty() && ids.back() - ids.front() + 1 == ids.size()) {
        return {&keys_[ids.front() * shape_.words], ids.size(), shape_.words};
    }
    buffer.resize(ids.size() * shape_.words);
    visit_word_count(shape_.words, [&](auto words) {
        for (std::size_t row = 0; row < ids.size(); ++row) {
            std::copy_n(&keys_[ids[row] * words], +words, &buffer[row * words]);
        }
    });
    return {buffer.data(), ids.size(), shape_.words};
}

void KeyTable::clear() {
    size_ = 0;
    std::ranges::fill(slots_, empty_slot);
}

}  // namespace howdah
