#include "exec/operators/key_index.h"

#include <algorithm>
#include <bit>

#include "core/hash.h"
#include "core/ordering.h"
#include "core/physical.h"

namespace howdah {
namespace {

constexpr std::size_t prefetch_distance = 16;
/// An array may have this many places for each row, and so cost about what slots would.
constexpr std::size_t array_places_per_row = 16;
constexpr std::size_t small_array_places = 4096;

bool fits_in_fingerprint(std::span<const Vector> columns) {
    std::size_t bytes = 0;
    for (const Vector& column : columns) {
        if (column.nulls() != nullptr || !range_of(column.type().physical())) {
            return false;
        }
        bytes += width_of(column.type().physical());
    }
    return bytes <= sizeof(std::uint64_t);
}

/// Shifts the column's bits into each fingerprint.
void append_bits(const Vector& column, std::span<std::uint64_t> fingerprints) {
    const Vector flat = column.flatten();
    visit_width(width_of(column.type().physical()), [&]<typename T>() {
        const T* values = flat.values<T>();
        for (std::size_t row = 0; row < fingerprints.size(); ++row) {
            fingerprints[row] = (fingerprints[row] << (8 * sizeof(T) % 64)) | static_cast<std::uint64_t>(values[row]);
        }
    });
}

void forget_null_keys(const Vector& column, std::uint32_t* keys) {
    if (column.nulls() == nullptr) {
        return;
    }
    for (std::size_t row = 0; row < column.size(); ++row) {
        keys[row] = column.is_null(row) ? KeyIndex::not_found : keys[row];
    }
}

}  // namespace

KeyIndex::KeyIndex(std::vector<Vector> columns, std::size_t rows)
    : columns_(std::move(columns)), fingerprints_are_keys_(fits_in_fingerprint(columns_)), row_keys_(rows) {
    if (rows >= not_found) {
        throw Error(SqlState::program_limit_exceeded, "a join or set cannot hold {} rows", rows);
    }
    if (rows == 0) {
        array_.assign(1, not_found);
        return;
    }
    const CountedVector<std::uint64_t> fingerprints = fingerprints_of(columns_, rows);
    const auto [least, greatest] = std::ranges::minmax(fingerprints);
    if (fingerprints_are_keys_ && greatest - least < small_array_places + rows * array_places_per_row) {
        least_ = least;
        array_.assign(greatest - least + 2, not_found);  // The last place stands for all keys outside.
        fill_array(fingerprints);
    } else {
        slots_.resize(std::bit_ceil(rows * 2 + 64));
        fill_slots(fingerprints);
    }
}

CountedVector<std::uint64_t> KeyIndex::fingerprints_of(std::span<const Vector> columns, std::size_t rows) const {
    CountedVector<std::uint64_t> fingerprints(rows, 0);
    if (fingerprints_are_keys_) {
        for (const Vector& column : columns) {
            append_bits(column, fingerprints);
        }
    } else {
        hash_rows(columns, fingerprints.data());
    }
    return fingerprints;
}

std::uint32_t KeyIndex::add_key(std::size_t row) {
    first_rows_.push_back(row);
    return first_rows_.size() - 1;
}

void KeyIndex::fill_array(std::span<const std::uint64_t> fingerprints) {
    for (std::size_t row = 0; row < fingerprints.size(); ++row) {
        std::uint32_t& key = array_[fingerprints[row] - least_];
        if (key == not_found) {
            key = add_key(row);
        }
        row_keys_[row] = key;
    }
}

void KeyIndex::fill_slots(std::span<const std::uint64_t> fingerprints) {
    for (std::size_t row = 0; row < fingerprints.size(); ++row) {
        if (row + prefetch_distance < fingerprints.size()) {
            __builtin_prefetch(&slots_[first_slot(fingerprints[row + prefetch_distance])]);
        }
        Slot& slot = slots_[slot_of(fingerprints[row], columns_, row)];
        if (slot.key == not_found) {
            slot = {fingerprints[row], add_key(row)};
        }
        row_keys_[row] = slot.key;
    }
}

std::size_t KeyIndex::first_slot(std::uint64_t fingerprint) const {
    return hash_integer(fingerprint) & (slots_.size() - 1);
}

std::size_t KeyIndex::slot_of(std::uint64_t fingerprint, std::span<const Vector> columns, std::size_t row) const {
    const auto is_key = [&](std::uint32_t key) {
        return std::ranges::equal(columns, columns_, [&](const Vector& sought, const Vector& held) {
            return compare_rows(sought, row, held, first_rows_[key]) == 0;
        });
    };
    for (std::size_t place = first_slot(fingerprint);; place = (place + 1) & (slots_.size() - 1)) {
        const Slot& slot = slots_[place];
        if (slot.key == not_found ||
            (slot.fingerprint == fingerprint && (fingerprints_are_keys_ || is_key(slot.key)))) {
            return place;
        }
    }
}

void KeyIndex::find(std::span<const Vector> columns, std::size_t rows, std::uint32_t* keys) const {
    const CountedVector<std::uint64_t> fingerprints = fingerprints_of(columns, rows);
    if (slots_.empty()) {
        const std::uint64_t outside = array_.size() - 1;
        for (std::size_t row = 0; row < rows; ++row) {
            keys[row] = array_[std::min(fingerprints[row] - least_, outside)];
        }
    } else {
        find_in_slots(fingerprints, keys);
        if (!fingerprints_are_keys_) {
            settle_collisions(columns, fingerprints, keys);
        }
    }
    for (const Vector& column : columns) {
        forget_null_keys(column, keys);
    }
}

void KeyIndex::find_in_slots(std::span<const std::uint64_t> fingerprints, std::uint32_t* keys) const {
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t row = 0; row < fingerprints.size(); ++row) {
        if (row + prefetch_distance < fingerprints.size()) {
            __builtin_prefetch(&slots_[first_slot(fingerprints[row + prefetch_distance])]);
        }
        std::size_t place = first_slot(fingerprints[row]);
        while (slots_[place].key != not_found && slots_[place].fingerprint != fingerprints[row]) {
            place = (place + 1) & mask;
        }
        keys[row] = slots_[place].key;
    }
}

void KeyIndex::settle_collisions(std::span<const Vector> columns, std::span<const std::uint64_t> fingerprints,
                                 std::uint32_t* keys) const {
    CountedVector<std::uint32_t> sought_rows(fingerprints.size());
    CountedVector<std::uint32_t> held_rows(fingerprints.size());
    std::size_t found = 0;
    for (std::size_t row = 0; row < fingerprints.size(); ++row) {
        if (keys[row] != not_found) {
            sought_rows[found] = row;
            held_rows[found++] = first_rows_[keys[row]];
        }
    }
    CountedVector<std::uint8_t> equal(found, 1);
    for (std::size_t i = 0; i < columns.size(); ++i) {
        keep_equal(columns[i], {sought_rows.data(), found}, columns_[i], {held_rows.data(), found}, equal.data());
    }
    for (std::size_t i = 0; i < found; ++i) {
        if (equal[i] == 0) {
            const std::uint32_t row = sought_rows[i];
            keys[row] = slots_[slot_of(fingerprints[row], columns, row)].key;
        }
    }
}

}  // namespace howdah
