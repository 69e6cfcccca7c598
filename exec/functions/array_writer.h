#pragma once
#include <cstddef>
#include <cstdint>

#include "core/vector.h"

namespace howdah {

/// Throws if one vector's arrays would hold more elements than a Slice can count.
void check_element_count(UInt128 count);

/// Writes `first`, `first + step`, ... to `count` places, eight at a time, and so also to up to eight places after.
inline void fill_run(std::uint32_t* out, std::size_t count, std::uint32_t first, std::uint32_t step) {
    std::size_t done = 0;
    do {
        for (std::uint32_t i = 0; i < 8; ++i) {
            out[done + i] = first + i * step;
        }
        first += 8 * step;
        done += 8;
    } while (done < count);
}

/// Cuts a run of elements into arrays, one after another.
class SliceWriter {
public:
    /// Ends an array just before element `end`.
    void end_row(std::size_t end);
    Vector finish(const Vector& elements);

private:
    CountedVector<Slice> slices_;
    std::uint32_t begin_ = 0;
};

/// Makes arrays of elements that are picked from one vector.
class ArrayWriter {
public:
    void pick(std::uint32_t element) { *extend(1) = element; }
    void pick(Slice slice) { fill_run(extend(slice.size), slice.size, slice.begin, 1); }
    void repeat(std::uint32_t element, std::size_t count) { fill_run(extend(count), count, element, 0); }
    void end_row() { slices_.end_row(used_); }
    Vector finish(const Vector& elements) { return slices_.finish(elements.take({picked_.data(), used_})); }

private:
    std::uint32_t* extend(std::size_t count) {
        if (count > picked_.size() - used_) [[unlikely]] {
            grow(count);
        }
        return picked_.data() + std::exchange(used_, used_ + count);
    }
    void grow(std::size_t count);

    CountedVector<std::uint32_t> picked_ = CountedVector<std::uint32_t>(64);
    std::size_t used_ = 0;
    SliceWriter slices_;
};

/// The same arrays or maps, flat, with only their own elements, in order.
Vector without_gaps(const Vector& arrays);

/// Arrays with the slices of `arrays` over other elements.
Vector with_elements(const Vector& arrays, const Vector& elements);

/// For each row, the array of that row of each column. Requires: every column has the shape of `element`.
Vector arrays_of(const Type& element, std::span<const Vector> columns, std::size_t rows);

/// For each row of the 128-bit arguments `[start, ]end[, step]`, the array of the integers before `end`.
Vector integer_ranges(std::span<const Vector> arguments, std::size_t rows, Physical element);

/// `take`, where the position `missing_row` gives the type's default.
inline constexpr std::uint32_t missing_row = UINT32_MAX;
Vector take_or_default(const Vector& values, Selection rows);

}  // namespace howdah
