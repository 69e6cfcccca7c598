// `sorted_order` turns each key into refinements of a Permutation. Numbers and dictionary ranks take only the bits that
// their actual range needs, so several keys share a pass.
#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>
#include <numeric>

#include "core/permutation.h"
#include "core/physical.h"

namespace howdah {
namespace {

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
CountedVector<std::uint32_t> dictionary_ranks(const Vector& column, std::size_t threads) {
    const Vector& entries = column.dictionary()->values;
    CountedVector<std::uint8_t> is_used(entries.size(), 0);
    for (const std::uint32_t code : std::span(column.codes(), column.size())) {
        is_used[code] = 1;
    }
    CountedVector<std::uint32_t> used(entries.size());
    used.resize(select_flagged(is_used.data(), is_used.size(), used.data()));

    Permutation order(std::move(used), {}, threads);
    order.refine_by_text(entries, false);
    CountedVector<std::uint32_t> ranks(entries.size());
    for (std::size_t rank = 0; rank < order.rows().size(); ++rank) {
        ranks[order.rows()[rank]] = rank;
    }
    for (const TiedRun run : order.ties()) {
        for (std::size_t i = run.begin; i < run.end; ++i) {
            ranks[order.rows()[i]] = run.begin;
        }
    }
    return ranks;
}

class KeySorter {
public:
    KeySorter(const Chunk& chunk, SortWindow window, std::size_t threads)
        : chunk_(chunk),
          threads_(threads),
          row_bits_(std::bit_width(chunk.rows)),
          order_(all_rows(chunk.rows), window, threads) {}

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
        const auto add_bits = [](unsigned sum, const KeyField& field) { return sum + field.bits; };
        while (!order_.ties().empty() && std::accumulate(fields_.begin(), fields_.end(), 0U, add_bits) >= bits) {
            order_.refine_by_fields(fields_, row_bits_);
        }
    }

    template <typename T>
    void add_number_fields(const Vector& column, const SortKey& key) {
        const T* values = column.values<T>();
        const std::uint8_t* nulls = column.nulls();
        if constexpr (std::is_floating_point_v<T>) {
            if (std::count_if(values, values + column.size(), [](T value) { return std::isnan(value); }) > 0) {
                add_field(key.nulls_first, nulls, [=](std::size_t row) { return std::isnan(values[row]); });
            }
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
            const CountedVector<std::uint32_t> ranks = dictionary_ranks(column, threads_);
            add_field(key.descending, column.nulls(), [&](std::size_t row) { return ranks[column.codes()[row]]; });
            return;
        }
        refine_while_bits_reach(1);
        order_.refine_by_text(column, key.descending);
    }

    /// Queues `ordinal(row)`, unless all rows agree. What lies under a NULL does not count.
    template <typename Ordinal>
    void add_field(bool descending, const std::uint8_t* nulls, Ordinal ordinal) {
        const std::uint64_t flip = descending ? ~std::uint64_t{0} : 0;
        queue(nulls, [=](std::size_t begin, std::size_t end, std::uint64_t* __restrict codes) {
            for (std::size_t row = begin; row < end; ++row) {
                codes[row] = static_cast<std::uint64_t>(ordinal(row)) ^ flip;
            }
        });
    }

    void queue(const std::uint8_t* nulls,
               const std::function<void(std::size_t begin, std::size_t end, std::uint64_t* codes)>& encode) {
        const std::size_t rows = chunk_.rows;
        KeyField field{CountedVector<std::uint64_t>(rows)};
        std::uint64_t* codes = field.codes.data();
        const std::size_t first_value = nulls != nullptr ? (std::find(nulls, nulls + rows, 0) - nulls) % rows : 0;
        encode(first_value, first_value + 1, codes);
        const std::uint64_t filler = codes[first_value];
        std::uint64_t greatest = field.least = filler;
        std::mutex mutex;
        for_each_sort_slice(rows, threads_, [&, filler](std::size_t begin, std::size_t end) {
            encode(begin, end, codes);
            for (std::size_t row = begin; nulls != nullptr && row < end; ++row) {
                codes[row] = nulls[row] != 0 ? filler : codes[row];
            }
            std::uint64_t low = filler;
            std::uint64_t high = filler;
            for (const std::uint64_t code : std::span(codes + begin, codes + end)) {
                low = std::min(low, code);
                high = std::max(high, code);
            }
            const std::lock_guard lock(mutex);
            field.least = std::min(field.least, low);
            greatest = std::max(greatest, high);
        });
        field.bits = std::bit_width(greatest - field.least);
        if (field.bits > 0) {
            fields_.push_back(std::move(field));
        }
    }

    const Chunk& chunk_;
    std::size_t threads_;
    unsigned row_bits_;
    Permutation order_;
    std::deque<KeyField> fields_;  // Not yet sorted by; the most significant first.
};

}  // namespace

CountedVector<std::uint32_t> sorted_order(const Chunk& chunk, std::span<const SortKey> keys, std::size_t limit) {
    return sorted_order(chunk, keys, {.end = limit}, 1);
}

CountedVector<std::uint32_t> sorted_order(const Chunk& chunk, std::span<const SortKey> keys, SortWindow window,
                                          std::size_t threads) {
    if (chunk.rows > std::numeric_limits<std::uint32_t>::max()) {
        throw Error(SqlState::program_limit_exceeded, "cannot sort more than 2^32 rows at once");
    }
    KeySorter sorter(chunk, window, threads);
    for (const SortKey& key : keys) {
        sorter.sort_by(key);
    }
    return sorter.finish();
}

}  // namespace howdah
