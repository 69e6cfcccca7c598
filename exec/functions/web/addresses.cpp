// IP and MAC addresses, as numbers, bytes and text.
#include <charconv>

#include "core/ascii.h"
#include "core/escaping.h"
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/encodings/value_bytes.h"
#include "exec/functions/strings/sized_strings.h"

namespace howdah {
namespace {

using Text = std::string_view;

constexpr UInt128 mapped_ipv4_prefix = UInt128{0xFFFF} << 32;

bool is_ipv4_number(const Type& type) {
    return type.id() == TypeId::ipv4 || (type.is_integer() && !type.is_signed() && width_of(type) <= 4);
}
bool is_ipv6_bytes(const Type& type) {
    return type.id() == TypeId::ipv6 || type.fixed_length() == 16;
}

Vector as_ipv4(const Vector& numbers) {
    return convert_numbers(numbers, Physical::u32).with_type(TypeId::ipv4);
}
Vector as_ipv6(const Vector& values) {
    return values.type().is_string() ? from_big_endian(values).with_type(TypeId::ipv6) : values;
}

template <Vector (*Read)(const Vector&)>
Vector address_text(const Vector& values) {
    return to_text(Read(values), {});
}

Vector class_c_text(const Vector& numbers) {
    const Vector texts = address_text<as_ipv4>(numbers);
    const auto network = [&](std::size_t row) {
        return texts.string_at(row).substr(0, texts.string_at(row).rfind('.'));
    };
    return sized_strings(
        texts.size(), [&](std::size_t row) { return network(row).size() + 4; },
        [&](std::size_t row, char* out) { std::ranges::copy(Text(".xxx"), copy_in_blocks(network(row), out)); });
}

BindFunction address_writer(bool (*takes)(const Type&), Vector (*write)(const Vector&)) {
    return [=](const CallSite& call) -> BoundFunction {
        call.require(call.size() == 1 && takes(call.type(0)));
        return {.result = TypeId::string, .kernel = on_first(write)};
    };
}

/// An IPv4 address gives a UInt32, and an IPv6 address its 16 bytes.
BindFunction address_reader(TypeId kind, OnBadText on_bad) {
    return [=](const CallSite& call) -> BoundFunction {
        call.require(call.size() == 1 && call.type(0).is_string());
        const auto read = [=](const Vector& texts) {
            const Vector addresses = from_text(texts, kind, {}, on_bad).flatten();
            const Vector values = kind == TypeId::ipv4 ? addresses : big_endian_bytes(addresses);
            return addresses.nulls() != nullptr ? values.with_nulls(addresses.null_buffer()) : values;
        };
        return {.result = (kind == TypeId::ipv4 ? Type(TypeId::uint32) : Type::fixed_string(16))
                              .nullable(on_bad == OnBadText::give_null),
                .parameters = {TypeId::string},
                .kernel = on_first(read),
                .may_throw = on_bad == OnBadText::fail};
    };
}

template <TypeId Kind>
BoundFunction bind_is_address(const CallSite& call) {
    const auto test = [](const Vector& texts) {
        const Vector addresses = from_text(texts, Kind, {}, OnBadText::give_null);
        return generate<bool>(texts.size(), [&](std::size_t row) {
            return !addresses.is_null(row) && (Kind == TypeId::ipv4 || texts.string_at(row).find(':') != Text::npos);
        });
    };
    return {.result = predicate_type(), .parameters = row_parameters<Text>(call), .kernel = on_first(test)};
}

BoundFunction bind_ipv4_to_ipv6(const CallSite& call) {
    call.require(call.size() == 1 && is_ipv4_number(call.type(0)));
    const bool gives_bytes = call.type(0).id() != TypeId::ipv4;
    const auto map = [=](const Vector& numbers) {
        const Vector addresses = map_values<UInt128, std::uint32_t>(
            as_ipv4(numbers), [](std::uint32_t number) { return mapped_ipv4_prefix | number; });
        return gives_bytes ? big_endian_bytes(addresses) : addresses;
    };
    return {.result = gives_bytes ? Type::fixed_string(16) : TypeId::ipv6, .kernel = on_first(map)};
}

/// The bits after the first `prefix`.
template <typename T>
T host_mask(std::uint64_t prefix) {
    return prefix >= 8 * sizeof(T) ? 0 : static_cast<T>(~T{0}) >> prefix;
}

template <typename T>
BoundFunction bind_range(const CallSite& call) {
    constexpr bool is_ipv4 = sizeof(T) == 4;
    call.require(call.size() == 2 && (is_ipv4 ? is_ipv4_number : is_ipv6_bytes)(call.type(0)) &&
                 call.type(1).is_integer());
    const Type result = Type::tuple(std::vector<Type>(2, is_ipv4 ? TypeId::ipv4 : TypeId::ipv6));
    const auto range = [=](const Vector& values, const Vector& prefixes) {
        const Vector addresses = is_ipv4 ? as_ipv4(values) : as_ipv6(values);
        const Vector masks = map_values<T, std::uint64_t>(prefixes, host_mask<T>);
        return Vector::from_fields(
            result, values.size(),
            {map_pairs<T, T>(addresses, masks, [](T address, T mask) { return address & ~mask; }),
             map_pairs<T, T>(addresses, masks, std::bit_or())});
    };
    return {.result = result, .parameters = {call.type(0), TypeId::uint64}, .kernel = on_pair(range)};
}

BoundFunction bind_cut_ipv6(const CallSite& call) {
    call.require(call.size() == 3 && is_ipv6_bytes(call.type(0)));
    const std::uint64_t of_ipv6 = call.constant_integer(1);
    const std::uint64_t of_ipv4 = call.constant_integer(2);
    call.require(of_ipv6 <= 16 && of_ipv4 <= 16);
    const auto cut = [=](const Vector& values) {
        return to_text(map_values<UInt128, UInt128>(
                           as_ipv6(values),
                           [=](UInt128 address) {
                               return address &
                                      ~host_mask<UInt128>(128 - 8 * (address >> 32 == 0xFFFF ? of_ipv4 : of_ipv6));
                           })
                           .with_type(TypeId::ipv6),
                       {});
    };
    return {.result = TypeId::string, .kernel = on_first(cut)};
}

/// An IPv4 address is in no IPv6 network, and the other way round.
Vector in_networks(const Vector& texts, const Vector& networks) {
    const Vector stored = networks.is_constant() ? networks.repeat(0, 1) : networks;
    const Vector starts =
        from_text(map_values<Text, Text>(stored, [](Text network) { return network.substr(0, network.find('/')); }),
                  TypeId::ipv6, {});
    const Vector addresses = from_text(texts, TypeId::ipv6, {});
    return generate<bool>(texts.size(), [&](std::size_t row) {
        const Text network = networks.string_at(row);
        const bool is_ipv4 = network.find(':') == Text::npos;
        unsigned prefix = 0;
        const auto [end, failure] = std::from_chars(network.begin() + (network.find('/') + 1), network.end(), prefix);
        if (failure != std::errc() || end != network.end() || prefix > (is_ipv4 ? 32 : 128)) {
            throw Error(SqlState::invalid_text_representation, "{} is not a network in CIDR notation",
                        quote_for_message(network));
        }
        const UInt128 difference =
            Rows<UInt128>(addresses)[row] ^ starts.values<UInt128>()[networks.is_constant() ? 0 : row];
        return is_ipv4 == (texts.string_at(row).find(':') == Text::npos) &&
               (difference & ~host_mask<UInt128>(prefix + (is_ipv4 ? 96 : 0))) == 0;
    });
}

BoundFunction bind_in_network(const CallSite& call) {
    call.require(call.size() == 2 &&
                 (call.type(0).is_string() || call.type(0).id() == TypeId::ipv4 || call.type(0).id() == TypeId::ipv6) &&
                 call.type(1).is_string());
    return {.result = predicate_type(),
            .parameters = {TypeId::string, TypeId::string},
            .kernel = on_pair(in_networks),
            .may_throw = true};
}

void write_mac(StringWriter& out, std::uint64_t number) {
    constexpr Text digits = "0123456789ABCDEF";
    char* next = out.extend(18);
    for (int shift = 40; shift >= 0; shift -= 8) {
        next =
            std::ranges::copy(std::array{digits[number >> (shift + 4) & 15], digits[number >> shift & 15], ':'}, next)
                .out;
    }
    out.give_back(1);
}

/// The first `Size` bytes of an address, or 0 if it is malformed.
template <std::size_t Size>
std::uint64_t read_mac(Text text) noexcept {
    if (text.size() < 3 * Size - 1 || text.size() > 17) {
        return 0;
    }
    std::uint64_t number = 0;
    for (std::size_t i = 0; i < 3 * Size; i += 3) {
        if ((hex_digit_value(text[i]) | hex_digit_value(text[i + 1])) < 0) {
            return 0;
        }
        number = number << 8 | hex_digit_value(text[i]) << 4 | hex_digit_value(text[i + 1]);
    }
    return number;
}

}  // namespace

void register_address_functions(FunctionRegistry& registry) {
    registry.add({.name = "IPv4NumToString",
                  .aliases = {"inet_ntoa"},
                  .takes = "UInt32",
                  .summary = "The text of an IPv4 address.",
                  .example = {"IPv4NumToString(16909060)", "1.2.3.4"},
                  .bind = address_writer(is_ipv4_number, address_text<as_ipv4>)});
    registry.add({.name = "IPv4NumToStringClassC",
                  .takes = "UInt32",
                  .summary = "The same, with `xxx` for the last byte.",
                  .example = {"IPv4NumToStringClassC(16909060)", "1.2.3.xxx"},
                  .bind = address_writer(is_ipv4_number, class_c_text)});
    registry.add({.name = "IPv6NumToString",
                  .aliases = {"inet6_ntoa"},
                  .takes = "IPv6 or FixedString(16)",
                  .summary = "The text of an IPv6 address.",
                  .example = {"IPv6NumToString(IPv6StringToNum('0::1'))", "::1"},
                  .bind = address_writer(is_ipv6_bytes, address_text<as_ipv6>)});
    registry.add({.name = "IPv4StringToNum",
                  .aliases = {"inet_aton"},
                  .takes = "string",
                  .summary = "An IPv4 address as a UInt32.",
                  .example = {"IPv4StringToNum('1.2.3.4')", "16909060"},
                  .bind = address_reader(TypeId::ipv4, OnBadText::fail)});
    registry.add({.name = "IPv4StringToNumOrDefault",
                  .takes = "string",
                  .summary = "The same, or 0.",
                  .example = {"IPv4StringToNumOrDefault('x')", "0"},
                  .bind = address_reader(TypeId::ipv4, OnBadText::give_default)});
    registry.add({.name = "IPv4StringToNumOrNull",
                  .takes = "string",
                  .summary = "The same, or NULL.",
                  .example = {"IPv4StringToNumOrNull('x')", "NULL"},
                  .bind = address_reader(TypeId::ipv4, OnBadText::give_null)});
    registry.add({.name = "IPv6StringToNum",
                  .aliases = {"inet6_aton"},
                  .takes = "string",
                  .summary = "The 16 bytes of an IPv6 or IPv4 address.",
                  .example = {"right(hex(IPv6StringToNum('1.2.3.4')), 12)", "FFFF01020304"},
                  .bind = address_reader(TypeId::ipv6, OnBadText::fail)});
    registry.add({.name = "IPv6StringToNumOrDefault",
                  .takes = "string",
                  .summary = "The same, or zeros.",
                  .example = {"IPv6NumToString(IPv6StringToNumOrDefault('x'))", "::"},
                  .bind = address_reader(TypeId::ipv6, OnBadText::give_default)});
    registry.add({.name = "IPv6StringToNumOrNull",
                  .takes = "string",
                  .summary = "The same, or NULL.",
                  .example = {"IPv6StringToNumOrNull('x')", "NULL"},
                  .bind = address_reader(TypeId::ipv6, OnBadText::give_null)});
    registry.add({.name = "isIPv4String",
                  .takes = "string",
                  .summary = "Whether it is an IPv4 address.",
                  .example = {"isIPv4String('1.2.3.256')", "0"},
                  .bind = bind_is_address<TypeId::ipv4>});
    registry.add({.name = "isIPv6String",
                  .takes = "string",
                  .summary = "Whether it is an IPv6 address.",
                  .example = {"isIPv6String('::1')", "1"},
                  .bind = bind_is_address<TypeId::ipv6>});
    registry.add({.name = "IPv4ToIPv6",
                  .takes = "IPv4 or UInt32",
                  .summary = "The IPv6 address that stands for it.",
                  .example = {"IPv4ToIPv6(toIPv4('1.2.3.4'))", "::ffff:1.2.3.4"},
                  .bind = bind_ipv4_to_ipv6});
    registry.add({.name = "IPv4CIDRToRange",
                  .takes = "IPv4, prefix length",
                  .summary = "The first and last address of its network.",
                  .example = {"IPv4CIDRToRange(toIPv4('1.2.3.4'), 16)", "('1.2.0.0','1.2.255.255')"},
                  .bind = bind_range<std::uint32_t>});
    registry.add({.name = "IPv6CIDRToRange",
                  .takes = "IPv6, prefix length",
                  .summary = "The first and last address of its network.",
                  .example = {"IPv6CIDRToRange(toIPv6('1::2'), 120)", "('1::','1::ff')"},
                  .bind = bind_range<UInt128>});
    registry.add({.name = "cutIPv6",
                  .takes = "IPv6, bytes of IPv6, bytes of IPv4",
                  .summary = "The text of an address with that many last bytes made zero.",
                  .example = {"cutIPv6(toIPv6('1::2:3'), 2, 0)", "1::2:0"},
                  .bind = bind_cut_ipv6});
    registry.add({.name = "isIPAddressInRange",
                  .takes = "address, network",
                  .summary = "Whether the address is in a network, which is in CIDR notation.",
                  .example = {"isIPAddressInRange('10.1.2.3', '10.0.0.0/8')", "1"},
                  .bind = bind_in_network});
    registry.add({.name = "MACNumToString",
                  .takes = "UInt64",
                  .summary = "The text of a MAC address.",
                  .example = {"MACNumToString(258)", "00:00:00:00:01:02"},
                  .bind = row_kernel<write_mac>});
    registry.add({.name = "MACStringToNum",
                  .takes = "string",
                  .summary = "A MAC address as a number, or 0.",
                  .example = {"MACStringToNum('00:00:00:00:01:02')", "258"},
                  .bind = row_kernel<read_mac<6>>});
    registry.add({.name = "MACStringToOUI",
                  .takes = "string",
                  .summary = "The first three bytes of a MAC address as a number, or 0.",
                  .example = {"MACStringToOUI('00:01:02:03:04:05')", "258"},
                  .bind = row_kernel<read_mac<3>>});
}

}  // namespace howdah
