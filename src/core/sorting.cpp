// `sorted_order` refines a permutation in passes. Each pass looks only at the runs of rows that are still tied: it
// makes one integer per row, of the next bits of the key above the row's number, and sorts those integers with SIMD.
// Numbers and dictionary ranks take only the bits that their actual range needs, so several keys share a pass.
#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <deque>
#include <numeric>

#include "core/ordering.h"
#include "core/physical.h"

namespace howdah {
namespace {

/// Positions [begin, end) of the permutation, whose rows are equal so far and ascend by number.
struct Run {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    std::size_t size() const { return end - begin; }
};

using Runs = CountedVector<Run>;

/// A piece of the key as an unsigned number for each row, of which the lowest `bits` are still to be sorted by.
struct Field {
    CountedVector<std::uint64_t> codes;
    unsigned bits = 0;
};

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

/// A permutation of rows, in order as far as `limit`, but for its tied runs.
class Permutation {
public:
    Permutation(CountedVector<std::uint32_t> rows, std::size_t limit) : rows_(std::move(rows)), limit_(limit) {
        add_run(ties_, 0, rows_.size());
    }

    const CountedVector<std::uint32_t>& rows() const { return rows_; }
    const Runs& ties() const { return ties_; }
    std::size_t rows_in_doubt() const {
        const auto add_size = [](std::size_t sum, Run run) { return sum + run.size(); };
        return std::min(limit_, std::accumulate(ties_.begin(), ties_.end(), std::size_t{0}, add_size));
    }

    CountedVector<std::uint32_t> finish() {
        rows_.resize(std::min(limit_, rows_.size()));
        return std::move(rows_);
    }

    /// Sorts by as many leading bits of `fields` as fit above a row number, and removes those bits.
    void refine_by_fields(std::deque<Field>& fields, unsigned row_bits) {
        const std::vector<Digit> digits = take_digits(fields, row_bits);
        CountedVector<std::uint64_t> words;
        for (const Run run : std::exchange(ties_, {})) {
            const std::uint32_t* rows = rows_.data() + run.begin;
            words.resize(run.size());
            std::copy_n(rows, run.size(), words.begin());
            for (const Digit digit : digits) {
                std::uint64_t* __restrict out = words.data();
                for (std::size_t i = 0; i < run.size(); ++i) {
                    out[i] |= (digit.codes[rows[i]] >> digit.from_bit & digit.mask) << digit.to_bit;
                }
            }
            place<std::uint64_t>(run, words, row_bits, ties_);
        }
        std::erase_if(fields, [](const Field& field) { return field.bits == 0; });
    }

    /// Sorts by `text_of(row)`, some bytes at a time.
    template <typename TextOf>
    void refine_by_text(TextOf text_of, bool descending) {
        std::vector<std::pair<Run, std::size_t>> pending;  // With the bytes that each run's rows are known to share.
        CountedVector<UInt128> words;
        Runs still_tied;
        for (const Run tie : std::exchange(ties_, {})) {
            pending.emplace_back(tie, 0);
            while (!pending.empty()) {
                const auto [run, shared] = pending.back();
                pending.pop_back();
                const std::span rows = std::span(rows_).subspan(run.begin, run.size());
                const std::size_t depth = shared_prefix(rows, text_of, shared);
                words.resize(rows.size());
                for (std::size_t i = 0; i < rows.size(); ++i) {
                    const UInt128 key = text_key(text_of(rows[i]).substr(depth));
                    words[i] = (descending ? ~key : key) << 32 | rows[i];
                }
                still_tied.clear();
                place<UInt128>(run, words, 32, still_tied);
                for (const Run next : still_tied) {
                    if (text_of(rows_[next.begin]).size() - depth <= text_key_bytes) {
                        ties_.push_back(next);
                    } else {
                        pending.emplace_back(next, depth + text_key_bytes);
                    }
                }
            }
        }
    }

    /// Sorts by `compare(row, row)`, which is negative, zero or positive.
    template <typename Compare>
    void refine_by_comparison(Compare compare) {
        for (const Run run : std::exchange(ties_, {})) {
            std::stable_sort(rows_.begin() + run.begin, rows_.begin() + run.end,
                             [&](std::uint32_t left, std::uint32_t right) { return compare(left, right) < 0; });
            std::size_t begin = run.begin;
            for (std::size_t i = begin + 1; i <= run.end; ++i) {
                if (i == run.end || compare(rows_[i - 1], rows_[i]) != 0) {
                    add_run(ties_, std::exchange(begin, i), i);
                }
            }
        }
    }

private:
    static constexpr std::size_t text_key_bytes = 11;

    /// Some bits of a field, and their place in a word.
    struct Digit {
        const std::uint64_t* codes;
        std::uint64_t mask;
        unsigned from_bit;
        unsigned to_bit;
    };

    static std::vector<Digit> take_digits(std::deque<Field>& fields, unsigned row_bits) {
        std::vector<Digit> digits;
        unsigned free_above = 64;
        for (Field& field : fields) {
            if (const unsigned bits = std::min(field.bits, free_above - row_bits)) {
                field.bits -= bits;
                free_above -= bits;
                digits.push_back({field.codes.data(), (std::uint64_t{1} << bits) - 1, field.bits, free_above});
            }
        }
        return digits;
    }

    /// The first bytes, filled up with zeros, and then the length as far as it tells texts apart.
    static UInt128 text_key(std::string_view text) {
        if (text.empty()) {
            return 0;
        }
        std::array<std::uint64_t, 2> halves;
        std::memcpy(halves.data(), text.data(), sizeof(halves));
        const UInt128 bytes = UInt128{__builtin_bswap64(halves[0])} << 64 | __builtin_bswap64(halves[1]);
        const UInt128 kept = bytes & ~(~UInt128{0} >> 8 * std::min(text.size(), text_key_bytes));
        return kept >> 32 | std::min(text.size(), text_key_bytes + 1);
    }

    template <typename TextOf>
    static std::size_t shared_prefix(Selection rows, TextOf text_of, std::size_t known) {
        std::string_view prefix = text_of(rows[0]).substr(known);
        for (std::size_t i = 1; i < rows.size() && !prefix.empty(); ++i) {
            if (const std::string_view text = text_of(rows[i]).substr(known); !text.starts_with(prefix)) {
                prefix = {prefix.begin(), std::ranges::mismatch(prefix, text).in1};
            }
        }
        return known + prefix.size();
    }

    /// Sorts the words of a run, writes their rows back, and adds the runs of equal keys to `ties`.
    template <typename Word>
    void place(Run run, std::span<Word> words, unsigned row_bits, Runs& ties) {
        const Word row_mask = (Word{1} << row_bits) - 1;
        words = keep_least(words, limit_ - run.begin, row_mask);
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

    void add_run(Runs& runs, std::size_t begin, std::size_t end) const {
        if (end - begin > 1 && begin < limit_) {
            runs.push_back({static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)});
        }
    }

    CountedVector<std::uint32_t> rows_;
    std::size_t limit_;
    Runs ties_;
};

/// An unsigned number that orders as the value does.
template <typename T>
std::uint64_t ordinal_of(T value) {
    if constexpr (std::is_floating_point_v<T>) {
        using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
        constexpr Bits sign = Bits{1} << (8 * sizeof(T) - 1);
        const auto bits = std::bit_cast<Bits>(value + T{0});  // Adding zero turns -0 into 0.
        return std::isnan(value) ? sign : ((bits & sign) != 0 ? ~bits : bits | sign);
    } else {
        return static_cast<std::uint64_t>(value) ^ (std::is_signed_v<T> ? std::uint64_t{1} << 63 : 0);
    }
}

/// For each code in use, how many of the entries in use are less than its own.
CountedVector<std::uint32_t> dictionary_ranks(const Vector& column) {
    const Vector& entries = column.dictionary()->values;
    CountedVector<std::uint8_t> is_used(entries.size(), 0);
    for (const std::uint32_t code : std::span(column.codes(), column.size())) {
        is_used[code] = 1;
    }
    CountedVector<std::uint32_t> used(entries.size());
    used.resize(select_flagged(is_used.data(), is_used.size(), used.data()));

    Permutation order(std::move(used), entries.size());
    order.refine_by_text([texts = entries.values<std::string_view>()](std::uint32_t code) { return texts[code]; },
                         false);
    CountedVector<std::uint32_t> ranks(entries.size());
    for (std::size_t rank = 0; rank < order.rows().size(); ++rank) {
        ranks[order.rows()[rank]] = rank;
    }
    for (const Run run : order.ties()) {
        for (std::size_t i = run.begin; i < run.end; ++i) {
            ranks[order.rows()[i]] = run.begin;
        }
    }
    return ranks;
}

/// Turns each key into refinements of a permutation.
class KeySorter {
public:
    KeySorter(const Chunk& chunk, std::size_t limit)
        : chunk_(chunk), row_bits_(std::bit_width(chunk.rows)), order_(all_rows(chunk.rows), limit) {}

    void sort_by(const SortKey& key) {
        const Vector& column = chunk_.columns[key.column];
        refine_while_bits_reach(64 - row_bits_);
        if (order_.ties().empty() || column.is_constant()) {
            return;
        }
        if (column.type().is_nested()) {
            refine_while_bits_reach(1);
            order_.refine_by_comparison([&](std::uint32_t left, std::uint32_t right) {
                return compare_rows(chunk_, left, chunk_, right, {&key, 1});
            });
            return;
        }
        if (const std::uint8_t* nulls = column.nulls()) {
            add_field(key.nulls_first, nullptr, [=](std::size_t row) { return nulls[row] != 0; });
        }
        if (column.type().physical() == Physical::string) {
            sort_by_strings(column, key);
        } else {
            visit_number(column.type().physical(), [&]<typename T>() { add_number_fields<T>(column, key); });
        }
    }

    CountedVector<std::uint32_t> finish() {
        refine_while_bits_reach(1);
        return order_.finish();
    }

private:
    static CountedVector<std::uint32_t> all_rows(std::size_t count) {
        CountedVector<std::uint32_t> rows(count);
        std::iota(rows.begin(), rows.end(), 0);
        return rows;
    }

    void refine_while_bits_reach(unsigned bits) {
        const auto add_bits = [](unsigned sum, const Field& field) { return sum + field.bits; };
        while (!order_.ties().empty() && std::accumulate(fields_.begin(), fields_.end(), 0U, add_bits) >= bits) {
            order_.refine_by_fields(fields_, row_bits_);
        }
    }

    template <typename T>
    void add_number_fields(const Vector& column, const SortKey& key) {
        const T* values = column.values<T>();
        const std::uint8_t* nulls = column.nulls();
        if constexpr (std::is_floating_point_v<T>) {
            add_field(key.nulls_first, nulls, [=](std::size_t row) { return std::isnan(values[row]); });
        }
        if constexpr (sizeof(T) == 16) {
            add_field(key.descending, nulls, [=](std::size_t row) { return ordinal_of(values[row] >> 64); });
            add_field(key.descending, nulls, [=](std::size_t row) { return static_cast<std::uint64_t>(values[row]); });
        } else {
            add_field(key.descending, nulls, [=](std::size_t row) { return ordinal_of(values[row]); });
        }
    }

    void sort_by_strings(const Vector& column, const SortKey& key) {
        if (column.is_dictionary() && column.dictionary()->values.size() <= 4 * order_.rows_in_doubt()) {
            const CountedVector<std::uint32_t> ranks = dictionary_ranks(column);
            add_field(key.descending, column.nulls(), [&](std::size_t row) { return ranks[column.codes()[row]]; });
            return;
        }
        refine_while_bits_reach(1);
        order_.refine_by_text(
            [&](std::uint32_t row) { return column.is_null(row) ? std::string_view() : column.string_at(row); },
            key.descending);
    }

    /// Queues `ordinal(row)` less its minimum, unless all rows agree. What lies under a NULL does not count.
    template <typename Ordinal>
    void add_field(bool descending, const std::uint8_t* nulls, Ordinal ordinal) {
        const std::size_t rows = chunk_.rows;
        const std::uint64_t flip = descending ? ~std::uint64_t{0} : 0;
        Field field{CountedVector<std::uint64_t>(rows)};
        std::uint64_t* __restrict codes = field.codes.data();
        for (std::size_t row = 0; row < rows; ++row) {
            codes[row] = static_cast<std::uint64_t>(ordinal(row)) ^ flip;
        }
        queue(std::move(field), nulls);
    }

    void queue(Field field, const std::uint8_t* nulls) {
        const std::span<std::uint64_t> codes = field.codes;
        if (nulls != nullptr) {
            const std::uint64_t filler = codes[(std::find(nulls, nulls + codes.size(), 0) - nulls) % codes.size()];
            for (std::size_t row = 0; row < codes.size(); ++row) {
                codes[row] = nulls[row] != 0 ? filler : codes[row];
            }
        }
        std::uint64_t least = codes[0];
        std::uint64_t greatest = codes[0];
        for (const std::uint64_t code : codes) {
            least = std::min(least, code);
            greatest = std::max(greatest, code);
        }
        field.bits = std::bit_width(greatest - least);
        if (field.bits > 0) {
            std::ranges::for_each(codes, [=](std::uint64_t& code) { code -= least; });
            fields_.push_back(std::move(field));
        }
    }

    const Chunk& chunk_;
    unsigned row_bits_;
    Permutation order_;
    std::deque<Field> fields_;  // Not yet sorted by; the most significant first.
};

}  // namespace

CountedVector<std::uint32_t> sorted_order(const Chunk& chunk, std::span<const SortKey> keys, std::size_t limit) {
    if (chunk.rows > std::numeric_limits<std::uint32_t>::max()) {
        throw Error(SqlState::program_limit_exceeded, "cannot sort more than 2^32 rows at once");
    }
    KeySorter sorter(chunk, limit);
    for (const SortKey& key : keys) {
        sorter.sort_by(key);
    }
    return sorter.finish();
}

}  // namespace howdah
