#include <algorithm>
#include <array>
#include <bit>

#include "core/interval.h"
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

void append_numeric(std::string& bytes, Int128 value, unsigned scale) {
    std::array<std::uint16_t, max_decimal_digits / numeric_digit_places + 3> digits{};  // Lowest first.
    std::size_t count = 0;
    UInt128 rest = value < 0 ? -static_cast<UInt128>(value) : value;
    // Digits are aligned at the decimal point, so the lowest may be only partly filled.
    if (const unsigned odd_places = scale % numeric_digit_places; odd_places != 0) {
        digits[count++] = rest % power_of_ten(odd_places) * power_of_ten(numeric_digit_places - odd_places);
        rest /= power_of_ten(odd_places);
    }
    for (; rest != 0; rest /= numeric_base) {
        digits[count++] = rest % numeric_base;
    }
    std::size_t lowest = 0;
    while (lowest < count && digits[lowest] == 0) {
        ++lowest;
    }

    const int fraction_digits = static_cast<int>((scale + numeric_digit_places - 1) / numeric_digit_places);
    append_big_endian<std::int16_t>(bytes, count - lowest);
    append_big_endian<std::int16_t>(bytes, value == 0 ? 0 : static_cast<int>(count) - 1 - fraction_digits);
    append_big_endian<std::uint16_t>(bytes, value < 0 ? numeric_negative : 0);
    append_big_endian<std::int16_t>(bytes, scale);
    while (count > lowest) {
        append_big_endian(bytes, digits[--count]);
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

void append_inet(std::string& bytes, UInt128 address, bool is_v4) {
    const std::uint8_t size = is_v4 ? 4 : 16;
    for (const int field : {int{is_v4 ? inet_family_v4 : inet_family_v6}, size * 8, 0, int{size}}) {
        bytes += static_cast<char>(field);
    }
    append_low_bytes(bytes, address, size);
}

Vector encode_scalars(const Vector& values, Oid oid) {
    const Type& type = values.type();
    const std::int16_t size = type_size(oid);
    return encode_each(values, [&](std::string& bytes, std::size_t row) {
        const Int128 value = integer_at(values, row);
        switch (oid) {
            case Oid::numeric: return append_numeric(bytes, value, type.scale());
            case Oid::date: return append_big_endian<std::int32_t>(bytes, value - postgres_epoch_days);
            case Oid::timestamp:
            case Oid::timestamptz: return append_timestamp(bytes, value, type.scale());
            case Oid::interval: return append_interval(bytes, value, type);
            case Oid::inet: return append_inet(bytes, value, type.id() == TypeId::ipv4);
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
    if (format == ValueFormat::binary && oid == Oid::jsonb) {
        const Vector texts = encode_text(values, zone);
        return encode_each(
            texts, [&](std::string& bytes, std::size_t row) { (bytes += jsonb_version) += texts.string_at(row); });
    }
    if (format == ValueFormat::text || oid == Oid::text || oid == Oid::json || physical == Physical::string) {
        return encode_text(values, zone);
    }
    if (physical == Physical::array) {
        // Elements that no row refers to must not be checked.
        return encode_arrays(values.compact(), element_of(oid).value_or(travels_as(values.type().element())), zone);
    }
    return encode_scalars(values.flatten(), oid);
}

}  // namespace howdah
