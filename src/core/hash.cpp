#include "core/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/physical.h"
#include "core/vector.h"

namespace howdah {
namespace {

constexpr std::uint64_t null_hash = 0x6b43a9b5d1f0c827;
constexpr std::uint64_t nan_hash = 0x1f83d9abfb41bd6b;

template <typename T>
std::uint64_t hash_scalar(T value) {
    if constexpr (std::is_same_v<T, std::string_view>) {
        return hash_bytes(value);
    } else if constexpr (std::is_floating_point_v<T>) {
        // Adding zero turns -0 into 0.
        return std::isnan(value) ? nan_hash : hash_integer(std::bit_cast<std::uint64_t>(value + 0.0));
    } else if constexpr (sizeof(T) == 16) {
        return combine_hashes(hash_integer(static_cast<std::uint64_t>(value >> 64)), static_cast<std::uint64_t>(value));
    } else {
        return hash_integer(static_cast<std::uint64_t>(value));
    }
}

void hash_codes(const Vector& column, std::span<std::uint64_t> hashes) {
    const std::uint32_t* codes = column.codes();
    if (const auto* stored = column.dictionary()->hashes.as<const std::uint64_t>()) {
        std::transform(codes, codes + hashes.size(), hashes.begin(), [=](std::uint32_t code) { return stored[code]; });
        return;
    }
    for (std::size_t row = 0; row < hashes.size(); ++row) {
        hashes[row] = hash_bytes(column.string_at(row));
    }
}

void hash_arrays(const Vector& column, std::span<std::uint64_t> hashes) {
    // Concatenation drops the elements that no row uses, of which a slice of a long vector has many.
    const Vector arrays = concatenate(column.type(), {&column, 1});
    CountedVector<std::uint64_t> element_hashes(arrays.elements().size());
    hash_rows({&arrays.elements(), 1}, element_hashes.data());
    for (std::size_t row = 0; row < hashes.size(); ++row) {
        const Slice slice = arrays.values<Slice>()[row];
        hashes[row] = hash_integer(slice.size);
        for (const std::uint64_t element : std::span(element_hashes).subspan(slice.begin, slice.size)) {
            hashes[row] = combine_hashes(hashes[row], element);
        }
    }
}

void hash_column(const Vector& column, std::span<std::uint64_t> hashes) {
    const Physical physical = column.type().physical();
    if (column.is_constant()) {
        hash_column(column.slice(0, 1).flatten(), hashes.first(1));
        std::ranges::fill(hashes.subspan(1), hashes[0]);
        return;
    }
    if (column.is_dictionary()) {
        hash_codes(column, hashes);
    } else if (physical == Physical::array) {
        hash_arrays(column, hashes);
    } else if (physical != Physical::tuple) {
        visit_scalar(physical, [&]<typename T>() {
            std::ranges::transform(std::span(column.values<T>(), hashes.size()), hashes.begin(),
                                   [](T value) { return hash_scalar(value); });
        });
    } else if (column.fields().empty()) {
        std::ranges::fill(hashes, 0);
    } else {
        hash_rows(column.fields(), hashes.data());
    }
    if (const std::uint8_t* nulls = column.nulls()) {
        for (std::size_t row = 0; row < hashes.size(); ++row) {
            hashes[row] = nulls[row] != 0 ? null_hash : hashes[row];
        }
    }
}

}  // namespace

std::uint64_t hash_bytes(std::string_view bytes) {
    return XXH3_64bits(bytes.data(), bytes.size());
}

void hash_rows(std::span<const Vector> columns, std::uint64_t* hashes) {
    const std::size_t rows = columns[0].size();
    if (rows == 0) {
        return;
    }
    hash_column(columns[0], {hashes, rows});
    CountedVector<std::uint64_t> more(columns.size() > 1 ? rows : 0);
    for (const Vector& column : columns.subspan(1)) {
        hash_column(column, more);
        std::transform(hashes, hashes + rows, more.begin(), hashes, combine_hashes);
    }
}

}  // namespace howdah
