#pragma once
#include <cstddef>
#include <cstdint>

#include "core/vector.h"

namespace howdah {

/// Runs must be this long on average for a loop over each of them to beat one loop over the rows.
inline constexpr double long_run_rows = 12;

/// Finds runs of adjacent equal keys, so that each is looked up once. After a batch with none to speak of,
/// it lets some batches pass unexamined.
class RunFinder {
public:
    /// The row before which each run ends; nothing if the runs are shorter than `min_length` on average.
    /// The keys are `columns` arrays of `rows` words, one after another.
    template <typename Word>
    Selection find(const Word* keys, std::size_t columns, std::size_t rows, double min_length) {
        if (batches_to_skip_ > 0) {
            --batches_to_skip_;
            return {};
        }
        changes_.assign(rows + 1, 0);
        std::uint8_t* __restrict changes = changes_.data();
        for (const Word* words = keys; words != keys + columns * rows; words += rows) {
            for (std::size_t row = 1; row < rows; ++row) {
                changes[row] |= static_cast<std::uint8_t>(words[row] != words[row - 1]);
            }
        }
        changes[rows] = 1;
        ends_.resize(rows + 1);
        const std::size_t runs = select_flagged(changes, rows + 1, ends_.data());
        if (static_cast<double>(runs) * min_length > static_cast<double>(rows)) {
            batches_to_skip_ = pause;
            return {};
        }
        return {ends_.data(), runs};
    }

private:
    static constexpr unsigned pause = 7;

    CountedVector<std::uint8_t> changes_;
    CountedVector<std::uint32_t> ends_;
    unsigned batches_to_skip_ = 0;
};

}  // namespace howdah
