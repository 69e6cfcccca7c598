// Comparing rows. sorting.cpp has `sorted_order`.
#include "core/ordering.h"

#include <algorithm>
#include <cmath>

#include "core/physical.h"

namespace howdah {
namespace {

template <typename T>
int three_way(T left, T right) {
    return (left > right) - (left < right);
}

// `null_side` is 1 where NaNs and NULLs count as the greatest values, and -1 where they count as the least.
int compare(const Vector& left, std::size_t left_row, const Vector& right, std::size_t right_row, int null_side);

int compare_arrays(const Vector& left, Slice left_slice, const Vector& right, Slice right_slice, int null_side) {
    for (std::size_t i = 0; i < std::min(left_slice.size, right_slice.size); ++i) {
        if (const int order = compare(left, left_slice.begin + i, right, right_slice.begin + i, null_side)) {
            return order;
        }
    }
    return three_way(left_slice.size, right_slice.size);
}

int compare(const Vector& left, std::size_t left_row, const Vector& right, std::size_t right_row, int null_side) {
    if (left.is_null(left_row) || right.is_null(right_row)) {
        return three_way(left.is_null(left_row), right.is_null(right_row)) * null_side;
    }
    left_row = left.is_constant() ? 0 : left_row;
    right_row = right.is_constant() ? 0 : right_row;
    switch (const Physical physical = left.type().physical()) {
        case Physical::string: return three_way(left.string_at(left_row).compare(right.string_at(right_row)), 0);
        case Physical::array:
            return compare_arrays(left.elements(), left.values<Slice>()[left_row], right.elements(),
                                  right.values<Slice>()[right_row], null_side);
        case Physical::tuple:
            for (std::size_t i = 0; i < left.fields().size(); ++i) {
                if (const int order = compare(left.fields()[i], left_row, right.fields()[i], right_row, null_side)) {
                    return order;
                }
            }
            return 0;
        default:
            return visit_number(physical, [&]<typename T>() {
                const T left_value = left.values<T>()[left_row];
                const T right_value = right.values<T>()[right_row];
                if constexpr (std::is_floating_point_v<T>) {
                    if (std::isunordered(left_value, right_value)) {
                        return three_way(std::isnan(left_value), std::isnan(right_value)) * null_side;
                    }
                }
                return three_way(left_value, right_value);
            });
    }
}

}  // namespace

int compare_rows(const Vector& left, std::size_t left_row, const Vector& right, std::size_t right_row) {
    return compare(left, left_row, right, right_row, 1);
}

int compare_rows(const Chunk& left, std::size_t left_row, const Chunk& right, std::size_t right_row,
                 std::span<const SortKey> keys) {
    for (const SortKey& key : keys) {
        const int null_side = key.descending == key.nulls_first ? 1 : -1;
        if (const int order =
                compare(left.columns[key.column], left_row, right.columns[key.column], right_row, null_side)) {
            return key.descending ? -order : order;
        }
    }
    return 0;
}

void keep_equal(const Vector& left, Selection left_rows, const Vector& right, Selection right_rows,
                std::uint8_t* equal) {
    const Physical physical = left.type().physical();
    const bool has_nulls = left.nulls() != nullptr || right.nulls() != nullptr;
    if (!has_nulls && physical <= Physical::i128 && left.is_flat() && right.is_flat()) {
        visit_width(width_of(physical), [&]<typename T>() {
            const T* left_values = left.values<T>();
            const T* right_values = right.values<T>();
            for (std::size_t i = 0; i < left_rows.size(); ++i) {
                equal[i] &= -static_cast<int>(left_values[left_rows[i]] == right_values[right_rows[i]]);
            }
        });
    } else if (!has_nulls && physical == Physical::string) {
        for (std::size_t i = 0; i < left_rows.size(); ++i) {
            const std::string_view one = left.string_at(left_rows[i]);
            const std::string_view other = right.string_at(right_rows[i]);
            equal[i] &= -static_cast<int>(one.size() == other.size() && (one.data() == other.data() || one == other));
        }
    } else {
        for (std::size_t i = 0; i < left_rows.size(); ++i) {
            if (equal[i] != 0 && compare_rows(left, left_rows[i], right, right_rows[i]) != 0) {
                equal[i] = 0;
            }
        }
    }
}

}  // namespace howdah
