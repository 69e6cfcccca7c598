// The steps of `sorted_order`. Each looks only at the runs of rows that are still tied: it makes one integer per row,
// of the next bits of the key above the row's number, and sorts those integers with SIMD.
#pragma once
#include <cstdint>
#include <deque>
#include <functional>

#include "core/ordering.h"

namespace howdah {

/// Positions [begin, end) of a permutation, whose rows are equal so far and ascend by number.
struct TiedRun {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    std::size_t size() const { return end - begin; }
};

using TiedRuns = CountedVector<TiedRun>;

/// A piece of the key as a number for each row. Of its distance from `least`, the lowest `bits` are still to be used.
struct KeyField {
    CountedVector<std::uint64_t> codes;
    std::uint64_t least = 0;
    unsigned bits = 0;
};

/// An order of rows, which is right within a window but for its tied runs.
class Permutation {
public:
    Permutation(CountedVector<std::uint32_t> rows, SortWindow window, std::size_t threads);

    const CountedVector<std::uint32_t>& rows() const { return rows_; }
    const TiedRuns& ties() const { return ties_; }
    std::size_t rows_in_doubt() const;
    CountedVector<std::uint32_t> finish();

    /// Sorts by as many leading bits of `fields` as fit above a row number, and removes those bits.
    void refine_by_fields(std::deque<KeyField>& fields, unsigned row_bits);
    /// Sorts by strings, some bytes at a time. NULL counts as empty.
    void refine_by_text(const Vector& texts, bool descending);
    /// Sorts by `compare(row, row)`, which is negative, zero or positive.
    void refine_by_comparison(const std::function<int(std::uint32_t, std::uint32_t)>& compare);

private:
    /// Writes a number for each of the rows, which orders them as far as it differs.
    using Keys = std::function<void(Selection rows, std::uint64_t* keys)>;

    /// Cuts long runs into pieces that fit the cache and can be sorted apart, or left out.
    void split_long_runs(const std::function<Keys(Selection run)>& keys_for);
    TiedRuns split(TiedRun run, const Keys& keys);
    /// Replaces the runs by the ties that `refine` finds in them, a few at a time on each thread.
    void refine_runs(const std::function<void(std::span<const TiedRun> runs, TiedRuns& ties)>& refine);
    template <typename Word>
    void place(TiedRun run, std::span<Word> words, unsigned row_bits, TiedRuns& ties);
    void add_run(TiedRuns& runs, std::size_t begin, std::size_t end) const;
    Selection rows_of(TiedRun run) const { return Selection(rows_).subspan(run.begin, run.size()); }

    CountedVector<std::uint32_t> rows_;
    SortWindow window_;
    std::size_t threads_;
    TiedRuns ties_;
};

/// Sorting shares out its work in slices of this many rows.
inline constexpr std::size_t sort_slice_rows = 65'536;

/// Calls `job(begin, end)` for each slice of `count` rows, on up to `threads` threads.
void for_each_sort_slice(std::size_t count, std::size_t threads,
                         const std::function<void(std::size_t begin, std::size_t end)>& job);

}  // namespace howdah
