// Bytes as digits: binary, hexadecimal, Base32, Base58 and Base64.
#include "core/escaping.h"
#include "exec/functions/characters.h"
#include "exec/functions/encodings/value_bytes.h"
#include "exec/functions/strings/sized_strings.h"

namespace howdah {
namespace {

using Text = std::string_view;

/// The digits of a base, and the value of each byte, or -1.
struct Alphabet {
    constexpr explicit Alphabet(Text all, bool any_case = false) : digits(all) {
        values.fill(-1);
        for (std::size_t i = 0; i < all.size(); ++i) {
            values[all[i]] = values[any_case ? ascii_lower(all[i]) : all[i]] = static_cast<std::int8_t>(i);
        }
    }
    constexpr int bits() const { return std::countr_zero(digits.size()); }
    int value_of(unsigned char digit) const { return values[digit]; }

    Text digits;
    std::array<std::int8_t, 256> values = {};
};

constexpr Alphabet binary("01");
constexpr Alphabet hexadecimal("0123456789ABCDEF", true);
constexpr Alphabet base32("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", true);
constexpr Alphabet base58("123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz");
constexpr Alphabet base64("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/");
constexpr Alphabet base64_url("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_");

template <const Alphabet& Base>
constexpr auto digit_pairs = [] {
    std::array<std::array<char, 2>, Base.digits.size() * Base.digits.size()> pairs = {};
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        pairs[i] = {Base.digits[i / Base.digits.size()], Base.digits[i % Base.digits.size()]};
    }
    return pairs;
}();

/// For a base that is a power of two. With `Pads`, `=` fills the last group of digits.
template <const Alphabet& Base, bool Pads>
Vector encode(const Vector& strings) {
    constexpr std::size_t bits = Base.bits();
    constexpr std::size_t step_bytes = bits == 5 ? 5 : 6;  // Whole groups, and whole pairs of digits.
    constexpr std::size_t group_digits = std::lcm(bits, 8) / bits;
    const Rows<Text> texts(strings);
    const auto digits_in = [=](std::size_t row) { return (8 * texts[row].size() + bits - 1) / bits; };
    const auto size_of = [=](std::size_t row) {
        return Pads ? (digits_in(row) + group_digits - 1) / group_digits * group_digits : digits_in(row);
    };
    return sized_strings(strings.size(), size_of, [=](std::size_t row, char* out) {
        const Text text = texts[row];
        char* const digits_end = out + digits_in(row);
        for (std::size_t begin = 0; begin < text.size(); begin += step_bytes) {
            std::uint64_t word = 0;
            std::memcpy(&word, text.data() + begin, sizeof(word));
            word = __builtin_bswap64(word) & ~(UINT64_MAX >> 8 * std::min(text.size() - begin, step_bytes));
            for (std::size_t used = 2 * bits; used <= 8 * step_bytes; used += 2 * bits, out += 2) {
                std::memcpy(out, &digit_pairs<Base>[word >> (64 - used) & (digit_pairs<Base>.size() - 1)], 2);
            }
        }
        if (Pads) {
            std::memset(digits_end, '=', group_digits);
        }
    });
}

/// Reads digits as if `spare` zero bits came first, and drops the bits that fill no byte. False on a bad digit.
template <const Alphabet& Base>
bool decode_digits(StringWriter& out, Text digits, int spare) {
    const std::size_t size = (digits.size() * Base.bits() + spare) / 8;
    char* next = out.extend(size);
    std::uint32_t bits = 0;
    int all_values = 0;
    for (const char digit : digits) {
        all_values |= Base.value_of(digit);
        bits = bits << Base.bits() | Base.value_of(digit);
        spare += Base.bits();
        if (spare >= 8) {
            spare -= 8;
            *next++ = static_cast<char>(bits >> spare);
        }
    }
    out.give_back(all_values < 0 ? size : 0);
    return all_values >= 0;
}

template <const Alphabet& Base>
bool decode_number(StringWriter& out, Text digits) {
    return decode_digits<Base>(out, digits, static_cast<int>(-digits.size() * Base.bits() % 8));
}

template <const Alphabet& Base, bool NeedsPadding>
bool decode_padded(StringWriter& out, Text text) {
    constexpr std::size_t group_digits = std::lcm(Base.bits(), 8) / Base.bits();
    const Text digits = text.substr(0, text.find_last_not_of('=') + 1);
    const bool is_padded = text.size() % group_digits == 0 && text.size() - digits.size() < group_digits;
    return (is_padded || (!NeedsPadding && text == digits)) && digits.size() * Base.bits() % 8 < Base.bits() &&
           decode_digits<Base>(out, digits, 0);
}

/// Changes the base of a big-endian number, keeping its leading zeros. It goes four digits at a time.
template <std::uint64_t From, std::uint64_t To, typename ValueOf, typename DigitOf>
void change_base(StringWriter& out, Text text, ValueOf value_of, DigitOf digit_of) {
    constexpr std::size_t longest = 10'000;  // The work grows with the square.
    constexpr std::uint64_t limb_base = To * To * To * To;
    if (text.size() > longest) {
        throw Error(SqlState::program_limit_exceeded, "Base58 takes at most {} bytes", longest);
    }
    for (; !text.empty() && value_of(text[0]) == 0; text.remove_prefix(1)) {
        out.append(digit_of(0));
    }
    std::array<std::uint32_t, longest / 2> limbs;  // The lowest first.
    std::size_t used = 0;
    for (std::size_t begin = 0; begin < text.size(); begin += 4) {
        std::uint64_t carry = 0;
        std::uint64_t factor = 1;
        for (const char digit : text.substr(begin, 4)) {
            carry = carry * From + value_of(digit);
            factor *= From;
        }
        for (std::size_t i = 0; i < used || carry > 0; ++i, carry /= limb_base) {
            carry += i < used ? limbs[i] * factor : 0;
            limbs[i] = carry % limb_base;
            used = std::max(used, i + 1);
        }
    }
    for (std::size_t i = used; i-- > 0;) {
        for (std::uint64_t place = limb_base / To; place > 0; place /= To) {
            if (i + 1 < used || limbs[i] >= place) {
                out.append(digit_of(limbs[i] / place % To));
            }
        }
    }
}

void encode_base58(StringWriter& out, Text bytes) {
    change_base<256, 58>(
        out, bytes, [](unsigned char byte) { return byte; }, [](std::size_t value) { return base58.digits[value]; });
}

bool decode_base58(StringWriter& out, Text digits) {
    const auto value_of = [](char digit) { return base58.value_of(digit); };
    if (std::ranges::any_of(digits, [&](char digit) { return value_of(digit) < 0; })) {
        return false;
    }
    change_base<58, 256>(out, digits, value_of, [](std::size_t value) { return static_cast<char>(value); });
    return true;
}

using Decode = bool (*)(StringWriter&, Text);

/// What is malformed gives '' if it `forgives`.
BindFunction decoder(Decode decode, bool forgives = false) {
    return [=](const CallSite& call) -> BoundFunction {
        const auto decode_all = [=, name = call.name()](const Vector& texts) {
            StringWriter out(texts.size());
            for (std::size_t row = 0; row < texts.size(); ++row) {
                if (!decode(out, texts.string_at(row)) && !forgives) {
                    throw Error(SqlState::invalid_parameter_value, "function {} cannot decode {}", name,
                                quote_for_message(texts.string_at(row)));
                }
                out.end_row();
            }
            return out.finish();
        };
        call.require(call.size() == 1 && call.type(0).is_string());
        return {.result = TypeId::string,
                .parameters = {TypeId::string},
                .kernel = on_first(decode_all),
                .may_throw = true};
    };
}

template <const Alphabet& Base, bool Pads>
BoundFunction encoder(const CallSite& call) {
    return string_kernel(call, encode<Base, Pads>);
}

/// Floats and Decimals show their memory. The others start at the highest byte; integers, at the highest that is not 0.
Vector shown_bytes(const Vector& values) {
    const TypeId id = values.type().id();
    if (values.type().physical() == Physical::string) {
        return values;
    }
    if (values.type().is_float() || id == TypeId::decimal || id == TypeId::date_time64) {
        return little_endian_bytes(values);
    }
    Vector bytes = big_endian_bytes(values);
    if (id != TypeId::uuid && id != TypeId::ipv6) {
        for (Text& view : std::span(bytes.mutable_values<Text>(), bytes.size())) {
            view.remove_prefix(std::min(view.find_first_not_of('\0'), view.size() - 1));
        }
    }
    return bytes;
}

template <const Alphabet& Base>
BoundFunction bind_digits(const CallSite& call) {
    call.require(call.size() == 1 && !call.type(0).is_nested());
    return {.result = TypeId::string,
            .kernel = on_first([](const Vector& values) { return encode<Base, false>(shown_bytes(values)); })};
}

BoundFunction bind_char(const CallSite& call) {
    call.require(call.size() > 0 && std::ranges::all_of(call.types(), &Type::is_number));
    const auto join = [](Arguments arguments, std::size_t rows) {
        const std::vector<Rows<std::int64_t>> columns(arguments.begin(), arguments.end());
        return sized_strings(
            rows, [&](std::size_t /*row*/) { return columns.size(); },
            [&](std::size_t row, char* out) {
                std::ranges::transform(columns, out,
                                       [row](const auto& column) { return static_cast<char>(column[row]); });
            });
    };
    return {.result = TypeId::string, .parameters = std::vector<Type>(call.size(), TypeId::int64), .kernel = join};
}

}  // namespace

void register_encoding_functions(FunctionRegistry& registry) {
    registry.add({.name = "hex",
                  .takes = "string or number or date",
                  .summary = "Writes each byte as two hexadecimal digits.",
                  .example = {"hex(256)", "0100"},
                  .bind = bind_digits<hexadecimal>});
    registry.add({.name = "unhex",
                  .takes = "string",
                  .summary = "Reads pairs of hexadecimal digits as bytes.",
                  .example = {"unhex('4869')", "Hi"},
                  .bind = decoder(decode_number<hexadecimal>)});
    registry.add({.name = "bin",
                  .takes = "string or number or date",
                  .summary = "Writes each byte as eight binary digits.",
                  .example = {"bin(5)", "00000101"},
                  .bind = bind_digits<binary>});
    registry.add({.name = "unbin",
                  .takes = "string",
                  .summary = "Reads binary digits as bytes.",
                  .example = {"unbin('1000001')", "A"},
                  .bind = decoder(decode_number<binary>)});
    registry.add({.name = "char",
                  .takes = "number, ...",
                  .summary = "A string with a byte for each number.",
                  .example = {"char(72, 105)", "Hi"},
                  .bind = bind_char});
    const auto add_base = [&](const std::string& base, const std::string& hi, const BindFunction& encoding,
                              Decode decode) {
        const auto aliases = [&](const char* alias) {
            return base == "64" ? std::vector<std::string>{alias} : std::vector<std::string>();
        };
        registry.add({.name = "base" + base + "Encode",
                      .aliases = aliases("to_base64"),
                      .takes = "string",
                      .summary = "Writes bytes as Base" + base + ".",
                      .example = {"base" + base + "Encode('Hi?')", hi},
                      .bind = encoding});
        registry.add({.name = "base" + base + "Decode",
                      .aliases = aliases("from_base64"),
                      .takes = "string",
                      .summary = "Reads Base" + base + " as bytes.",
                      .example = {fmt::format("base{}Decode('{}')", base, hi), "Hi?"},
                      .bind = decoder(decode)});
        registry.add({.name = "tryBase" + base + "Decode",
                      .takes = "string",
                      .summary = "The same, or '' if it is malformed.",
                      .example = {"tryBase" + base + "Decode('?')", ""},
                      .bind = decoder(decode, true)});
    };
    add_base("32", "JBUT6===", encoder<base32, true>, decode_padded<base32, true>);
    add_base("58", "RKga", row_kernel<encode_base58>, decode_base58);
    add_base("64", "SGk/", encoder<base64, true>, decode_padded<base64, true>);
    add_base("64URL", "SGk_", encoder<base64_url, false>, decode_padded<base64_url, false>);
}

}  // namespace howdah
