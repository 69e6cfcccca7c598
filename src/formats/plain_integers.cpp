// No branch here depends on a field, since the signs and lengths of numbers cannot be predicted.
#include "formats/plain_integers.h"

#include <algorithm>

#include "core/digits.h"
#include "core/physical.h"

namespace howdah {
namespace {

constexpr std::size_t word_digits = 8;

/// The greatest length less one, so that an empty field counts as too long.
std::uint32_t find_longest(RawFields fields) {
    std::uint32_t longest = 0;
#pragma clang loop vectorize(disable) unroll_count(4)
    for (std::size_t row = 0; row < fields.count; ++row, fields.starts += fields.stride) {
        longest = std::max(longest, fields.starts[1] - fields.starts[0] - 2);
    }
    return longest;
}

template <typename T>
bool read_single_digits(RawFields fields, T* __restrict values) {
    std::uint8_t greatest = 0;
#pragma clang loop vectorize(disable) unroll_count(4)
    for (std::size_t row = 0; row < fields.count; ++row, fields.starts += fields.stride) {
        const std::uint8_t digit = fields.text[*fields.starts] - '0';
        greatest = std::max(greatest, digit);
        values[row] = digit;
    }
    return greatest <= 9;
}

/// Requires: no field is empty or longer than `words` words.
template <std::size_t words, typename T>
bool read_words(RawFields fields, IntegerRange range, T* __restrict values) {
    const std::uint64_t limits[2] = {static_cast<std::uint64_t>(range.max), static_cast<std::uint64_t>(-range.min)};
    std::uint64_t faults = 0;
#pragma clang loop vectorize(disable)
    for (std::size_t row = 0; row < fields.count; ++row, fields.starts += fields.stride) {
        const char* digits = fields.text + fields.starts[0];
        const std::uint64_t minus = *digits == '-' ? 1 : 0;
        digits += minus;
        const std::size_t length = fields.starts[1] - fields.starts[0] - 1 - minus;
        std::uint64_t magnitude = 0;
        for (std::size_t word = words, done = 0; word-- > 0;) {
            const std::size_t end = std::max(length, word * word_digits) - word * word_digits;
            faults |= __builtin_mul_overflow(magnitude, 100'000'000U, &magnitude) ? 1 : 0;
            faults |= __builtin_add_overflow(magnitude, read_digits(digits + done, end - done, faults), &magnitude);
            done = end;
        }
        faults |= (length == 0 ? 1 : 0) | (magnitude > limits[minus] ? 1 : 0);
        values[row] = static_cast<T>((magnitude ^ -minus) + minus);
    }
    return faults == 0;
}

template <typename T>
bool read_values(const RawFields& fields, IntegerRange range, T* values) {
    const std::uint32_t longest = find_longest(fields);
    switch (longest / word_digits) {
        case 0: return longest == 0 ? read_single_digits(fields, values) : read_words<1>(fields, range, values);
        case 1: return read_words<2>(fields, range, values);
        case 2: return read_words<3>(fields, range, values);
        default: return false;
    }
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
