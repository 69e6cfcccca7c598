// The last eight bytes of each field are gathered into an array of words, which SIMD turns into numbers. Longer fields
// take a further pass for each word. No branch depends on a field, since signs and lengths cannot be predicted.
#include "formats/plain_integers.h"

#include <hwy/highway.h>

#include <algorithm>
#include <cstring>

#include "core/physical.h"

HWY_BEFORE_NAMESPACE();
namespace howdah {
namespace {
namespace simd = hwy::HWY_NAMESPACE;

constexpr std::size_t batch_rows = 256;
constexpr std::size_t word_digits = 8;
constexpr std::uint64_t word_values = 100'000'000;

constexpr simd::CappedTag<std::uint64_t, 4> words_tag;
constexpr simd::Repartition<std::uint8_t, decltype(words_tag)> bytes_tag;
constexpr simd::Repartition<std::int8_t, decltype(words_tag)> places_tag;
constexpr std::size_t lanes = simd::MaxLanes(words_tag);
using Words = simd::Vec<decltype(words_tag)>;

/// The number in each word, whose bytes are its decimal digits.
Words join_digits(Words digits) {
    const simd::Repartition<std::uint16_t, decltype(words_tag)> twos;
    const simd::Repartition<std::uint32_t, decltype(words_tag)> fours;
    const auto pairs = simd::ShiftRight<8>(simd::BitCast(twos, digits) * simd::Set(twos, 10 << 8 | 1));
    const auto quads = simd::ShiftRight<16>(simd::BitCast(fours, pairs) * simd::Set(fours, 100 << 16 | 1));
    return simd::MulEven(quads, simd::Set(fours, 10'000)) + simd::ShiftRight<32>(simd::BitCast(words_tag, quads));
}

/// Reads some rows of a column. Each step notes any fault, which `is_faulty` tells.
class IntegerBatch {
public:
    IntegerBatch(const RawFields& fields, std::size_t first)
        : text_(fields.text), rows_(std::min(batch_rows, fields.count - first)) {
        const std::uint32_t* starts = fields.starts + first * fields.stride;
#pragma clang loop vectorize(disable) unroll_count(4)
        for (std::size_t row = 0, stride = fields.stride; row < rows_; ++row, starts += stride) {
            std::memcpy(&bounds_[row], starts, sizeof(bounds_[row]));
            std::memcpy(&words_[row], fields.text + starts[1] - 1 - word_digits, word_digits);
        }
        // Whole registers are read, so the last is filled up with copies of a field.
        std::fill_n(bounds_ + rows_, lanes, bounds_[0]);
        std::fill_n(words_ + rows_, lanes, words_[0]);
    }

    template <typename T>
    bool read(IntegerRange range, T* __restrict out) {
        const std::size_t longest = measure();
        if (longest > leading_bytes || !convert_words(0)) {
            return false;
        }
        if (longest <= word_digits) {
            return store(words_, range, out);
        }
        std::uint64_t magnitudes[batch_rows];
        std::copy_n(words_, rows_, magnitudes);
        for (std::size_t word = 1; word * word_digits < longest; ++word) {
            gather_words(word);
            if (!convert_words(word) || !add_words(word == 1 ? word_values : word_values * word_values, magnitudes)) {
                return false;
            }
        }
        return store(magnitudes, range, out);
    }

private:
    /// The greatest length. An empty field counts as huge.
    std::size_t measure() {
        const simd::Repartition<std::uint32_t, decltype(words_tag)> halves_tag;
        const Words one = simd::Set(words_tag, 1);
        auto longest = simd::Zero(halves_tag);
        for (std::size_t row = 0; row < rows_; row += lanes) {
            const Words bounds = simd::LoadU(words_tag, bounds_ + row);
            const Words length =
                simd::ShiftRight<32>(bounds) - simd::And(bounds, simd::Set(words_tag, 0xFFFF'FFFF)) - one;
            simd::StoreU(length, words_tag, lengths_ + row);
            simd::StoreU(simd::Zero(words_tag), words_tag, signs_ + row);
            longest = simd::Max(longest, simd::BitCast(halves_tag, length - one));
        }
        return std::size_t{simd::GetLane(simd::MaxOfLanes(halves_tag, longest))} + 1;
    }

    /// Words are counted from the field's end.
    void gather_words(std::size_t word) {
        const char* text = text_ - 1 - (word + 1) * word_digits;
#pragma clang loop vectorize(disable) unroll_count(4)
        for (std::size_t row = 0; row < rows_ + lanes; ++row) {
            std::memcpy(&words_[row], text + (bounds_[row] >> 32), word_digits);
        }
    }

    /// Turns each word into the number that the field's bytes in it spell, and notes a leading minus.
    bool convert_words(std::size_t word) {
        // Each byte's place in its field, counted from 1 at the field's end.
        const auto places =
            simd::BitCast(places_tag, simd::Set(words_tag, 0x0102030405060708 + word * 0x0808080808080808));
        const auto low_bytes = simd::And(simd::Iota(places_tag, 0), simd::Set(places_tag, 8));
        const auto may_be_sign = places > simd::Set(places_tag, 1);
        auto greatest = simd::Zero(bytes_tag);
        for (std::size_t row = 0; row < rows_; row += lanes) {
            const auto text = simd::BitCast(places_tag, simd::LoadU(words_tag, words_ + row));
            const auto length =
                simd::TableLookupBytes(simd::BitCast(places_tag, simd::LoadU(words_tag, lengths_ + row)), low_bytes);
            const auto is_minus =
                simd::And(simd::And(length == places, may_be_sign), text == simd::Set(places_tag, '-'));
            const auto digits =
                simd::IfThenZeroElse(simd::Or(places > length, is_minus), text - simd::Set(places_tag, '0'));
            greatest = simd::Max(greatest, simd::BitCast(bytes_tag, digits));
            simd::StoreU(join_digits(simd::BitCast(words_tag, digits)), words_tag, words_ + row);
            const Words minus = simd::BitCast(words_tag, simd::VecFromMask(places_tag, is_minus));
            simd::StoreU(simd::Or(minus, simd::LoadU(words_tag, signs_ + row)), words_tag, signs_ + row);
        }
        return simd::AllFalse(bytes_tag, greatest > simd::Set(bytes_tag, 9));
    }

    bool add_words(std::uint64_t weight, std::uint64_t* __restrict magnitudes) const {
        bool overflows = false;
        for (std::size_t row = 0; row < rows_; ++row) {
            std::uint64_t part = 0;
            overflows |= __builtin_mul_overflow(words_[row], weight, &part);
            overflows |= __builtin_add_overflow(magnitudes[row], part, &magnitudes[row]);
        }
        return !overflows;
    }

    template <typename T>
    bool store(const std::uint64_t* magnitudes, IntegerRange range, T* __restrict out) const {
        const auto most_positive = static_cast<std::uint64_t>(range.max);
        const auto most_negative = static_cast<std::uint64_t>(-range.min);
        std::uint64_t faults = 0;
        for (std::size_t row = 0; row < rows_; ++row) {
            const bool is_negative = signs_[row] != 0;
            faults |= magnitudes[row] > (is_negative ? most_negative : most_positive) ? ~std::uint64_t{0} : 0;
            out[row] = static_cast<T>(is_negative ? -magnitudes[row] : magnitudes[row]);
        }
        return faults == 0;
    }

    const char* text_;
    std::size_t rows_;
    alignas(32) std::uint64_t bounds_[batch_rows + lanes];  // A field's start, and the next one's in the high half.
    std::uint64_t words_[batch_rows + lanes];
    std::uint64_t lengths_[batch_rows + lanes];
    std::uint64_t signs_[batch_rows + lanes];  // Not zero for a minus.
};

/// Flags and small codes are so common that they are worth a way of their own.
template <typename T>
bool read_single_digits(const RawFields& fields, std::size_t first, T* __restrict out) {
    const std::uint32_t* starts = fields.starts + first * fields.stride;
    const char* text = fields.text;
    for (std::size_t row = 0, rows = std::min(batch_rows, fields.count - first), stride = fields.stride; row < rows;
         ++row, starts += stride) {
        const std::uint8_t digit = text[starts[0]] - '0';
        if (starts[1] - starts[0] != 2 || digit > 9) {
            return false;
        }
        out[row] = digit;
    }
    return true;
}

template <typename T>
bool read_values(const RawFields& fields, IntegerRange range, T* values) {
    for (std::size_t first = 0; first < fields.count; first += batch_rows) {
        if (!read_single_digits(fields, first, values + first) &&
            !IntegerBatch(fields, first).read(range, values + first)) {
            return false;
        }
    }
    return true;
}

}  // namespace

std::optional<Vector> read_plain_integers(const RawFields& fields, const Type& type) {
    if (!type.is_integer() || type.id() == TypeId::boolean) {
        return std::nullopt;
    }
    Vector values = Vector::allocate(type, fields.count);
    const bool is_read = visit_width(width_of(type.physical()), [&]<typename T>() {
        return read_values(fields, *range_of(type.physical()), values.mutable_values<T>());
    });
    return is_read ? std::optional(std::move(values)) : std::nullopt;
}

}  // namespace howdah
HWY_AFTER_NAMESPACE();
