// Bytes as hexadecimal and Base64 text.
#include "exec/functions/characters.h"
#include "exec/functions/row_kernel.h"

namespace howdah {
namespace {

using Text = std::string_view;

constexpr Text base64_digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void hex(StringWriter& out, Text bytes) {
    constexpr Text digits = "0123456789ABCDEF";
    char* next = out.extend(2 * bytes.size());
    for (const unsigned char byte : bytes) {
        *next++ = digits[byte >> 4];
        *next++ = digits[byte & 15];
    }
}

/// Floats and Decimals show their memory. The others start at the highest byte; integers, at the highest that is not 0.
Vector hex_of_numbers(const Vector& numbers) {
    const Type& type = numbers.type();
    const std::size_t stride = width_of(type);
    const std::size_t width = type.id() == TypeId::decimal && type.precision() <= 9 ? 4 : stride;
    const bool shows_memory = type.is_float() || type.id() == TypeId::decimal || type.id() == TypeId::date_time64;
    const bool drops_zeros = !shows_memory && width < 16 && type.id() != TypeId::ipv4;
    const Vector flat = numbers.flatten();
    StringWriter out(flat.size());
    for (std::size_t row = 0; row < flat.size(); ++row) {
        std::string bytes(flat.values<char>() + row * stride, width);
        if (!shows_memory) {
            std::ranges::reverse(bytes);
        }
        hex(out, Text(bytes).substr(drops_zeros ? std::min(bytes.find_first_not_of('\0'), width - 1) : 0));
        out.end_row();
    }
    return out.finish();
}

BoundFunction bind_hex(const CallSite& call) {
    call.require(call.size() == 1 && !call.type(0).is_nested());
    if (call.type(0).id() == TypeId::aggregate_function) {
        return {.result = TypeId::string, .kernel = write_rows<hex, Text>};
    }
    return call.type(0).is_string() ? row_kernel<hex>(call)
                                    : BoundFunction{.result = TypeId::string, .kernel = on_first(hex_of_numbers)};
}

int hex_digit(char digit) {
    const std::size_t value = Text("0123456789abcdef").find(ascii_lower(digit));
    if (value == Text::npos) {
        throw Error(SqlState::invalid_parameter_value,
                    "the argument of unhex has a byte that is not a hexadecimal digit");
    }
    return value;
}

void unhex(StringWriter& out, Text digits) {
    if (digits.size() % 2 == 1) {
        out.append(static_cast<char>(hex_digit(digits[0])));
    }
    for (std::size_t i = digits.size() % 2; i < digits.size(); i += 2) {
        out.append(static_cast<char>(hex_digit(digits[i]) * 16 + hex_digit(digits[i + 1])));
    }
}

void base64_encode(StringWriter& out, Text bytes) {
    for (std::size_t begin = 0; begin < bytes.size(); begin += 3) {
        const Text group = bytes.substr(begin, 3);
        std::uint32_t bits = 0;
        for (std::size_t i = 0; i < 3; ++i) {
            bits = bits << 8 | (i < group.size() ? static_cast<unsigned char>(group[i]) : 0);
        }
        for (std::size_t i = 0; i < 4; ++i) {
            out.append(i <= group.size() ? base64_digits[bits >> (18 - 6 * i) & 63] : '=');
        }
    }
}

void base64_decode(StringWriter& out, Text text) {
    const Text digits = text.substr(0, text.find_last_not_of('=') + 1);
    if (digits.size() % 4 == 1 || digits.find_first_not_of(base64_digits) != Text::npos) {
        throw Error(SqlState::invalid_parameter_value, "the argument of base64Decode is not Base64");
    }
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < digits.size(); ++i) {
        bits = bits << 6 | base64_digits.find(digits[i]);
        if (i % 4 != 0) {
            out.append(static_cast<char>(bits >> (6 - 2 * (i % 4))));
        }
    }
}

}  // namespace

void register_encoding_functions(FunctionRegistry& registry) {
    registry.add({.name = "hex",
                  .takes = "string or number or date",
                  .summary = "Writes each byte as two hexadecimal digits.",
                  .example = {"hex(256)", "0100"},
                  .bind = bind_hex});
    registry.add({.name = "unhex",
                  .takes = "string",
                  .summary = "Reads pairs of hexadecimal digits as bytes.",
                  .example = {"unhex('4869')", "Hi"},
                  .bind = row_kernel<unhex>});
    registry.add({.name = "base64Encode",
                  .aliases = {"to_base64"},
                  .takes = "string",
                  .summary = "Writes bytes as Base64.",
                  .example = {"base64Encode('Hi')", "SGk="},
                  .bind = row_kernel<base64_encode>});
    registry.add({.name = "base64Decode",
                  .aliases = {"from_base64"},
                  .takes = "string",
                  .summary = "Reads Base64 as bytes.",
                  .example = {"base64Decode('SGk=')", "Hi"},
                  .bind = row_kernel<base64_decode>});
}

}  // namespace howdah
