// Sets of integers, which SQL holds as states of groupBitmap and its like.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/vector.h"

namespace howdah {

/// Ascending and without repeats. Each member is the bits of its own type, read as unsigned.
using Bitmap = CountedVector<std::uint64_t>;

enum class SetOperation : std::uint8_t { either, both, only_one, only_first };

/// The type of the members, if values of `type` are bitmaps.
std::optional<Type> bitmap_member_type(const Type& type);

/// Sorts, and drops repeats.
void normalize(Bitmap& members);
Bitmap combined(const Bitmap& first, const Bitmap& second, SetOperation operation);

std::string encode_bitmap(const Bitmap& bitmap);
/// Throws data_corrupted if `state` is malformed.
Bitmap decode_bitmap(std::string_view state);

/// Integers as flat UInt64 members.
Vector as_members(const Vector& integers);

}  // namespace howdah
