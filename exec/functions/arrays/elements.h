// What the array functions share. Arrays are dense if they are flat and their slices cover their elements exactly, in
// order, as `without_gaps` leaves them. A loop over the elements of dense arrays is a loop over one vector.
#pragma once
#include <ranges>
#include <string_view>
#include <vector>

#include "exec/functions/array_writer.h"
#include "exec/functions/arrays/families.h"
#include "exec/functions/kernel.h"

namespace howdah {

using Positions = CountedVector<std::uint32_t>;

/// 0, 1, 2, ...
Positions all_positions(std::size_t count);

inline auto positions_in(Slice slice) {
    return std::views::iota(slice.begin, slice.begin + slice.size);
}

/// Requires: flat arrays.
inline std::span<const Slice> slices_of(const Vector& arrays) {
    return {arrays.values<Slice>(), arrays.size()};
}

/// The type of argument `index`. Refuses the call unless it is an Array.
const Type& array_argument(const CallSite& call, std::size_t index);

/// The type of elements that holds all `types`. It is LowCardinality if they all are.
Type element_type_for(const CallSite& call, std::span<const Type> types);

/// The same arrays, dense and so with the same slices. Throws, naming `function`, unless their sizes agree in each row.
std::vector<Vector> aligned(Arguments arrays, std::string_view function);

/// The row of each element. Requires: dense arrays.
Positions owners_of(const Vector& dense);

/// The value of its row for each element. Requires: dense arrays.
Vector for_each_element(const Vector& values, const Vector& dense);

std::vector<Vector> elements_of(Arguments arrays);

/// For slices of the rows of dense arrays, the slices of those rows' elements.
CountedVector<Slice> slices_below(std::span<const Slice> slices, const Vector& dense);

/// As `substring` has it: the offset counts from 1, and a negative offset or length counts from the end.
inline Slice part_of(Slice whole, std::int64_t offset, std::int64_t length) {
    const Int128 start = offset > 0 ? offset - 1 : Int128{whole.size} + offset;
    const Int128 begin = std::clamp<Int128>(start, 0, whole.size);
    const Int128 end = std::clamp<Int128>(length < 0 ? Int128{whole.size} + length : start + length, begin, whole.size);
    return {static_cast<std::uint32_t>(whole.begin + begin), static_cast<std::uint32_t>(end - begin)};
}

/// For each row, the elements of all the columns' arrays. The result is dense. Requires: arrays of one type.
Vector joined(Arguments columns);

/// Flat arrays of these slices of `elements`.
Vector arrays_from(CountedVector<Slice> slices, const Vector& elements);

/// Without Nullable, and empty in the rows whose flag is not 0.
Vector emptied_where(const Vector& arrays, const std::uint8_t* flags);

/// The elements whose flag is not 0. Requires: dense arrays.
Vector keep_flagged(const Vector& dense, const std::uint8_t* flags);

/// A flat UInt8 vector that is 1 where a number is neither zero nor NULL.
Vector truth_flags(const Vector& conditions);

/// Flat tuples of these columns, of any layout.
Vector tuples_of(std::vector<Vector> fields, std::size_t rows);

/// For a function that handles the NULLs of its other arguments: NULL as the first argument gives NULL.
BindFunction passing_null_arrays(BindFunction bind);

/// The type in which such numbers are added up.
Type sum_type(const Type& number);

/// Visits the C++ type that adds the values of a `sum_type`: unsigned, so that it wraps.
template <typename Visitor>
Vector visit_sum(const Type& sum, Visitor visitor) {
    if (sum.is_float()) {
        return visitor.template operator()<double>();
    }
    return width_of(sum) == 8 ? visitor.template operator()<std::uint64_t>() : visitor.template operator()<UInt128>();
}

}  // namespace howdah
