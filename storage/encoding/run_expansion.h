#pragma once
#include <cstddef>
#include <cstdint>

namespace howdah {

/// Writes the value of each of `count` rows from `begin`, given a bit for each row that starts a run.
/// `run_values` begins with the run that holds row `begin`. Requires: padding after all three arrays.
template <typename T>
void expand_runs(const std::uint64_t* run_starts, std::size_t begin, std::size_t count, const T* run_values, T* out);

}  // namespace howdah
