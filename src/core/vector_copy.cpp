// The operations of Vector that move rows.
#include <algorithm>
#include <cstring>
#include <functional>
#include <limits>
#include <numeric>

#include "core/physical.h"
#include "core/vector.h"

namespace howdah {
namespace {

/// Bytes per row in `buffer()`.
std::size_t stored_width(const Vector& vector) {
    switch (const Physical physical = vector.type().physical()) {
        case Physical::array: return sizeof(Slice);
        case Physical::tuple: return 0;
        default: return vector.is_dictionary() ? sizeof(std::uint32_t) : width_of(physical);
    }
}

// Values move by memcpy, since their real type and alignment are not those of the integer that has their width.
void gather_into(std::byte* __restrict out, const std::byte* source, std::size_t width, Selection rows) {
    visit_width(width, [=]<typename T>() {
#pragma clang loop unroll_count(4) vectorize(disable)
        for (std::size_t i = 0; i < rows.size(); ++i) {
            std::memcpy(out + i * sizeof(T), source + rows[i] * sizeof(T), sizeof(T));
        }
    });
}

void fill_into(std::byte* __restrict out, const std::byte* source, std::size_t width, std::size_t count) {
    visit_width(width, [=]<typename T>() {
        T value;
        std::memcpy(&value, source, sizeof(T));
        for (std::size_t i = 0; i < count; ++i) {
            std::memcpy(out + i * sizeof(T), &value, sizeof(T));
        }
    });
}

Buffer gather(const Buffer& source, std::size_t width, Selection rows) {
    Buffer result(rows.size() * width);
    gather_into(result.as<std::byte>(), source.as<const std::byte>(), width, rows);
    return result;
}

Buffer copy_of(const Buffer& source, std::size_t bytes) {
    Buffer result(bytes);
    std::copy_n(source.as<const std::byte>(), bytes, result.as<std::byte>());
    return result;
}

/// Writes the flat values of a vector of any layout, each `width` bytes wide.
void write_flat(std::byte* out, const Vector& source, std::size_t width) {
    switch (source.layout()) {
        case Layout::flat: std::copy_n(source.values<std::byte>(), source.size() * width, out); break;
        case Layout::constant: fill_into(out, source.values<std::byte>(), width, source.size()); break;
        case Layout::dictionary:
            gather_into(out, source.dictionary()->values.values<std::byte>(), width, {source.codes(), source.size()});
            break;
    }
}

Buffer concatenate_nulls(std::span<const Vector> pieces, std::size_t rows) {
    if (std::ranges::none_of(pieces, &Vector::nulls)) {
        return {};
    }
    Buffer nulls(rows);
    std::uint8_t* out = nulls.as<std::uint8_t>();
    for (const Vector& piece : pieces) {
        out = piece.nulls() != nullptr && !piece.is_constant()
                  ? std::copy_n(piece.nulls(), piece.size(), out)
                  : std::fill_n(out, piece.size(), piece.size() > 0 && piece.is_null(0));
    }
    return nulls;
}

void check_element_count(std::size_t count) {
    if (count > std::numeric_limits<std::uint32_t>::max()) {
        throw Error(SqlState::program_limit_exceeded, "the arrays of one batch of rows have more than 2^32 elements");
    }
}

std::size_t count_elements(std::span<const Slice> slices) {
    return std::transform_reduce(slices.begin(), slices.end(), std::size_t{0}, std::plus(),
                                 [](Slice slice) { return slice.size; });
}

/// The elements that `slices` name, one array after another. Points the slices at the result.
Vector pack_elements(const Vector& elements, std::span<Slice> slices) {
    const std::size_t count = count_elements(slices);
    check_element_count(count);
    CountedVector<std::uint32_t> positions(count);
    std::uint32_t next = 0;
    for (Slice& slice : slices) {
        std::iota(positions.begin() + next, positions.begin() + next + slice.size, slice.begin);
        slice.begin = std::exchange(next, next + slice.size);
    }
    return elements.take(positions);
}

Vector concatenate_arrays(const Type& type, std::span<const Vector> pieces, std::size_t rows) {
    Buffer all_slices(rows * sizeof(Slice));
    Slice* out = all_slices.as<Slice>();
    std::vector<Vector> elements;
    std::size_t offset = 0;
    for (const Vector& piece : pieces) {
        if (piece.size() == 0) {
            continue;
        }
        write_flat(reinterpret_cast<std::byte*>(out), piece, sizeof(Slice));
        const std::span slices(std::exchange(out, out + piece.size()), piece.size());
        const bool uses_all = count_elements(slices) >= piece.elements().size();
        elements.push_back(uses_all ? piece.elements() : pack_elements(piece.elements(), slices));
        for (Slice& slice : slices) {
            slice.begin += offset;
        }
        offset += elements.back().size();
        check_element_count(offset);
    }
    return Vector::from_slices(type, rows, std::move(all_slices), concatenate(type.element(), elements));
}

Vector concatenate_tuples(const Type& type, std::span<const Vector> pieces, std::size_t rows) {
    std::vector<Vector> fields;
    for (const Type& field_type : type.fields()) {
        std::vector<Vector> field_pieces;
        for (const Vector& piece : pieces) {
            if (piece.size() > 0) {
                const Vector& field = piece.fields()[fields.size()];
                field_pieces.push_back(piece.is_constant() ? field.repeat(0, piece.size()) : field);
            }
        }
        fields.push_back(concatenate(field_type, field_pieces));
    }
    return Vector::from_fields(type, rows, std::move(fields));
}

Vector concatenate_codes(const Type& type, std::span<const Vector> pieces, std::size_t rows) {
    Buffer codes(rows * sizeof(std::uint32_t));
    std::uint32_t* out = codes.as<std::uint32_t>();
    for (const Vector& piece : pieces) {
        out = std::copy_n(piece.codes(), piece.size(), out);
    }
    return Vector::from_codes(type, rows, std::move(codes), pieces[0].dictionary());
}

Vector concatenate_scalars(const Type& type, std::span<const Vector> pieces, std::size_t rows) {
    const auto shares_dictionary = [&](const Vector& piece) {
        return piece.is_dictionary() && piece.dictionary() == pieces[0].dictionary();
    };
    if (!pieces.empty() && std::ranges::all_of(pieces, shares_dictionary)) {
        return concatenate_codes(type, pieces, rows);
    }
    const std::size_t width = width_of(type.physical());
    Vector result = Vector::allocate(type, rows);
    std::byte* out = result.mutable_values<std::byte>();
    for (const Vector& piece : pieces) {
        if (piece.size() > 0) {
            HOWDAH_ASSERT(width_of(piece.type().physical()) == width);
            write_flat(std::exchange(out, out + piece.size() * width), piece, width);
            result.keep_alive(piece);
        }
    }
    return result;
}

/// Moves the bytes of the strings into one new buffer, which it returns.
Buffer relocate_strings(std::span<std::string_view> strings) {
    Buffer bytes(std::transform_reduce(strings.begin(), strings.end(), std::size_t{0}, std::plus(),
                                       [](std::string_view text) { return text.size(); }));
    char* out = bytes.as<char>();
    for (std::string_view& text : strings) {
        text = {std::exchange(out, std::ranges::copy(text, out).out), text.size()};
    }
    return bytes;
}

template <typename Operation>
std::shared_ptr<const std::vector<Vector>> map_fields(const Vector& tuples, Operation operation) {
    auto fields = std::make_shared<std::vector<Vector>>();
    std::ranges::transform(tuples.fields(), std::back_inserter(*fields), operation);
    return fields;
}

}  // namespace

Vector Vector::emptied(std::size_t size, Layout layout) const {
    Vector result;
    result.type_ = type_;
    result.size_ = size;
    result.layout_ = layout;
    result.string_bytes_ = string_bytes_;
    result.children_ = children_;
    if (layout == Layout::dictionary) {
        result.dictionary_ = dictionary_;
    } else if (dictionary_) {
        result.keep_alive(dictionary_);
    }
    return result;
}

Vector Vector::flatten() const {
    if (is_flat()) {
        return *this;
    }
    Vector result = emptied(size_, Layout::flat);
    if (type_.id() == TypeId::tuple) {
        result.children_ = map_fields(*this, [&](const Vector& field) { return field.repeat(0, size_).flatten(); });
    } else {
        const std::size_t width = stored_width(result);
        result.values_ = Buffer(size_ * width);
        write_flat(result.values_.as<std::byte>(), *this, width);
    }
    if (is_dictionary()) {
        result.nulls_ = nulls_;
    } else if (is_null(0)) {
        result.nulls_ = concatenate_nulls({this, 1}, size_);
    }
    return result;
}

Vector Vector::slice(std::size_t begin, std::size_t count) const {
    HOWDAH_ASSERT(begin <= size_ && count <= size_ - begin);
    if (is_constant()) {
        return repeat(0, count);
    }
    Vector result = emptied(count, layout_);
    result.values_ = values_.from(begin * stored_width(*this));
    if (nulls_) {
        result.nulls_ = nulls_.from(begin);
    }
    if (type_.id() == TypeId::tuple) {
        result.children_ = map_fields(*this, [&](const Vector& field) { return field.slice(begin, count); });
    }
    return result;
}

Vector Vector::take(Selection rows) const {
    if (is_constant()) {
        return repeat(0, rows.size());
    }
    Vector result = emptied(rows.size(), layout_);
    if (type_.id() == TypeId::tuple) {
        result.children_ = map_fields(*this, [&](const Vector& field) { return field.take(rows); });
    } else {
        result.values_ = gather(values_, stored_width(*this), rows);
    }
    if (nulls_) {
        result.nulls_ = gather(nulls_, 1, rows);
    }
    return result;
}

Vector Vector::repeat(std::size_t row, std::size_t count) const {
    Vector result = is_constant() ? *this : slice(row, 1).flatten();
    if (!result.is_null(0)) {
        result.nulls_ = {};
    }
    result.layout_ = Layout::constant;
    result.size_ = count;
    return result;
}

Vector Vector::compact() const {
    if (!is_flat()) {
        return flatten().compact();
    }
    Vector result = from_buffer(type_, size_, copy_of(values_, size_ * stored_width(*this)));
    if (nulls_) {
        result.nulls_ = copy_of(nulls_, size_);
    }
    if (type_.physical() == Physical::string) {
        result.keep_alive(relocate_strings({result.mutable_values<std::string_view>(), size_}).owner());
    } else if (type_.physical() == Physical::array) {
        const Vector packed = pack_elements(elements(), {result.mutable_values<Slice>(), size_});
        result.children_ = std::make_shared<std::vector<Vector>>(1, packed.compact());
    } else if (type_.physical() == Physical::tuple) {
        result.children_ = map_fields(*this, std::mem_fn(&Vector::compact));
    }
    return result;
}

Vector concatenate(const Type& type, std::span<const Vector> pieces) {
    const std::size_t rows =
        std::transform_reduce(pieces.begin(), pieces.end(), std::size_t{0}, std::plus(), std::mem_fn(&Vector::size));
    Vector result;
    switch (type.physical()) {
        case Physical::array: result = concatenate_arrays(type, pieces, rows); break;
        case Physical::tuple: result = concatenate_tuples(type, pieces, rows); break;
        default: result = concatenate_scalars(type, pieces, rows); break;
    }
    Buffer nulls = concatenate_nulls(pieces, rows);
    return nulls ? result.with_nulls(std::move(nulls)) : result;
}

}  // namespace howdah
