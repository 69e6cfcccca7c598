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

/// The same arrays, dense and so with the same slices. Throws, naming `function`, unless their sizes agree in each row.
std::vector<Vector> aligned(Arguments arrays, std::string_view function);

/// The row of each element. Requires: dense arrays.
Positions owners_of(const Vector& dense);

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

}  // namespace howdah
