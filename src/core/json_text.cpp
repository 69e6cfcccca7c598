#include "core/json_text.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/ascii.h"
#include "core/big_decimal.h"
#include "core/error.h"

namespace howdah::json_text {
namespace {

constexpr std::size_t max_depth = 512;
constexpr std::string_view escape_letters = "\"\\bfnrt/";
constexpr std::string_view escaped_characters = "\"\\\b\f\n\r\t/";

/// Takes pieces from the front of a text. Each `skip` says whether it found a well-formed one.
class Scanner {
public:
    explicit Scanner(std::string_view text) : rest_(trim_spaces(text)) {}

    bool at_end() const { return rest_.empty(); }

    bool skip_symbol(char symbol) {
        skip_spaces();
        return skip_one_of({&symbol, 1});
    }

    bool skip_value(std::size_t depth = 0) {
        if (skip_symbol('[')) {
            return skip_items(']', depth + 1);
        }
        if (skip_symbol('{')) {
            return skip_items('}', depth + 1);
        }
        return rest_.starts_with('"') ? skip_string() : skip("true") || skip("false") || skip("null") || skip_number();
    }

    /// Empty at the end of an array or an object.
    std::string_view take_item() {
        skip_spaces();
        skip_one_of(",:");
        skip_spaces();
        const char* begin = rest_.begin();
        skip_value();
        return {begin, rest_.begin()};
    }

private:
    void skip_spaces() {
        while (!rest_.empty() && (rest_[0] == ' ' || rest_[0] == '\n' || rest_[0] == '\t' || rest_[0] == '\r')) {
            rest_.remove_prefix(1);
        }
    }

    bool skip(std::string_view word) {
        const bool found = rest_.starts_with(word);
        rest_.remove_prefix(found ? word.size() : 0);
        return found;
    }

    bool skip_one_of(std::string_view characters) {
        const bool found = !rest_.empty() && std::ranges::find(characters, rest_[0]) != characters.end();
        rest_.remove_prefix(found ? 1 : 0);
        return found;
    }

    bool skip_digits() {
        const auto count = std::ranges::find_if_not(rest_, is_ascii_digit) - rest_.begin();
        rest_.remove_prefix(count);
        return count > 0;
    }

    bool skip_number() {
        skip("-");
        if (!(skip("0") || skip_digits()) || (skip(".") && !skip_digits())) {
            return false;
        }
        if (!skip_one_of("eE")) {
            return true;
        }
        skip_one_of("+-");
        return skip_digits();
    }

    bool skip_escape() {
        constexpr std::string_view hex = "0123456789abcdefABCDEF";
        return skip("u") ? skip_one_of(hex) && skip_one_of(hex) && skip_one_of(hex) && skip_one_of(hex)
                         : skip_one_of(escape_letters);
    }

    bool skip_string() {
        const auto is_special = [](unsigned char byte) { return byte == '"' || byte == '\\' || byte < ' '; };
        for (bool is_open = skip_symbol('"'); is_open; is_open = skip("\\") && skip_escape()) {
            rest_.remove_prefix(std::ranges::find_if(rest_, is_special) - rest_.begin());
            if (skip("\"")) {
                return true;
            }
        }
        return false;
    }

    bool skip_items(char closer, std::size_t depth) {
        if (depth > max_depth) {
            throw Error(SqlState::statement_too_complex, "JSON is nested more than {} levels deep", max_depth);
        }
        if (skip_symbol(closer)) {
            return true;
        }
        do {
            if ((closer == '}' && !(skip_string() && skip_symbol(':'))) || !skip_value(depth)) {
                return false;
            }
        } while (skip_symbol(','));
        return skip_symbol(closer);
    }

    std::string_view rest_;
};

/// Of a `\uXXXX` at the start of `text`, which it removes; else 0.
std::int32_t take_code_unit(std::string_view& text) {
    std::int32_t unit = 0;
    if (text.starts_with("\\u") && text.size() >= 6) {
        std::from_chars(text.begin() + 2, text.begin() + 6, unit, 16);
        text.remove_prefix(6);
    }
    return unit;
}

std::int32_t take_code_point(std::string_view& text) {
    const std::int32_t first = take_code_unit(text);
    if (first == 0) {
        throw Error(SqlState::untranslatable_character, "unsupported Unicode escape sequence")
            .with_detail("\\u0000 cannot be converted to text.");
    }
    if ((first & 0xF800) != 0xD800) {
        return first;
    }
    const std::int32_t second = take_code_unit(text);
    if (first >= 0xDC00 || (second & 0xFC00) != 0xDC00) {
        throw Error(SqlState::invalid_text_representation, "invalid input syntax for type json")
            .with_detail("A Unicode surrogate lacks its other half.");
    }
    return 0x10000 + ((first & 0x3FF) << 10 | (second & 0x3FF));
}

/// Calls `visit(quoted key, value)`.
template <typename Visitor>
void for_each_member(std::string_view json, Visitor visit) {
    Scanner scanner(json);
    if (scanner.skip_symbol('{')) {
        for (std::string_view key = scanner.take_item(); !key.empty(); key = scanner.take_item()) {
            visit(key, scanner.take_item());
        }
    }
}

BigDecimal number_of(std::string_view json) {
    return BigDecimal::parse(trim_spaces(json)).value_or(BigDecimal());
}

void append_order_key(std::string& key, std::string_view json) {
    const auto append_count = [&](std::size_t count) { key += fmt::format("{:08x}", count); };
    const Kind kind = kind_of(json);
    key += static_cast<char>(kind);
    if (kind == Kind::array) {
        const std::vector<std::string_view> elements = elements_of(json);
        append_count(elements.size());
        std::ranges::for_each(elements, [&](std::string_view element) { append_order_key(key, element); });
    } else if (kind == Kind::object) {
        const std::vector<Member> members = members_of(json);
        append_count(members.size());
        for (const Member& member : members) {
            append_order_key((key += member.key) += '\0', member.value);
        }
    } else if (kind == Kind::number) {
        key += BigDecimal::without_scale(number_of(json).pack());
    } else {
        (key += kind == Kind::string ? unquoted(json) : std::string(json)) += '\0';
    }
}

}  // namespace

bool is_valid(std::string_view text) {
    Scanner scanner(text);
    return scanner.skip_value() && scanner.at_end();
}

Kind kind_of(std::string_view json) {
    json = trim_spaces(json);
    switch (json.empty() ? 'n' : json[0]) {  // The type's default has no text.
        case 'n': return Kind::null;
        case '"': return Kind::string;
        case 't':
        case 'f': return Kind::boolean;
        case '[': return Kind::array;
        case '{': return Kind::object;
        default: return Kind::number;
    }
}

std::string unquoted(std::string_view json) {
    json = trim_spaces(json);
    std::string_view rest = json.substr(1, json.size() - 2);
    std::string text;
    while (!rest.empty()) {
        if (rest.starts_with("\\u")) {
            std::array<utf8proc_uint8_t, 4> bytes{};
            text.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(take_code_point(rest), bytes.data()));
        } else if (rest.starts_with('\\') && rest.size() > 1 && escape_letters.find(rest[1]) != escape_letters.npos) {
            text += escaped_characters[escape_letters.find(rest[1])];
            rest.remove_prefix(2);
        } else {
            const std::string_view plain = rest.substr(0, rest.find('\\', 1));
            text += plain;
            rest.remove_prefix(plain.size());
        }
    }
    return text;
}

std::vector<std::string_view> elements_of(std::string_view json) {
    std::vector<std::string_view> elements;
    if (Scanner scanner(json); scanner.skip_symbol('[')) {
        for (std::string_view element = scanner.take_item(); !element.empty(); element = scanner.take_item()) {
            elements.push_back(element);
        }
    }
    return elements;
}

std::vector<Member> members_of(std::string_view json) {
    std::vector<Member> members;
    for_each_member(json,
                    [&](std::string_view key, std::string_view value) { members.push_back({unquoted(key), value}); });
    return members;
}

std::optional<std::string_view> find_member(std::string_view json, std::string_view key) {
    std::optional<std::string_view> found;
    for_each_member(json, [&](std::string_view quoted, std::string_view value) {
        const bool has_escapes = quoted.find('\\') != std::string_view::npos;
        if (has_escapes ? unquoted(quoted) == key : quoted.substr(1, quoted.size() - 2) == key) {
            found = value;
        }
    });
    return found;
}

std::string normalized(std::string_view json) {
    std::string text;
    switch (kind_of(json)) {
        case Kind::string: append_quoted(text, unquoted(json)); return text;
        case Kind::number: return number_of(json).text();
        case Kind::array: {
            const std::vector<std::string_view> elements = elements_of(json);
            std::vector<std::string> normal(elements.size());
            std::ranges::transform(elements, normal.begin(), normalized);
            return normal_array({normal.begin(), normal.end()});
        }
        case Kind::object: {
            std::vector<Member> members = members_of(json);
            std::vector<std::string> normal(members.size());
            for (std::size_t i = 0; i < members.size(); ++i) {
                normal[i] = normalized(members[i].value);
                members[i].value = normal[i];
            }
            return normal_object(std::move(members));
        }
        default: return std::string(trim_spaces(json));
    }
}

std::string normal_array(const std::vector<std::string_view>& elements) {
    return fmt::format("[{}]", fmt::join(elements, ", "));
}

std::string normal_object(std::vector<Member> members) {
    std::ranges::stable_sort(
        members, {}, [](const Member& member) { return std::pair(member.key.size(), std::string_view(member.key)); });
    std::string text = "{";
    for (std::size_t i = 0; i < members.size(); ++i) {
        if (i + 1 == members.size() || members[i].key != members[i + 1].key) {
            append_quoted(text += text.size() > 1 ? ", " : "", members[i].key);
            (text += ": ") += members[i].value;
        }
    }
    return text += '}';
}

void append_quoted(std::string& out, std::string_view text) {
    out += '"';
    for (const char character : text) {
        if (static_cast<unsigned char>(character) >= ' ' && character != '"' && character != '\\') {
            out += character;
        } else if (const std::size_t escape = escaped_characters.find(character); escape != std::string_view::npos) {
            (out += '\\') += escape_letters[escape];
        } else {
            out += fmt::format("\\u{:04x}", static_cast<int>(character));
        }
    }
    out += '"';
}

std::string order_key(std::string_view json) {
    std::string key;
    if (json != "[]") {  // To PostgreSQL, this one is less than all others.
        append_order_key(key, json);
    }
    return key;
}

}  // namespace howdah::json_text
