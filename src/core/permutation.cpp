#include "core/permutation.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

#include "core/parallel.h"

namespace howdah {
namespace {

constexpr std::size_t longest_unsplit_run = 2 * sort_slice_rows;
constexpr std::size_t text_key_bytes = 11;

template <typename Word>
void sort_words(std::span<Word> words) {
    constexpr std::size_t fewest_for_simd = 16;
    thread_local const hwy::Sorter sorter;
    if (std::ranges::is_sorted(words)) {
        return;
    }
    if (words.size() < fewest_for_simd) {
        std::ranges::sort(words);
    } else if constexpr (sizeof(Word) == 8) {
        sorter(words.data(), words.size(), hwy::SortAscending());
    } else {
        sorter(reinterpret_cast<hwy::uint128_t*>(words.data()), words.size(), hwy::SortAscending());
    }
}

/// Moves to the front, and returns, the words whose key is among the `wanted` least. Ties at the border all stay.
template <typename Word>
std::span<Word> keep_least(std::span<Word> words, std::size_t wanted, Word row_mask) {
    if (wanted > words.size() / 32) {
        return words;
    }
    CountedVector<Word> least(wanted);
    std::ranges::partial_sort_copy(words, least);
    const Word border = least.back() | row_mask;
    return {words.begin(), std::ranges::remove_if(words, [=](Word word) { return word > border; }).begin()};
}

/// The bits of fields that one pass sorts by.
class Digits {
public:
    /// Takes them off the fields.
    Digits(std::deque<KeyField>& fields, unsigned row_bits) {
        unsigned free_above = 64;
        for (KeyField& field : fields) {
            if (const unsigned bits = std::min(field.bits, free_above - row_bits)) {
                field.bits -= bits;
                free_above -= bits;
                digits_.push_back(
                    {field.codes.data(), field.least, (std::uint64_t{1} << bits) - 1, field.bits, free_above});
            }
        }
    }

    /// Sets them in the high bits of a word for each row.
    void add_to(Selection rows, std::uint64_t* __restrict words) const {
        for (const Digit digit : digits_) {
            for (std::size_t i = 0; i < rows.size(); ++i) {
                words[i] |= ((digit.codes[rows[i]] - digit.least) >> digit.from_bit & digit.mask) << digit.to_bit;
            }
        }
    }

private:
    struct Digit {
        const std::uint64_t* codes;
        std::uint64_t least;
        std::uint64_t mask;
        unsigned from_bit;
        unsigned to_bit;
    };
    std::vector<Digit> digits_;
};

class TextKeys {
public:
    TextKeys(const Vector& texts, bool descending) : texts_(texts), flip_(descending ? ~UInt128{0} : 0) {}

    std::string_view at(std::uint32_t row) const {
        return texts_.is_null(row) ? std::string_view() : texts_.string_at(row);
    }

    /// The bytes that all rows begin with, of which `known` are known.
    std::size_t shared_prefix(Selection rows, std::size_t known) const {
        std::string_view prefix = at(rows[0]).substr(known);
        for (std::size_t i = 1; i < rows.size() && !prefix.empty(); ++i) {
            prefetch(rows, i, known);
            if (const std::string_view text = at(rows[i]).substr(known); !text.starts_with(prefix)) {
                prefix = {prefix.begin(), std::ranges::mismatch(prefix, text).in1};
            }
        }
        return known + prefix.size();
    }

    /// In 96 bits: the bytes from `depth` on, filled up with zeros, and then the length as far as it tells texts apart.
    UInt128 key(Selection rows, std::size_t i, std::size_t depth) const {
        prefetch(rows, i, depth);
        const std::string_view text = at(rows[i]).substr(depth);
        std::array<std::uint64_t, 2> halves{};
        if (!text.empty()) {
            std::memcpy(halves.data(), text.data(), sizeof(halves));
        }
        const UInt128 bytes = UInt128{__builtin_bswap64(halves[0])} << 64 | __builtin_bswap64(halves[1]);
        const UInt128 kept = bytes & ~(~UInt128{0} >> 8 * std::min(text.size(), text_key_bytes));
        return (kept >> 32 | std::min(text.size(), text_key_bytes + 1)) ^ flip_ >> 32;
    }

private:
    void prefetch(Selection rows, std::size_t i, std::size_t depth) const {
        constexpr std::size_t distance = 8;
        if (i + 2 * distance < rows.size() && texts_.is_flat()) {
            __builtin_prefetch(texts_.values<std::string_view>() + rows[i + 2 * distance]);
            __builtin_prefetch(at(rows[i + distance]).begin() + depth);
        }
    }

    const Vector& texts_;
    UInt128 flip_;
};

/// Tells which of some ranges, of about as many sampled keys each, a key lies in. A frequent key gets its own.
class Splitters {
public:
    static constexpr std::size_t most_ranges = 128;

    explicit Splitters(std::span<std::uint64_t> sample) {
        std::ranges::sort(sample);
        const std::size_t step = sample.size() / (most_ranges / 2);
        auto* end = borders_.begin();
        for (std::size_t i = step; i < sample.size(); i += step) {
            *end++ = sample[i];
            *end++ = sample[i] - (sample[i] == sample[i - step] && sample[i] > 0 ? 1 : 0);
        }
        std::sort(borders_.begin(), end);
        std::fill(std::unique(borders_.begin(), end), borders_.end(), UINT64_MAX);
    }

    std::uint8_t range_of(std::uint64_t key) const {
        std::size_t range = 0;
        for (std::size_t half = most_ranges / 2; half > 0; half /= 2) {
            range += static_cast<std::size_t>(borders_[range + half - 1] < key) * half;
        }
        return range;
    }

private:
    std::array<std::uint64_t, most_ranges> borders_{};  // The greatest key of each range.
};

}  // namespace

void for_each_sort_slice(std::size_t count, std::size_t threads,
                         const std::function<void(std::size_t begin, std::size_t end)>& job) {
    const auto do_slice = [&](std::size_t slice) {
        job(slice * sort_slice_rows, std::min(count, (slice + 1) * sort_slice_rows));
    };
    parallel_for((count + sort_slice_rows - 1) / sort_slice_rows, do_slice, threads);
}

Permutation::Permutation(CountedVector<std::uint32_t> rows, SortWindow window, std::size_t threads)
    : rows_(std::move(rows)), window_(window), threads_(threads) {
    add_run(ties_, 0, rows_.size());
}

std::size_t Permutation::rows_in_doubt() const {
    const auto add_size = [](std::size_t sum, TiedRun run) { return sum + run.size(); };
    return std::min(window_.end - window_.first, std::accumulate(ties_.begin(), ties_.end(), std::size_t{0}, add_size));
}

CountedVector<std::uint32_t> Permutation::finish() {
    rows_.resize(std::min(window_.end, rows_.size()));
    return std::move(rows_);
}

void Permutation::refine_by_fields(std::deque<KeyField>& fields, unsigned row_bits) {
    const Digits digits(fields, row_bits);
    split_long_runs([&](Selection /*run*/) {
        return [&](Selection rows, std::uint64_t* keys) {
            std::fill_n(keys, rows.size(), 0);
            digits.add_to(rows, keys);
        };
    });
    refine_runs([&](std::span<const TiedRun> runs, TiedRuns& ties) {
        CountedVector<std::uint64_t> words;
        for (const TiedRun run : runs) {
            words.resize(run.size());
            std::ranges::copy(rows_of(run), words.begin());
            digits.add_to(rows_of(run), words.data());
            place<std::uint64_t>(run, words, row_bits, ties);
        }
    });
    std::erase_if(fields, [](const KeyField& field) { return field.bits == 0; });
}

void Permutation::refine_by_text(const Vector& texts, bool descending) {
    const TextKeys text_keys(texts, descending);
    split_long_runs([&](Selection run) {
        return [&, depth = text_keys.shared_prefix(run, 0)](Selection rows, std::uint64_t* keys) {
            for (std::size_t i = 0; i < rows.size(); ++i) {
                keys[i] = static_cast<std::uint64_t>(text_keys.key(rows, i, depth) >> 32);
            }
        };
    });
    refine_runs([&](std::span<const TiedRun> runs, TiedRuns& ties) {
        std::vector<std::pair<TiedRun, std::size_t>>
            pending;  // With the bytes that each run's rows are known to share.
        std::ranges::transform(runs, std::back_inserter(pending), [](TiedRun run) { return std::pair(run, 0); });
        CountedVector<UInt128> words;
        TiedRuns still_tied;
        while (!pending.empty()) {
            const auto [run, shared] = pending.back();
            pending.pop_back();
            const Selection rows = rows_of(run);
            const std::size_t depth = text_keys.shared_prefix(rows, shared);
            words.resize(rows.size());
            for (std::size_t i = 0; i < rows.size(); ++i) {
                words[i] = text_keys.key(rows, i, depth) << 32 | rows[i];
            }
            still_tied.clear();
            place<UInt128>(run, words, 32, still_tied);
            for (const TiedRun next : still_tied) {
                if (text_keys.at(rows_[next.begin]).size() - depth <= text_key_bytes) {
                    ties.push_back(next);
                } else {
                    pending.emplace_back(next, depth + text_key_bytes);
                }
            }
        }
    });
}

void Permutation::refine_by_comparison(const std::function<int(std::uint32_t, std::uint32_t)>& compare) {
    refine_runs([&](std::span<const TiedRun> runs, TiedRuns& ties) {
        for (const TiedRun run : runs) {
            std::stable_sort(rows_.begin() + run.begin, rows_.begin() + run.end,
                             [&](std::uint32_t left, std::uint32_t right) { return compare(left, right) < 0; });
            std::size_t begin = run.begin;
            for (std::size_t i = begin + 1; i <= run.end; ++i) {
                if (i == run.end || compare(rows_[i - 1], rows_[i]) != 0) {
                    add_run(ties, std::exchange(begin, i), i);
                }
            }
        }
    });
}

void Permutation::split_long_runs(const std::function<Keys(Selection run)>& keys_for) {
    if (threads_ == 1 && window_.first == 0) {
        return;
    }
    for (std::size_t i = 0; i < ties_.size();) {
        const TiedRun run = ties_[i];
        const TiedRuns pieces = run.size() > longest_unsplit_run ? split(run, keys_for(rows_of(run))) : TiedRuns();
        if (run.size() <= longest_unsplit_run || (pieces.size() == 1 && pieces[0].size() == run.size())) {
            ++i;
            continue;
        }
        ties_[i] = ties_.back();
        ties_.pop_back();
        ties_.insert(ties_.end(), pieces.begin(), pieces.end());
    }
}

TiedRuns Permutation::split(TiedRun run, const Keys& keys) {
    constexpr std::size_t sample_rows = 1024;
    const Selection rows = rows_of(run);
    std::array<std::uint32_t, sample_rows> sampled{};
    std::array<std::uint64_t, sample_rows> sample{};
    for (std::size_t i = 0; i < sample_rows; ++i) {
        sampled[i] = rows[i * rows.size() / sample_rows];
    }
    keys(sampled, sample.data());
    const Splitters splitters(sample);

    // For each slice, the number of its rows in each range, and then where those go.
    CountedVector<std::array<std::uint32_t, Splitters::most_ranges>> places(rows.size() / sort_slice_rows + 1, {0});
    CountedVector<std::uint8_t> ranges(rows.size());
    CountedVector<std::uint32_t> unsplit(rows.size());
    for_each_sort_slice(rows.size(), threads_, [&](std::size_t begin, std::size_t end) {
        CountedVector<std::uint64_t> own_keys(end - begin);
        keys(rows.subspan(begin, end - begin), own_keys.data());
        std::ranges::transform(own_keys, &ranges[begin], [&](std::uint64_t key) { return splitters.range_of(key); });
        for (std::size_t i = begin; i < end; ++i) {
            ++places[begin / sort_slice_rows][ranges[i]];
            unsplit[i] = rows[i];
        }
    });
    TiedRuns pieces;
    for (std::uint32_t range = 0, next = run.begin; range < Splitters::most_ranges; ++range) {
        const std::uint32_t begin = next;
        for (auto& of_slice : places) {
            next += std::exchange(of_slice[range], next);
        }
        add_run(pieces, begin, next);
    }
    for_each_sort_slice(rows.size(), threads_, [&](std::size_t begin, std::size_t end) {
        auto next = places[begin / sort_slice_rows];
        for (std::size_t i = begin; i < end; ++i) {
            rows_[next[ranges[i]]++] = unsplit[i];
        }
    });
    return pieces;
}

void Permutation::refine_runs(const std::function<void(std::span<const TiedRun> runs, TiedRuns& ties)>& refine) {
    const TiedRuns runs = std::exchange(ties_, {});
    if (threads_ == 1 || rows_.size() <= sort_slice_rows) {
        return refine(runs, ties_);
    }
    std::vector<std::size_t> borders = {0};
    for (std::size_t i = 0, rows = 0; i < runs.size(); ++i) {
        rows += runs[i].size();
        if (rows >= sort_slice_rows / 2 || i + 1 == runs.size()) {
            borders.push_back(i + 1);
            rows = 0;
        }
    }
    std::vector<TiedRuns> found(borders.size() - 1);
    const auto refine_batch = [&](std::size_t batch) {
        TiedRuns ties;
        refine(std::span(runs).subspan(borders[batch], borders[batch + 1] - borders[batch]), ties);
        found[batch] = std::move(ties);
    };
    parallel_for(found.size(), refine_batch, threads_);
    for (const TiedRuns& ties : found) {
        ties_.insert(ties_.end(), ties.begin(), ties.end());
    }
}

/// Sorts the words of a run, writes their rows back, and adds the runs of equal keys to `ties`.
template <typename Word>
void Permutation::place(TiedRun run, std::span<Word> words, unsigned row_bits, TiedRuns& ties) {
    const Word row_mask = (Word{1} << row_bits) - 1;
    words = keep_least(words, window_.end - run.begin, row_mask);
    sort_words(words);
    std::uint32_t* rows = rows_.data() + run.begin;
    std::size_t begin = 0;
    for (std::size_t i = 0; i < words.size(); ++i) {
        rows[i] = static_cast<std::uint32_t>(words[i] & row_mask);
        if ((words[i] ^ words[begin]) > row_mask) {
            add_run(ties, run.begin + std::exchange(begin, i), run.begin + i);
        }
    }
    add_run(ties, run.begin + begin, run.begin + words.size());
}

void Permutation::add_run(TiedRuns& runs, std::size_t begin, std::size_t end) const {
    if (end - begin > 1 && begin < window_.end && end > window_.first) {
        runs.push_back({static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)});
    }
}

}  // namespace howdah
