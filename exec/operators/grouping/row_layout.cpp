#include "exec/operators/grouping/row_layout.h"

#include <algorithm>
#include <bit>

#include "core/physical.h"

namespace howdah {
namespace {

constexpr unsigned word_bits = 64;

std::uint64_t low_bits(unsigned count) {
    return count == word_bits ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

/// Packs `values[0]`, `values[step]`, ... A constant has step 0, and a half of 128 bits has step 2.
template <typename T, typename Field>
void pack_field(const T* values, std::size_t step, const std::uint8_t* nulls, std::size_t rows, Field field,
                std::uint64_t* __restrict words) {
    const auto bits_of = [&](T value) { return std::uint64_t{static_cast<T>(value - field.base)} << field.shift; };
    if (nulls != nullptr) {
        for (std::size_t row = 0; row < rows; ++row) {
            words[row] |= nulls[row] != 0 ? 0 : bits_of(values[row * step]);
        }
    } else if (step == 1) {
        for (std::size_t row = 0; row < rows; ++row) {
            words[row] |= bits_of(values[row]);
        }
    } else {
        for (std::size_t row = 0; row < rows; ++row) {
            words[row] |= bits_of(values[row * step]);
        }
    }
}

template <typename T, typename Field>
void unpack_field(PackedRows rows, Field field, T* __restrict values, std::size_t step) {
    const std::uint64_t* words = rows.words + field.word * rows.word_stride;
    visit_word_count(rows.row_stride, [&](auto stride) {
        for (std::size_t row = 0; row < rows.count; ++row) {
            values[row * step] = static_cast<T>(((words[row * stride] >> field.shift) & field.mask) + field.base);
        }
    });
}

/// Visits the unsigned integer that each part of a value is.
template <typename Visitor>
void visit_part(const Type& type, Visitor visit) {
    visit_width(width_of(type.physical()), [&]<typename T>() {
        visit.template operator()<std::conditional_t<sizeof(T) == 16, std::uint64_t, T>>();
    });
}

}  // namespace

RowLayout::RowLayout(std::span<const GroupingInput> keys, std::span<const GroupingInput> others) : used_bits_(1, 0) {
    for (const GroupingInput& key : keys) {
        add_column(key, 0);
    }
    key_shape_ = {.words = words(), .last_mask = low_bits(used_bits_.back())};
    for (const GroupingInput& other : others) {
        add_column(other, key_shape_.words - 1);
    }
}

void RowLayout::add_column(const GroupingInput& input, std::size_t first_word) {
    Column column{.type = input.type};
    const unsigned type_bits = 8 * width_of(input.type.physical());
    const std::optional<IntegerRange> possible = range_of(input.type.physical());
    if (possible && input.range && !input.range->empty() && possible->contains(input.range->min) &&
        possible->contains(input.range->max)) {
        const auto span = static_cast<std::uint64_t>(input.range->max - input.range->min);
        column.parts.push_back(place(std::bit_width(span), first_word));
        column.parts[0].base = static_cast<std::uint64_t>(input.range->min);
    } else {
        for (unsigned bits = 0; bits < type_bits; bits += word_bits) {
            column.parts.push_back(place(std::min(type_bits, word_bits), first_word));
        }
    }
    if (input.type.is_nullable()) {
        column.null_flag = place(1, first_word);
    }
    columns_.push_back(std::move(column));
}

RowLayout::Field RowLayout::place(unsigned bits, std::size_t first_word) {
    std::size_t word = first_word;
    while (word < words() && used_bits_[word] + bits > word_bits) {
        ++word;
    }
    used_bits_.resize(std::max(words(), word + 1));
    const Field field{.word = word, .shift = used_bits_[word] % word_bits, .mask = low_bits(bits)};
    used_bits_[word] += bits;
    return field;
}

void RowLayout::pack(std::size_t column_index, const Vector& values, std::uint64_t* words) const {
    const Column& column = columns_[column_index];
    const std::size_t rows = values.size();
    const std::size_t step = values.is_constant() ? 0 : 1;
    if (values.nulls() != nullptr) {
        HOWDAH_ASSERT(column.null_flag);
        pack_field(values.nulls(), step, nullptr, rows, *column.null_flag, words + column.null_flag->word * rows);
    }
    if (values.is_constant() && values.is_null(0)) {
        return;
    }
    const std::uint8_t* nulls = values.is_constant() ? nullptr : values.nulls();
    visit_part(column.type, [&]<typename T>() {
        for (std::size_t part = 0; part < column.parts.size(); ++part) {
            const Field& field = column.parts[part];
            pack_field(values.values<T>() + part, step * column.parts.size(), nulls, rows, field,
                       words + field.word * rows);
        }
    });
}

Vector RowLayout::unpack(std::size_t column_index, const PackedRows& rows) const {
    const Column& column = columns_[column_index];
    Vector values = Vector::allocate(column.type, rows.count);
    visit_part(column.type, [&]<typename T>() {
        for (std::size_t part = 0; part < column.parts.size(); ++part) {
            unpack_field(rows, column.parts[part], values.mutable_values<T>() + part, column.parts.size());
        }
    });
    if (!column.null_flag) {
        return values;
    }
    Buffer nulls(rows.count);
    unpack_field(rows, *column.null_flag, nulls.as<std::uint8_t>(), 1);
    return values.with_nulls(std::move(nulls));
}

}  // namespace howdah
