#pragma once
#include <cstddef>
#include <cstdint>
#include <span>

namespace howdah {

/// Writes the value of each of `count` rows from `begin`, given a bit for each row that starts a run.
/// `run_values` begins with the run that holds row `begin`. Requires: padding after all three arrays.
template <typename T>
void expand_runs(const std::uint64_t* run_starts, std::size_t begin, std::size_t count, const T* run_values, T* out);

/// The same, given the first row of each run from the one that holds row `begin` to the one that holds the last.
template <typename T>
void expand_long_runs(std::span<const std::uint16_t> first_rows, std::size_t begin, std::size_t count,
                      const T* run_values, T* out);

}  // namespace howdah
