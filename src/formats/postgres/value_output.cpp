#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "core/interval.h"
#include "core/network.h"
#include "core/physical.h"
#include "core/text.h"
#include "core/vector_builder.h"
#include "formats/postgres/binary_layout.h"
#include "formats/postgres/values.h"

namespace howdah {
namespace {

bool holds_strings(const Type& type) {
    if (type.physical() == Physical::array) {
        return holds_strings(type.element());
    }
    if (type.physical() == Physical::tuple) {
        return std::ranges::any_of(type.fields(), holds_strings);
    }
    return type.is_enum() || (type.is_string() && type.id() != TypeId::bytea);
}

Vector encode_text(const Vector& values, const TimeZone& zone) {
    Vector texts = to_text(values, {.style = TextStyle::postgres, .zone = &zone}).flatten();
    if (holds_strings(values.type())) {
        for (std::size_t row = 0; row < texts.size(); ++row) {
            if (!texts.is_null(row) && !is_valid_utf8(texts.string_at(row))) {
                throw Error(SqlState::character_not_in_repertoire, "the value has bytes that are not UTF-8")
                    .with_hint("Cast it with ::bytea to receive the bytes as they are.");
            }
        }
    }
    return texts;
}

/// Calls `append(bytes, row)` for each row that is not NULL.
template <typename Append>
Vector encode_each(const Vector& values, Append append) {
    VectorBuilder encoded(Type(TypeId::string).nullable());
    std::string bytes;
    for (std::size_t row = 0; row < values.size(); ++row) {
        if (values.is_null(row)) {
            encoded.append_null();
        } else {
            bytes.clear();
            append(bytes, row);
            encoded.append_string(bytes);
        }
    }
    return encoded.finish();
}

/// A flat vector's value as an integer. Those of floats and of u128 keep their bits.
Int128 integer_at(const Vector& values, std::size_t row) {
    switch (values.type().physical()) {
        case Physical::f32: return std::bit_cast<std::uint32_t>(values.values<float>()[row]);
        case Physical::f64: return std::bit_cast<std::uint64_t>(values.values<double>()[row]);
        case Physical::u128:
        case Physical::i128: return values.values<Int128>()[row];
        default:
            return visit_integer(values.type().physical(),
                                 [&]<typename T>() -> Int128 { return values.values<T>()[row]; });
    }
}

void append_numeric_header(std::string& bytes, std::size_t count, std::ptrdiff_t weight, std::uint16_t sign,
                           std::size_t scale) {
    append_big_endian<std::int16_t>(bytes, count);
    append_big_endian<std::int16_t>(bytes, weight);
    append_big_endian(bytes, sign);
    append_big_endian<std::int16_t>(bytes, scale);
}

void append_numeric(std::string& bytes, std::string_view text) {
    for (const auto& [sign, special] : numeric_specials) {
        if (text == special) {
            return append_numeric_header(bytes, 0, 0, sign, 0);
        }
    }
    const std::uint16_t sign = text.starts_with('-') ? numeric_negative : 0;
    text.remove_prefix(sign == 0 ? 0 : 1);
    const std::size_t point = std::min(text.find('.'), text.size());
    const std::size_t scale = text.size() - std::min(point + 1, text.size());

    // Digits are aligned at the decimal point.
    std::string places(-point % numeric_digit_places, '0');
    const std::size_t whole_digits = (places.size() + point) / numeric_digit_places;
    places.append(text.substr(0, point))
        .append(text.substr(text.size() - scale))
        .append(-scale % numeric_digit_places, '0');
    if (places.find_first_not_of('0') == std::string::npos) {
        return append_numeric_header(bytes, 0, 0, 0, scale);
    }
    const std::size_t first = places.find_first_not_of('0') / numeric_digit_places;
    const std::size_t end = places.find_last_not_of('0') / numeric_digit_places + 1;
    append_numeric_header(bytes, end - first, static_cast<std::ptrdiff_t>(whole_digits - first - 1), sign, scale);
    for (std::size_t index = first; index < end; ++index) {
        const char* digit = &places[index * numeric_digit_places];
        append_big_endian<std::uint16_t>(bytes,
                                         std::accumulate(digit, digit + numeric_digit_places, 0,
                                                         [](int sum, char place) { return 10 * sum + place - '0'; }));
    }
}

void append_timestamp(std::string& bytes, std::int64_t ticks, unsigned scale) {
    constexpr unsigned microsecond_scale = 6;
    const Int128 microseconds = scale <= microsecond_scale
                                    ? ticks * power_of_ten(microsecond_scale - scale)
                                    : floor_divide(ticks, power_of_ten(scale - microsecond_scale));
    append_big_endian<std::int64_t>(bytes, microseconds - postgres_epoch_days * microseconds_per_day);
}

void append_interval(std::string& bytes, Int128 value, const Type& type) {
    const Interval interval =
        type.id() == TypeId::interval ? Interval::of(value, type.interval_unit()) : Interval::unpack(value);
    append_big_endian(bytes, interval.microseconds);
    append_big_endian(bytes, interval.days);
    append_big_endian(bytes, interval.months);
}

/// The lowest `size` bytes of `value`, highest first.
void append_low_bytes(std::string& bytes, UInt128 value, std::size_t size) {
    std::array<char, sizeof(value)> all;
    store_big_endian<std::uint64_t>(store_big_endian<std::uint64_t>(all.data(), value >> 64), value);
    bytes.append(all.end() - size, size);
}

void append_inet(std::string& bytes, std::string_view text, bool is_cidr) {
    const Network network = Network::parse(text).value_or(Network());
    bytes += static_cast<char>(network.address.size() == 4 ? inet_family_v4 : inet_family_v6);
    bytes += static_cast<char>(network.prefix_bits);
    bytes += static_cast<char>(is_cidr);
    bytes += static_cast<char>(network.address.size());
    bytes += network.address;
}

/// The types whose binary form is made from their text.
Vector encode_texts(const Vector& texts, Oid oid) {
    return encode_each(texts, [&](std::string& bytes, std::size_t row) {
        switch (oid) {
            case Oid::numeric: return append_numeric(bytes, texts.string_at(row));
            case Oid::jsonb: (bytes += jsonb_version) += texts.string_at(row); return;
            default: return append_inet(bytes, texts.string_at(row), oid == Oid::cidr);
        }
    });
}

Vector encode_scalars(const Vector& values, Oid oid) {
    const Type& type = values.type();
    const std::int16_t size = type_size(oid);
    return encode_each(values, [&](std::string& bytes, std::size_t row) {
        const Int128 value = integer_at(values, row);
        switch (oid) {
            case Oid::date: return append_big_endian<std::int32_t>(bytes, value - postgres_epoch_days);
            case Oid::timestamp:
            case Oid::timestamptz: return append_timestamp(bytes, value, type.scale());
            case Oid::interval: return append_interval(bytes, value, type);
            default: return append_low_bytes(bytes, value, size);
        }
    });
}

// An array is its count of dimensions, whether it has NULLs and its element type; the size and lower bound of each
// dimension; then each element with its length.
Vector encode_arrays(const Vector& arrays, Oid element_oid, const TimeZone& zone) {
    const Vector elements = encode_values(arrays.elements(), ValueFormat::binary, zone);
    return encode_each(arrays, [&](std::string& bytes, std::size_t row) {
        const Slice slice = arrays.values<Slice>()[row];
        append_big_endian<std::int32_t>(bytes, slice.size == 0 ? 0 : 1);
        const std::size_t has_nulls_at = bytes.size();
        append_big_endian<std::int32_t>(bytes, 0);
        append_big_endian(bytes, static_cast<std::uint32_t>(element_oid));
        if (slice.size != 0) {
            append_big_endian(bytes, slice.size);
            append_big_endian<std::int32_t>(bytes, arrays.type().has_flavour() ? 0 : 1);  // oidvector counts from 0.
        }
        for (std::size_t index = slice.begin; index < slice.begin + slice.size; ++index) {
            if (elements.is_null(index)) {
                store_big_endian<std::int32_t>(&bytes[has_nulls_at], 1);
            }
            append_value(bytes, elements, index);
        }
    });
}

}  // namespace

Vector encode_values(const Vector& values, ValueFormat format, const TimeZone& zone) {
    const Oid oid = travels_as(values.type());
    const Physical physical = values.type().physical();
    if (format == ValueFormat::binary && oid == Oid::bytea) {
        return values.with_type(Type(TypeId::string).nullable(values.type().is_nullable())).flatten();
    }
    if (format == ValueFormat::binary &&
        (oid == Oid::jsonb || oid == Oid::numeric || oid == Oid::inet || oid == Oid::cidr)) {
        return encode_texts(encode_text(values, zone), oid);
    }
    if (format == ValueFormat::text || oid == Oid::text || oid == Oid::json || physical == Physical::string ||
        values.type().is_enum()) {
        return encode_text(values, zone);
    }
    if (physical == Physical::array) {
        // Elements that no row refers to must not be checked.
        return encode_arrays(values.compact(), element_of(oid).value_or(travels_as(values.type().element())), zone);
    }
    return encode_scalars(values.flatten(), oid);
}

}  // namespace howdah
