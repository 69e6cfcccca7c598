#include "formats/parquet/leaf_types.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/physical.h"
#include "core/text.h"

namespace howdah::parquet {
namespace {

using Text = std::string_view;
using Bytes16 = std::array<char, 16>;

constexpr unsigned most_decimal_digits = 38;
constexpr unsigned microseconds = 6;
constexpr unsigned nanoseconds = 9;

template <typename From, typename Convert>
Vector mapped(const Vector& values, const Type& type, Convert convert) {
    using To = std::invoke_result_t<Convert, From>;
    Vector result = Vector::allocate(type, values.size());
    std::transform(values.values<From>(), values.values<From>() + values.size(), result.mutable_values<To>(), convert);
    return result;
}

/// Each integer of up to 64 bits times `factor`, in the width of `type`.
Vector resized(const Vector& values, const Type& type, std::uint64_t factor = 1) {
    if (width_of(type.physical()) == width_of(values.type().physical()) && factor == 1) {
        return Vector::from_buffer(type, values.size(), values.buffer());
    }
    return visit_integer(values.type().physical(), [&]<typename From>() {
        return visit_width(width_of(type.physical()), [&]<typename To>() {
            return mapped<From>(values, type, [=](From value) { return static_cast<To>(To(value) * factor); });
        });
    });
}

void require_within(const Vector& integers, std::int64_t least, std::int64_t greatest, const Type& type) {
    visit_integer(integers.type().physical(), [&]<typename T>() {
        bool is_outside = false;
        for (const T value : std::span(integers.values<T>(), integers.size())) {
            is_outside |= std::cmp_less(value, least) || std::cmp_greater(value, greatest);
        }
        if (is_outside) {
            throw Error(SqlState::numeric_value_out_of_range, "a value is out of range for type {}", type.name());
        }
    });
}

Int128 read_big_endian(Text bytes) {
    const char sign = !bytes.empty() && static_cast<signed char>(bytes[0]) < 0 ? '\xFF' : '\0';
    require_sound(bytes.size() <= sizeof(Int128) || bytes.find_first_not_of(sign) >= bytes.size() - sizeof(Int128),
                  "a decimal has more digits than its type");
    UInt128 number = sign == 0 ? 0 : ~UInt128{0};
    for (const unsigned char byte : bytes) {
        number = number << 8 | byte;
    }
    return static_cast<Int128>(number);
}

UInt128 read_little_endian(Text bytes) {
    Bytes16 copy{};
    bytes.copy(copy.data(), copy.size());
    return std::bit_cast<UInt128>(copy);
}

Vector big_endian_numbers(const Vector& bytes, const Type& type) {
    return type.physical() == Physical::i64
               ? mapped<Text>(bytes, type, [](Text text) { return static_cast<std::int64_t>(read_big_endian(text)); })
               : mapped<Text>(bytes, type, read_big_endian);
}

/// Nanoseconds of the day, then the Julian day.
std::int64_t ticks_of_int96(Text bytes) {
    constexpr std::int64_t julian_1970 = 2'440'588;
    const UInt128 both = read_little_endian(bytes);
    const Int128 day = static_cast<std::int32_t>(both >> 64) - julian_1970;
    const Int128 ticks = day * seconds_per_day * power_of_ten(nanoseconds) + static_cast<std::int64_t>(both);
    if (ticks != static_cast<std::int64_t>(ticks)) {
        throw Error(SqlState::datetime_field_overflow, "a timestamp is out of range for type DateTime64(9)");
    }
    return static_cast<std::int64_t>(ticks);
}

float float_of_half(Text bytes) {
    const auto bits = static_cast<std::uint16_t>(read_little_endian(bytes));
    const int exponent = bits >> 10 & 31;
    const auto fraction = static_cast<float>(bits & 1023);
    const float magnitude = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                            : exponent == 0 ? std::ldexp(fraction, -24)
                                            : std::ldexp(fraction + 1024, exponent - 25);
    return bits >> 15 != 0 ? -magnitude : magnitude;
}

Type decimal_type(const SchemaElement& leaf) {
    if (leaf.precision > most_decimal_digits) {
        throw Error(SqlState::feature_not_supported, "column \"{}\": decimals of more than 38 digits are not supported",
                    leaf.name);
    }
    require_sound(leaf.precision > 0 && leaf.scale <= leaf.precision, "a decimal type is malformed");
    return Type::decimal(leaf.precision, leaf.scale);
}

Type integer_type(const SchemaElement& leaf, unsigned stored_bits) {
    switch (leaf.annotation) {
        case Annotation::decimal: return decimal_type(leaf);
        case Annotation::date: return TypeId::date32;
        case Annotation::time:
            return leaf.scale <= microseconds ? TypeId::time : Type::date_time64(leaf.scale, &TimeZone::utc());
        case Annotation::timestamp: return Type::date_time64(leaf.scale, &TimeZone::utc());
        case Annotation::integer:
            require_sound(std::has_single_bit(leaf.precision) && leaf.precision >= 8 && leaf.precision <= stored_bits,
                          "an integer type is malformed");
            return Type::integer(leaf.is_signed, leaf.precision / 8);
        default: return Type::integer(true, stored_bits / 8);
    }
}

Type fixed_bytes_type(const SchemaElement& leaf) {
    require_sound(leaf.length > 0, "a type of fixed length has none");
    return leaf.annotation == Annotation::decimal                       ? decimal_type(leaf)
           : leaf.annotation == Annotation::uuid && leaf.length == 16   ? TypeId::uuid
           : leaf.annotation == Annotation::float16 && leaf.length == 2 ? TypeId::float32
                                                                        : Type::fixed_string(leaf.length);
}

Vector from_integers(const Vector& stored, const SchemaElement& leaf, const Type& type) {
    const std::int64_t unit = type.is_decimal() ? 1 : static_cast<std::int64_t>(power_of_ten(leaf.scale));
    if (type.id() == TypeId::time) {
        require_within(stored, 0, seconds_per_day * unit, type);
        return resized(stored, type, static_cast<std::uint64_t>(power_of_ten(microseconds) / unit));
    }
    if (type.id() == TypeId::date32) {
        require_within(stored, days_from_civil({0, 1, 1}), days_from_civil({9999, 12, 31}), type);
    } else if (const std::optional<IntegerRange> range = range_of(type.physical());
               range && width_of(type.physical()) < width_of(stored.type().physical())) {
        require_within(stored, static_cast<std::int64_t>(range->min), static_cast<std::int64_t>(range->max), type);
    }
    return resized(stored, type);
}

Vector to_16_bytes(const Vector& values) {
    const bool is_big_endian = !values.type().is_wide_integer();
    const Buffer bytes(values.size() * sizeof(Bytes16));
    Vector texts = mapped<UInt128>(values, TypeId::string, [&, next = bytes.as<Bytes16>()](UInt128 value) mutable {
        *next = std::bit_cast<Bytes16>(value);
        if (is_big_endian) {
            std::ranges::reverse(*next);
        }
        return Text((next++)->data(), sizeof(Bytes16));
    });
    texts.keep_alive(bytes.owner());
    return texts;
}

}  // namespace

Type type_of_leaf(const SchemaElement& leaf) {
    switch (leaf.stored.value_or(StoredType::bytes)) {
        case StoredType::boolean: return TypeId::boolean;
        case StoredType::int32: return integer_type(leaf, 32);
        case StoredType::int64: return integer_type(leaf, 64);
        case StoredType::int96: return Type::date_time64(nanoseconds, &TimeZone::utc());
        case StoredType::float32: return TypeId::float32;
        case StoredType::float64: return TypeId::float64;
        case StoredType::fixed_bytes: return fixed_bytes_type(leaf);
        default: return leaf.annotation == Annotation::decimal ? decimal_type(leaf) : TypeId::string;
    }
}

Vector from_stored(const Vector& stored, const SchemaElement& leaf) {
    const Type type = type_of_leaf(leaf);
    if (leaf.stored == StoredType::int32 || leaf.stored == StoredType::int64) {
        return from_integers(stored, leaf, type);
    }
    if (type.physical() == stored.type().physical()) {
        return stored.with_type(type);
    }
    return leaf.stored == StoredType::int96 ? mapped<Text>(stored, type, ticks_of_int96)
           : type.is_float()                ? mapped<Text>(stored, type, float_of_half)
                                            : big_endian_numbers(stored, type);
}

SchemaElement leaf_for(const Type& type) {
    const auto annotated = [](StoredType stored, Annotation annotation, unsigned scale = 0) {
        return SchemaElement{.stored = stored, .annotation = annotation, .scale = scale};
    };
    if (is_stored_as_16_bytes(type)) {
        return {.stored = StoredType::fixed_bytes, .length = 16};
    }
    switch (type.id()) {
        case TypeId::boolean: return {.stored = StoredType::boolean};
        case TypeId::float32: return {.stored = StoredType::float32};
        case TypeId::float64: return {.stored = StoredType::float64};
        case TypeId::bytea:
        case TypeId::aggregate_function: return {.stored = StoredType::bytes};
        case TypeId::string:
        case TypeId::enum8:
        case TypeId::enum16:
        case TypeId::numeric:
        case TypeId::inet:
        case TypeId::postgres_interval: return annotated(StoredType::bytes, Annotation::string);
        case TypeId::fixed_string: return {.stored = StoredType::fixed_bytes, .length = type.fixed_length()};
        case TypeId::uuid: return {.stored = StoredType::fixed_bytes, .length = 16, .annotation = Annotation::uuid};
        case TypeId::date:
        case TypeId::date32: return annotated(StoredType::int32, Annotation::date);
        case TypeId::time: return annotated(StoredType::int64, Annotation::time, microseconds);
        case TypeId::date_time:
        case TypeId::date_time64: {
            SchemaElement leaf =
                annotated(StoredType::int64, Annotation::timestamp, std::max(3U, (type.scale() + 2) / 3 * 3));
            leaf.is_instant = !type.is_timestamp();
            return leaf;
        }
        case TypeId::decimal: {
            const bool is_wide = type.physical() == Physical::i128;
            return {.stored = is_wide                 ? StoredType::fixed_bytes
                              : type.precision() <= 9 ? StoredType::int32
                                                      : StoredType::int64,
                    .length = is_wide ? 16U : 0U,
                    .annotation = Annotation::decimal,
                    .precision = type.precision(),
                    .scale = type.scale()};
        }
        default: {
            const std::optional<IntegerRange> range = range_of(type.physical());
            HOWDAH_ASSERT(range);
            const auto bits = static_cast<std::uint32_t>(8 * width_of(type.physical()));
            return {.stored = bits == 64 ? StoredType::int64 : StoredType::int32,
                    .annotation = Annotation::integer,
                    .precision = bits,
                    .is_signed = range->min < 0};
        }
    }
}

Vector to_stored(const Vector& values, const SchemaElement& leaf) {
    const Type& type = values.type();
    if (leaf.annotation == Annotation::timestamp) {
        const auto factor = static_cast<std::int64_t>(power_of_ten(leaf.scale - type.scale()));
        require_within(values, INT64_MIN / factor, INT64_MAX / factor, Type::date_time64(leaf.scale));
        return resized(values, TypeId::int64, factor);
    }
    if (leaf.stored == StoredType::int32 || leaf.stored == StoredType::int64) {
        return resized(values, Type::integer(leaf.is_signed, leaf.stored == StoredType::int32 ? 4 : 8));
    }
    if (leaf.stored < StoredType::bytes || type.is_string() || type.id() == TypeId::aggregate_function) {
        return values;
    }
    return leaf.stored == StoredType::bytes ? to_text(values, {}) : to_16_bytes(values);
}

bool is_stored_as_16_bytes(const Type& type) {
    return type.is_wide_integer() || type.id() == TypeId::ipv6;
}

Vector from_16_bytes(const Vector& bytes, const Type& type) {
    const Vector values = type.is_wide_integer() ? mapped<Text>(bytes, type.bare(), read_little_endian)
                                                 : big_endian_numbers(bytes, type.bare());
    return bytes.type().is_nullable() ? values.with_nulls(bytes.null_buffer()) : values;
}

}  // namespace howdah::parquet
