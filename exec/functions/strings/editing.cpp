// Changing the characters of a string, and picking parts of it by what it holds.
#include "exec/functions/characters.h"
#include "exec/functions/strings/sized_strings.h"
#include "exec/functions/strings/unicode.h"

namespace howdah {
namespace {

using Text = std::string_view;

void check_translation(std::size_t from_size, std::size_t to_size) {
    if (from_size < to_size) {
        throw Error(SqlState::invalid_parameter_value,
                    "the second argument of translate must not be shorter than the third");
    }
}

BoundFunction bind_translate(const CallSite& call) {
    const std::vector<Type> parameters = row_parameters<Text, Text, Text>(call);
    const std::string from = call.constant_string(1);
    const std::string to = call.constant_string(2);
    call.require(std::ranges::none_of(from + to, [](char byte) { return (byte & 0x80) != 0; }));
    check_translation(from.size(), to.size());
    std::array<std::int16_t, 256> table = {};  // -1 for a byte that is dropped.
    std::iota(table.begin(), table.end(), 0);
    for (std::size_t i = 0; i < from.size(); ++i) {
        table[from[i]] = i < to.size() ? to[i] : -1;
    }
    const auto replace = [table](const Vector& strings) {
        const Rows<Text> texts(strings);
        return sized_strings(
            strings.size(), [=](std::size_t row) { return texts[row].size(); },
            [&](std::size_t row, char* out) {
                std::ranges::transform(texts[row], out,
                                       [&](unsigned char byte) { return static_cast<char>(table[byte]); });
            });
    };
    if (from.size() == to.size()) {
        return keeping_fixed_length(call,
                                    {.result = TypeId::string, .parameters = parameters, .kernel = on_first(replace)});
    }
    const auto translate = [table](const Vector& texts) {
        StringWriter out(texts.size());
        for (std::size_t row = 0; row < texts.size(); ++row) {
            const Text text = texts.string_at(row);
            char* bytes = out.extend(text.size());
            std::size_t size = 0;
            for (const unsigned char byte : text) {
                bytes[size] = static_cast<char>(table[byte]);
                size += table[byte] >= 0 ? 1 : 0;
            }
            out.give_back(text.size() - size);
            out.end_row();
        }
        return out.finish();
    };
    return {.result = TypeId::string, .parameters = parameters, .kernel = on_first(translate)};
}

void translate_code_points(StringWriter& out, Text text, Text from, Text to) {
    while (!text.empty()) {
        const Text character = text.substr(0, code_point_bytes(text, 1));
        const std::size_t found = from.find(character);
        const std::size_t index = found == Text::npos ? 0 : count_code_points(from.substr(0, found));
        out.append(found == Text::npos ? character : cut<CodePoints>(to, index, index + 1));
        text.remove_prefix(character.size());
    }
}

/// On the Postgres port it knows all characters, as `upper` does.
BoundFunction bind_translate_by_port(const CallSite& call) {
    return call.settings().postgres_manners ? row_kernel<translate_code_points>(call) : bind_translate(call);
}

template <typename Unit>
void overlay(StringWriter& out, Text text, Text insert, std::int64_t offset, std::optional<std::int64_t> length) {
    const Int128 size = Unit::count(text);
    const Int128 begin = offset > 0 ? offset - 1 : std::max<Int128>(size + offset, 0);
    out.append(cut<Unit>(text, 0, begin));
    out.append(insert);
    out.append(cut<Unit>(text, begin + (length.value_or(-1) >= 0 ? *length : Unit::count(insert)), size));
}

BoundFunction bind_overlay(const CallSite& call) {
    return call.settings().postgres_manners ? row_kernel<overlay<CodePoints>>(call) : row_kernel<overlay<Bytes>>(call);
}

template <typename Unit>
Text substring_index(Text text, Text delimiter, std::int64_t count) {
    if (Unit::count(delimiter) != 1) {
        throw Error(SqlState::invalid_parameter_value, "the delimiter of substringIndex must be one character");
    }
    if (count >= 0) {
        std::size_t end = count == 0 ? 0 : text.find(delimiter);
        for (; count > 1 && end != Text::npos; --count) {
            end = text.find(delimiter, end + delimiter.size());
        }
        return text.substr(0, end);
    }
    std::size_t place = text.size();
    for (; count < 0; ++count) {
        place = text.substr(0, place).rfind(delimiter);
        if (place == Text::npos) {
            return text;
        }
    }
    return text.substr(place + delimiter.size());
}

void append_if_absent(StringWriter& out, Text text, Text last) {
    if (last.size() != 1) {
        throw Error(SqlState::invalid_parameter_value,
                    "the second argument of appendTrailingCharIfAbsent must be one byte");
    }
    out.append(text);
    out.append(text.empty() || text.ends_with(last) ? "" : last);
}

Text base_name(Text path) noexcept {
    return {std::find_if(path.rbegin(), path.rend(), [](char byte) { return byte == '/' || byte == '\\'; }).base(),
            path.end()};
}

Text first_line(Text text) noexcept {
    return {text.begin(), std::ranges::find_if(text, [](char byte) { return byte == '\n' || byte == '\r'; })};
}

std::int8_t compare_substrings(Text left, Text right, std::uint64_t left_offset, std::uint64_t right_offset,
                               std::uint64_t size) noexcept {
    const auto part = [size](Text text, std::size_t offset) {
        return text.substr(std::min(offset, text.size()), size);
    };
    return std::clamp(part(left, left_offset).compare(part(right, right_offset)), -1, 1);
}

BoundFunction bind_compare_substrings(const CallSite& call) {
    call.require(std::ranges::none_of(call.types(), &Type::is_signed));
    return row_kernel<compare_substrings>(call);
}

void quote_meta(StringWriter& out, Text text) {
    static constexpr Text special("\0\\|()^$.[]?*+{:-", 16);
    for (const char byte : text) {
        if (!is_token_byte(byte) && special.find(byte) != Text::npos) {
            out.append('\\');
        }
        out.append(byte);
    }
}

/// As in ClickHouse, an H or a W parts equal codes as a vowel does.
void soundex(StringWriter& out, Text text) {
    constexpr Text codes = "01230120022455012623010202";
    char* code = out.extend(4);
    std::fill_n(code, 4, '0');
    std::size_t size = 0;
    char before = 0;
    for (const char byte : text) {
        if (!is_ascii_letter(byte) || size == 4) {
            continue;
        }
        const char digit = codes[ascii_lower(byte) - 'a'];
        if (size == 0 || (digit != '0' && digit != before)) {
            code[size] = size == 0 ? ascii_upper(byte) : digit;
            ++size;
        }
        before = digit;
    }
}

}  // namespace

void register_editing_functions(FunctionRegistry& registry) {
    registry.add({.name = "translate",
                  .takes = "string, ASCII from, ASCII to",
                  .summary = "Replaces each byte of `from` by the one at its place in `to`, or drops it. On the "
                             "Postgres port it is translateUTF8.",
                  .example = {"translate('12345', '143', 'ax')", "a2x5"},
                  .bind = bind_translate_by_port});
    registry.add({.name = "translateUTF8",
                  .takes = "string, from, to",
                  .summary = "As translate, by code points.",
                  .example = {"translateUTF8('café', 'éc', 'eC')", "Cafe"},
                  .bind = row_kernel<translate_code_points>});
    registry.add({.name = "overlay",
                  .takes = "string, insert, offset[, length]",
                  .summary = "Writes over the bytes from an offset, counted from 1, or from the end if negative.",
                  .example = {"overlay('Txxxxas', 'hom', 2, 4)", "Thomas"},
                  .bind = bind_overlay});
    registry.add({.name = "overlayUTF8",
                  .takes = "string, insert, offset[, length]",
                  .summary = "As overlay, in code points.",
                  .example = {"overlayUTF8('été', 'a', 3)", "éta"},
                  .bind = row_kernel<overlay<CodePoints>>});
    registry.add({.name = "substringIndex",
                  .aliases = {"substring_index"},
                  .takes = "string, one byte, count",
                  .summary = "What is before that many delimiters; if negative, after that many from the end.",
                  .example = {"substringIndex('a.b.c', '.', -2)", "b.c"},
                  .bind = row_kernel<substring_index<Bytes>>});
    registry.add({.name = "substringIndexUTF8",
                  .takes = "string, one code point, count",
                  .summary = "As substringIndex.",
                  .example = {"substringIndexUTF8('a·b·c', '·', 2)", "a·b"},
                  .bind = row_kernel<substring_index<CodePoints>>});
    registry.add({.name = "appendTrailingCharIfAbsent",
                  .takes = "string, one byte",
                  .summary = "Appends the byte, unless the string is empty or ends with it.",
                  .example = {"appendTrailingCharIfAbsent('docs', '/')", "docs/"},
                  .bind = row_kernel<append_if_absent>});
    registry.add({.name = "basename",
                  .takes = "string",
                  .summary = "What follows the last slash or backslash.",
                  .example = {"basename('/usr/bin')", "bin"},
                  .bind = row_kernel<base_name>});
    registry.add({.name = "firstLine",
                  .takes = "string",
                  .summary = "What comes before the first line break.",
                  .example = {"firstLine(char(97, 10, 98))", "a"},
                  .bind = row_kernel<first_line>});
    registry.add({.name = "compareSubstrings",
                  .takes = "string, string, offset, offset, length",
                  .summary = "-1, 0 or 1, as the bytes from those offsets, counted from 0, compare.",
                  .example = {"compareSubstrings('xab', 'ac', 1, 0, 2)", "-1"},
                  .bind = bind_compare_substrings});
    registry.add({.name = "regexpQuoteMeta",
                  .takes = "string",
                  .summary = "Puts a backslash before each byte that has a meaning in a regular expression.",
                  .example = {"regexpQuoteMeta('1+1')", "1\\+1"},
                  .bind = row_kernel<quote_meta>});
    registry.add({.name = "soundex",
                  .takes = "string",
                  .summary = "A code of four characters that English names of like sound share.",
                  .example = {"soundex('Robert')", "R163"},
                  .bind = row_kernel<soundex>});
}

}  // namespace howdah
