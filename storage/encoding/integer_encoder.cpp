#include "storage/encoding/integer_encoder.h"

#include <hwy/contrib/sort/vqsort.h>

#include <array>
#include <limits>
#include <optional>

#include "core/hash.h"
#include "core/set_bits.h"
#include "storage/encoding/bit_packing.h"

namespace howdah {
namespace {

// Plain packing decodes fastest, so another encoding must shrink a block to this share of what it would replace.
constexpr double runs_payoff = 0.75;
constexpr double dictionary_payoff = 0.7;
constexpr double delta_payoff = 0.6;

constexpr double run_start_bits = 1.25;    // For each row: the bitmap and its ranks.
constexpr std::size_t long_run_rows = 32;  // From this average on, a list of starts is well below their bitmap.
constexpr std::size_t max_dictionary_entries = 32'767;
constexpr std::size_t sample_size = 256;

template <typename T>
unsigned width_between(ValueBounds<T> bounds) {
    return std::bit_width(static_cast<T>(bounds.max - bounds.min));
}

template <typename T>
ValueBounds<T> find_delta_bounds(std::span<const T> values) {
    using Signed = std::make_signed_t<T>;
    Signed min = std::numeric_limits<Signed>::max();
    Signed max = std::numeric_limits<Signed>::min();
    for (std::size_t i = 1; i < values.size(); ++i) {
        const auto delta = static_cast<Signed>(values[i] - values[i - 1]);
        min = std::min(min, delta);
        max = std::max(max, delta);
    }
    return {static_cast<T>(min), static_cast<T>(max)};
}

/// A bit for each value that differs from the one before it, and for the first.
template <typename T>
CountedVector<std::uint64_t> find_run_starts(std::span<const T> values) {
    CountedVector<std::uint8_t> flags(groups_of(64, values.size()) * 64);
    std::uint8_t* __restrict flag = flags.data();
    flag[0] = 1;
    for (std::size_t i = 1; i < values.size(); ++i) {
        flag[i] = values[i] != values[i - 1];
    }
    std::fill(flags.begin() + values.size(), flags.end(), 0);

    CountedVector<std::uint64_t> starts(flags.size() / 64);
    auto* bytes = reinterpret_cast<std::uint8_t*>(starts.data());
    for (std::size_t i = 0, size = flags.size() / 8; i < size; ++i) {
        std::uint64_t eight_flags = 0;
        std::memcpy(&eight_flags, flag + 8 * i, 8);
        bytes[i] = eight_flags * 0x0102040810204080 >> 56;  // Gathers the low bit of each byte.
    }
    return starts;
}

template <typename T>
struct Distinct {
    std::vector<T> entries;  // In order of first appearance.
    CountedVector<std::uint16_t> codes;
};

/// Nothing, as soon as there prove to be more than `limit` distinct values.
template <typename T>
std::optional<Distinct<T>> find_distinct(std::span<const T> values, std::size_t limit) {
    constexpr std::uint16_t vacant = 0xFFFF;
    const unsigned slot_bits = std::min<unsigned>(std::bit_width(limit) + 2, 16);
    std::vector<std::uint16_t> slots(std::size_t{1} << slot_bits, vacant);
    Distinct<T> distinct{.codes = CountedVector<std::uint16_t>(values.size())};
    for (std::size_t i = 0; i < values.size(); ++i) {
        std::size_t slot = hash_integer(values[i]) >> (64 - slot_bits);
        while (slots[slot] != vacant && distinct.entries[slots[slot]] != values[i]) {
            slot = (slot + 1) & (slots.size() - 1);
        }
        if (slots[slot] == vacant) {
            if (distinct.entries.size() == limit) {
                return std::nullopt;
            }
            slots[slot] = distinct.entries.size();
            distinct.entries.push_back(values[i]);
        }
        distinct.codes[i] = slots[slot];
    }
    return distinct;
}

template <typename T>
bool sample_has_repeats(std::span<const T> values) {
    if (values.size() < 4 * sample_size) {
        return true;
    }
    std::array<T, sample_size> sample;
    for (std::size_t i = 0; i < sample_size; ++i) {
        sample[i] = values[i * (values.size() / sample_size)];
    }
    return find_distinct<T>(sample, sample_size * 15 / 16).has_value();
}

/// Encodes one block, whose values lie within `bounds` and reach both.
template <typename T>
class Encoder {
public:
    Encoder(std::span<const T> values, ValueBounds<T> bounds, CountedVector<char>& out)
        : values_(values), bounds_(bounds), width_(width_between(bounds)), out_(out) {}

    void encode() {
        if (width_ == 0) {
            return write_packed();
        }
        const CountedVector<std::uint64_t> starts = find_run_starts(values_);
        std::size_t runs = 0;
        for (const std::uint64_t word : starts) {
            runs += std::popcount(word);
        }
        if (runs * long_run_rows <= values_.size()) {
            return write_long_runs(starts, runs);
        }
        const double run_bits = run_start_bits + static_cast<double>(runs * width_) / values_.size();
        if (run_bits > runs_payoff * width_) {
            return encode_without_runs();
        }
        if (!try_delta(run_bits)) {
            write_runs(starts, runs);
        }
    }

private:
    void encode_without_runs() {
        if (!try_delta(width_) && !try_dictionary()) {
            write_packed();
        }
    }

    void write_packed() {
        // Values that all but fill their type are stored plain, so that they can be read in place.
        const bool plain = width_ > 8 * sizeof(T) * 15 / 16;
        const unsigned width = plain ? 8 * sizeof(T) : width_;
        const T base = plain ? 0 : bounds_.min;
        write_header({.encoding = IntegerEncoding::packed, .width = static_cast<std::uint8_t>(width), .base = base});
        write_bits(width, [values = values_.data(), base](std::size_t i) { return values[i] - base; });
    }

    bool try_delta(double rival_bits) {
        const auto pays = [&](ValueBounds<T> deltas) {
            return width_between(deltas) + 8.0 * sizeof(T) / delta_checkpoint_rows <= delta_payoff * rival_bits;
        };
        if (width_ <= 8 || values_.size() <= sample_size) {
            return false;
        }
        if (!pays(find_delta_bounds(values_.first(sample_size)))) {
            return false;
        }
        const ValueBounds<T> deltas = find_delta_bounds(values_);
        if (!pays(deltas)) {
            return false;
        }

        const auto before = [values = values_.data(), base = deltas.min](std::size_t i) -> T {
            return i == 0 ? values[0] - base : values[i - 1];
        };
        const auto width = static_cast<std::uint8_t>(width_between(deltas));
        write_header({.encoding = IntegerEncoding::delta, .width = width, .base = deltas.min});
        const std::size_t count = groups_of(delta_checkpoint_rows, values_.size());
        T* checkpoints = add_section<T>(count);
        for (std::size_t i = 0; i < count; ++i) {
            checkpoints[i] = before(i * delta_checkpoint_rows);
        }
        write_bits(width, [&](std::size_t i) { return values_[i] - before(i) - deltas.min; });
        return true;
    }

    void write_runs(std::span<const std::uint64_t> starts, std::size_t runs) {
        write_header({.encoding = IntegerEncoding::runs});
        std::ranges::copy(starts, add_section<std::uint64_t>(starts.size()));
        auto* ranks = add_section<std::uint16_t>(starts.size());
        for (std::size_t word = 0, begun = 0; word < starts.size(); ++word) {
            ranks[word] = std::exchange(begun, begun + std::popcount(starts[word]));
        }
        write_run_values(starts, runs);
    }

    void write_long_runs(std::span<const std::uint64_t> starts, std::size_t runs) {
        write_header({.encoding = IntegerEncoding::long_runs, .entries = static_cast<std::uint16_t>(runs)});
        auto* first_rows = add_section<std::uint16_t>(runs);
        for_each_set_bit(starts, [&](std::size_t row) { *first_rows++ = row; });
        write_run_values(starts, runs);
    }

    void write_run_values(std::span<const std::uint64_t> starts, std::size_t runs) {
        CountedVector<T> run_values(runs);
        T* next = run_values.data();
        for_each_set_bit(starts, [&next, values = values_.data()](std::size_t row) { *next++ = values[row]; });
        Encoder(run_values, bounds_, out_).encode_without_runs();
    }

    bool try_dictionary() {
        const auto code_bits = static_cast<unsigned>(dictionary_payoff * width_);
        if (width_ <= 4 || !sample_has_repeats(values_)) {
            return false;
        }
        const std::size_t affordable = values_.size() * code_bits / (8 * sizeof(T));
        const std::size_t limit = std::min({max_dictionary_entries, std::size_t{1} << code_bits, affordable});
        const std::optional<Distinct<T>> distinct = find_distinct(values_, limit);
        if (!distinct) {
            return false;
        }
        const std::size_t entries = distinct->entries.size();
        const double entry_bits = 8.0 * sizeof(T) * entries / values_.size();
        if (std::bit_width(entries - 1) + entry_bits > dictionary_payoff * width_) {
            return false;
        }
        write_dictionary(*distinct);
        return true;
    }

    void write_dictionary(const Distinct<T>& distinct) {
        const auto count = static_cast<std::uint16_t>(distinct.entries.size());
        std::vector<hwy::uint128_t> order(count);
        for (std::uint16_t code = 0; code < count; ++code) {
            order[code] = {.lo = code, .hi = static_cast<T>(distinct.entries[code] - bounds_.min)};
        }
        thread_local const hwy::Sorter sorter;
        sorter(order.data(), order.size(), hwy::SortAscending());

        const auto width = static_cast<std::uint8_t>(std::bit_width(count - 1U));
        write_header({.encoding = IntegerEncoding::dictionary, .width = width, .entries = count});
        T* entries = add_section<T>(count);
        std::vector<std::uint16_t> rank(count);
        for (std::uint16_t i = 0; i < count; ++i) {
            entries[i] = distinct.entries[order[i].lo];
            rank[order[i].lo] = i;
        }
        write_bits(width, [&](std::size_t i) { return rank[distinct.codes[i]]; });
    }

    void write_header(IntegerHeader header) {
        header.count = values_.size();
        *add_section<IntegerHeader>(1) = header;
    }

    template <typename ValueAt>
    void write_bits(unsigned width, ValueAt value_at) {
        if (width == 0) {
            return;
        }
        visit_packing<T>(width, [&](auto packing) {
            packing.pack(values_.size(), add_section<char>(packing.bytes(values_.size())), value_at);
        });
    }

    /// Zeroed, and valid until the next section is added.
    template <typename Element>
    Element* add_section(std::size_t count) {
        const std::size_t start = out_.size();
        out_.resize(start + section_bytes<Element>(count));
        std::memset(out_.data() + start, 0, out_.size() - start);
        return reinterpret_cast<Element*>(out_.data() + start);
    }

    std::span<const T> values_;
    ValueBounds<T> bounds_;
    unsigned width_;
    CountedVector<char>& out_;
};

}  // namespace

template <typename T>
ValueBounds<T> find_bounds(std::span<const T> values, bool is_signed) {
    const T flip = is_signed ? T{1} << (8 * sizeof(T) - 1) : 0;
    T min = std::numeric_limits<T>::max();
    T max = 0;
    for (const T value : values) {
        min = std::min<T>(min, value ^ flip);
        max = std::max<T>(max, value ^ flip);
    }
    return {static_cast<T>(min ^ flip), static_cast<T>(max ^ flip)};
}

template <typename T>
ValueBounds<T> encode_integers(std::span<const T> values, bool is_signed, CountedVector<char>& out) {
    HOWDAH_ASSERT(!values.empty() && values.size() <= max_encoded_integers);
    const ValueBounds<T> bounds = find_bounds(values, is_signed);
    Encoder<T>(values, bounds, out).encode();
    return bounds;
}

template ValueBounds<std::uint8_t> find_bounds(std::span<const std::uint8_t>, bool);
template ValueBounds<std::uint16_t> find_bounds(std::span<const std::uint16_t>, bool);
template ValueBounds<std::uint32_t> find_bounds(std::span<const std::uint32_t>, bool);
template ValueBounds<std::uint64_t> find_bounds(std::span<const std::uint64_t>, bool);
template ValueBounds<std::uint8_t> encode_integers(std::span<const std::uint8_t>, bool, CountedVector<char>&);
template ValueBounds<std::uint16_t> encode_integers(std::span<const std::uint16_t>, bool, CountedVector<char>&);
template ValueBounds<std::uint32_t> encode_integers(std::span<const std::uint32_t>, bool, CountedVector<char>&);
template ValueBounds<std::uint64_t> encode_integers(std::span<const std::uint64_t>, bool, CountedVector<char>&);

}  // namespace howdah
