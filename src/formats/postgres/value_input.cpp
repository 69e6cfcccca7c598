#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/interval.h"
#include "formats/postgres/binary_layout.h"
#include "formats/postgres/values.h"

namespace howdah {
namespace {

std::string read_numeric(FieldReader& fields) {
    const int count = fields.read<std::uint16_t>();
    const int weight = fields.read<std::int16_t>();
    const auto sign = fields.read<std::uint16_t>();
    const auto scale = fields.read<std::uint16_t>();
    for (const auto& [special_sign, text] : numeric_specials) {
        if (sign == special_sign) {
            return std::string(text);
        }
    }
    if (sign != 0 && sign != numeric_negative) {
        throw Error(SqlState::invalid_binary_representation, "invalid sign in a binary numeric");
    }
    std::vector<std::uint16_t> digits(count);
    for (auto& digit : digits) {
        if (digit = fields.read<std::uint16_t>(); digit >= numeric_base) {
            throw Error(SqlState::invalid_binary_representation, "invalid digit in a binary numeric");
        }
    }
    const auto digit_at = [&](int index) { return index >= 0 && index < count ? digits[index] : 0; };

    std::string text = fmt::format("{}{}", sign == 0 ? "" : "-", weight < 0 ? 0 : digit_at(0));
    for (int index = 1; index <= weight; ++index) {
        text += fmt::format("{:04}", digit_at(index));
    }
    std::string fraction;
    for (int index = weight + 1; fraction.size() < scale; ++index) {
        fraction += fmt::format("{:04}", digit_at(index));
    }
    return scale == 0 ? text : fmt::format("{}.{}", text, fraction.substr(0, scale));
}

std::string date_text(std::int64_t days_since_2000) {
    constexpr std::int64_t max_days = 3'000'000;  // Far beyond every date type, and safe for the calendar.
    if (std::abs(days_since_2000) > max_days) {
        throw Error(SqlState::datetime_field_overflow, "the date is out of range");
    }
    const CivilDate date = civil_from_days(static_cast<std::int32_t>(days_since_2000 + postgres_epoch_days));
    return fmt::format("{:04}-{:02}-{:02}", date.year, date.month, date.day);
}

std::string time_text(std::int64_t microseconds) {
    const auto [second, fraction] = std::div(microseconds, std::int64_t{1'000'000});
    return fmt::format("{:02}:{:02}:{:02}{}", second / 3600, second / 60 % 60, second % 60,
                       fraction == 0 ? "" : fmt::format(".{:06}", fraction));
}

std::string read_timestamp(FieldReader& fields) {
    const auto instant = fields.read<std::int64_t>();
    const std::int64_t day = floor_divide(instant, microseconds_per_day);
    const std::string date = date_text(day);
    return fmt::format("{} {}", date, time_text(instant - day * microseconds_per_day));
}

std::string read_interval(FieldReader& fields) {
    Interval interval;
    interval.microseconds = fields.read<std::int64_t>();
    interval.days = fields.read<std::int32_t>();
    interval.months = fields.read<std::int32_t>();
    return interval_text(interval);
}

std::string read_uuid(FieldReader& fields) {
    const auto high = fields.read<std::uint64_t>();
    const auto low = fields.read<std::uint64_t>();
    return fmt::format("{:08x}-{:04x}-{:04x}-{:04x}-{:012x}", high >> 32, high >> 16 & 0xFFFF, high & 0xFFFF, low >> 48,
                       low & 0xFFFF'FFFF'FFFF);
}

std::string read_inet(FieldReader& fields) {
    const bool is_v4 = fields.read<std::uint8_t>() == inet_family_v4;
    const auto mask_bits = fields.read<std::uint8_t>();
    fields.read_bytes(2);  // Whether it is a cidr, and the size that the family implies.
    const std::string_view address = fields.read_bytes(is_v4 ? 4 : 16);
    std::array<char, INET6_ADDRSTRLEN> text{};
    ::inet_ntop(is_v4 ? AF_INET : AF_INET6, address.data(), text.data(), text.size());
    return mask_bits == address.size() * 8 ? text.data() : fmt::format("{}/{}", text.data(), mask_bits);
}

std::string read_bytea(FieldReader& fields) {
    const std::string_view bytes = fields.read_rest();
    const std::span octets(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
    return fmt::format("\\x{:02x}", fmt::join(octets, ""));
}

std::string quote_element(std::string_view text) {
    std::string quoted = "\"";
    for (const char character : text) {
        if (character == '"' || character == '\\') {
            quoted += '\\';
        }
        quoted += character;
    }
    return quoted + '"';
}

std::string read_array(FieldReader& fields, Oid element_oid) {
    const auto dimensions = fields.read<std::uint32_t>();
    fields.read<std::int32_t>();  // Whether it has NULLs.
    if (dimensions > 1) {
        throw Error(SqlState::feature_not_supported, "binary arrays of {} dimensions are not supported", dimensions);
    }
    if (const auto sent = fields.read<std::uint32_t>(); Oid{sent} != element_oid) {
        throw Error(SqlState::datatype_mismatch, "the array has elements of type {} instead of {}", sent,
                    static_cast<std::uint32_t>(element_oid));
    }
    std::uint32_t size = 0;
    if (dimensions == 1) {
        size = fields.read<std::uint32_t>();
        fields.read<std::int32_t>();  // The lower bound.
    }
    std::vector<std::string> elements;
    while (elements.size() < size) {
        const auto element = fields.read_value();
        elements.push_back(element ? quote_element(binary_to_text(*element, element_oid)) : "NULL");
    }
    return fmt::format("{{{}}}", fmt::join(elements, ","));
}

std::string read_as_text(FieldReader& fields, Oid oid) {
    if (const auto element_oid = element_of(oid)) {
        return read_array(fields, *element_oid);
    }
    switch (oid) {
        case Oid::boolean: return fields.read<std::uint8_t>() != 0 ? "true" : "false";
        case Oid::int2: return fmt::to_string(fields.read<std::int16_t>());
        case Oid::int4: return fmt::to_string(fields.read<std::int32_t>());
        case Oid::int8: return fmt::to_string(fields.read<std::int64_t>());
        case Oid::float4: return fmt::to_string(std::bit_cast<float>(fields.read<std::uint32_t>()));
        case Oid::float8: return fmt::to_string(std::bit_cast<double>(fields.read<std::uint64_t>()));
        case Oid::numeric: return read_numeric(fields);
        case Oid::date: return date_text(fields.read<std::int32_t>());
        case Oid::time: return time_text(fields.read<std::int64_t>());
        case Oid::interval: return read_interval(fields);
        case Oid::timestamp: return read_timestamp(fields);
        case Oid::timestamptz: return read_timestamp(fields) + "+00";
        case Oid::uuid: return read_uuid(fields);
        case Oid::cidr:
        case Oid::inet: return read_inet(fields);
        case Oid::bytea: return read_bytea(fields);
        case Oid::jsonb: fields.read_bytes(sizeof(jsonb_version)); break;
        default: break;
    }
    constexpr Oid first_declared{16'384};  // Each declared type is an enum, which travels as its label.
    switch (oid >= first_declared ? TypeId::string : type_of_oid(oid).id()) {
        case TypeId::uint32: return fmt::to_string(fields.read<std::uint32_t>());
        case TypeId::string: return std::string(fields.read_rest());
        default:
            throw Error(SqlState::feature_not_supported, "binary values of type {} are not supported",
                        static_cast<std::uint32_t>(oid))
                .with_hint("Send the value in text format.");
    }
}

}  // namespace

std::string binary_to_text(std::string_view bytes, Oid oid) {
    FieldReader fields(bytes, SqlState::invalid_binary_representation);
    std::string text = read_as_text(fields, oid);
    fields.expect_end();
    return text;
}

}  // namespace howdah
