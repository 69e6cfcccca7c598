// How merges keep to their share of the memory limit. What a merge holds is mostly the strings that it has unpacked:
// a segment of each source, for the deciding columns and for each column that it is writing.
#pragma once
#include <cstddef>
#include <span>

#include "storage/part/part.h"

namespace howdah {
class Cancellation;

/// Whether a merge of these parts needs too little memory to plan for.
bool is_light_merge(std::span<const PartView> parts);

/// How many of the first `parts` one merge can read at once. At least two, if there are two.
std::size_t sources_that_fit(std::span<const PartView> parts, std::span<const std::size_t> deciding);

/// How many columns it can then write at once.
std::size_t columns_that_fit(std::span<const PartView> parts, std::span<const std::size_t> deciding);

/// Waits until a merge of these parts fits beside those that are running. It counts as running while the result is
/// held.
Owner await_room_to_merge(std::span<const PartView> parts, const Cancellation& cancellation);

}  // namespace howdah
