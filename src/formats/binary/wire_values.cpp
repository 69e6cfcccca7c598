#include "formats/binary/wire_values.h"

#include <algorithm>

#include "core/physical.h"
#include "core/text.h"

namespace howdah {
namespace {

constexpr unsigned decimal32_digits = 9;

bool travels_as_text(const Type& type) {
    return type.id() > TypeId::aggregate_function && !type.is_wide_integer();
}

Type bare_wire_type(const Type& type) {
    if (travels_as_text(type)) {
        return TypeId::string;
    }
    switch (type.id()) {
        case TypeId::string:
        case TypeId::bytea: return TypeId::string;
        case TypeId::decimal: return Type::decimal(type.precision(), type.scale());
        case TypeId::date_time64: return Type::date_time64(type.scale(), type.zone());
        case TypeId::enum16:
            return Type::enumeration(TypeId::enum16, {type.enum_entries().begin(), type.enum_entries().end()});
        case TypeId::array: return Type::array(wire_type(type.element()));
        case TypeId::map:
            return Type::map(wire_type(type.element().fields()[0]), wire_type(type.element().fields()[1]));
        case TypeId::tuple: {
            std::vector<Type> fields(type.fields().size());
            std::ranges::transform(type.fields(), fields.begin(), wire_type);
            return Type::tuple(std::move(fields), {type.field_names().begin(), type.field_names().end()});
        }
        default: return type.has_flavour() ? type.id() : type.bare();
    }
}

/// A UUID travels with its high half first, and an IPv6 address in network order. Each is its own inverse.
UInt128 reordered(UInt128 value, TypeId id) {
    const auto high = static_cast<std::uint64_t>(value >> 64);
    const auto low = static_cast<std::uint64_t>(value);
    return id == TypeId::uuid ? UInt128{low} << 64 | high
                              : UInt128{__builtin_bswap64(low)} << 64 | __builtin_bswap64(high);
}

bool is_reordered(const Type& type) {
    return type.id() == TypeId::uuid || type.id() == TypeId::ipv6;
}

bool is_decimal32(const Type& type) {
    return type.is_decimal() && type.precision() <= decimal32_digits;
}

/// The stored values that mean something, for the types that do not use all of their representation.
std::optional<IntegerRange> valid_range(const Type& type) {
    switch (type.id()) {
        case TypeId::boolean: return IntegerRange{0, 1};
        case TypeId::decimal:
            return IntegerRange{1 - power_of_ten(type.precision()), power_of_ten(type.precision()) - 1};
        case TypeId::date32: return IntegerRange{days_from_civil({1900, 1, 1}), days_from_civil({2299, 12, 31})};
        case TypeId::date_time64: {
            const Int128 ticks_in_day = seconds_per_day * power_of_ten(type.scale());
            return IntegerRange{days_from_civil({0, 1, 1}) * ticks_in_day,
                                days_from_civil({10'000, 1, 1}) * ticks_in_day - 1};
        }
        default: return std::nullopt;
    }
}

void check_values(const Vector& values, const std::uint8_t* nulls) {
    const Type& type = values.type();
    const std::optional<IntegerRange> range = valid_range(type);
    if (!range && !type.is_enum()) {
        return;
    }
    visit_number(type.physical(), [&]<typename T>() {
        for (std::size_t row = 0; row < values.size(); ++row) {
            const auto value = static_cast<Int128>(values.values<T>()[row]);
            const bool is_valid = range ? range->contains(value) : type.enum_name(value).has_value();
            if (!is_valid && (nulls == nullptr || nulls[row] == 0)) {
                throw BadValue(
                    Error(SqlState::numeric_value_out_of_range, "{} is not a value of type {}", value, type.name()),
                    row);
            }
        }
    });
}

}  // namespace

Type wire_type(const Type& type) {
    const Type wire = bare_wire_type(type).nullable(type.is_nullable()).low_cardinality(type.is_low_cardinality());
    return type.simple_aggregate().empty() ? wire : wire.with_simple_aggregate(type.simple_aggregate());
}

Schema wire_schema(Schema schema) {
    for (NamedType& column : schema) {
        column.type = wire_type(column.type);
    }
    return schema;
}

Vector wire_values(const Vector& values, const TimeZone& zone) {
    return (travels_as_text(values.type()) ? to_text(values, {.zone = &zone}) : values).flatten();
}

std::size_t wire_width(const Type& type) {
    if (type.physical() == Physical::string) {
        return type.fixed_length();
    }
    return is_decimal32(type) ? sizeof(std::int32_t) : width_of(type.physical());
}

void write_fixed_values(const Vector& values, const Type& type, ByteWriter& out) {
    const std::size_t rows = values.size();
    if (type.id() == TypeId::fixed_string) {
        for (const std::string_view value : std::span(values.values<std::string_view>(), rows)) {
            // What lies under a NULL may have any length.
            value.size() == type.fixed_length() ? out.write_raw(value)
                                                : out.write_raw(std::string(type.fixed_length(), '\0'));
        }
    } else if (is_decimal32(type)) {
        for (const std::int64_t value : std::span(values.values<std::int64_t>(), rows)) {
            out.write_fixed(static_cast<std::int32_t>(value));
        }
    } else if (is_reordered(type)) {
        for (const UInt128 value : std::span(values.values<UInt128>(), rows)) {
            out.write_fixed(reordered(value, type.id()));
        }
    } else if (type.id() == TypeId::nothing) {
        out.write_raw(std::string(rows, '0'));
    } else {
        out.write_raw({values.values<char>(), rows * wire_width(type)});
    }
}

Vector read_fixed_values(std::string_view bytes, const Type& type, const Owner& owner, const std::uint8_t* nulls) {
    const std::size_t width = wire_width(type);
    Vector values = Vector::allocate(type.nullable(false), bytes.size() / width);
    if (type.id() == TypeId::fixed_string) {
        for (std::size_t row = 0; row < values.size(); ++row) {
            values.mutable_values<std::string_view>()[row] = bytes.substr(row * width, width);
        }
        values.keep_alive(owner);
    } else if (is_decimal32(type)) {
        ByteReader reader(bytes);
        std::generate_n(values.mutable_values<std::int64_t>(), values.size(),
                        [&] { return reader.read_fixed<std::int32_t>(); });
    } else {
        bytes.copy(values.mutable_values<char>(), bytes.size());
    }
    if (is_reordered(type)) {
        for (UInt128& value : std::span(values.mutable_values<UInt128>(), values.size())) {
            value = reordered(value, type.id());
        }
    }
    check_values(values, nulls);
    return values;
}

}  // namespace howdah
