// The parameters of a URL, and percent-encoding.
#include "exec/functions/characters.h"
#include "exec/functions/search/find_bytes.h"
#include "exec/functions/strings/sized_strings.h"

#include "exec/functions/strings/string_lists.h"

namespace howdah {
namespace {

using Text = std::string_view;

Text up_to_next_parameter(Text rest) {
    return {rest.begin(), find_bytes(rest.begin(), rest.end(), '&', '#')};
}

/// From the first `?` or `#` on.
Text parameters_of(Text url) {
    return {find_bytes(url.begin(), url.end(), '?', '#'), url.end()};
}

/// The first `name=value`, or nothing.
Text find_parameter(Text url, Text name) {
    for (const char* mark = parameters_of(url).begin(); mark != url.end();
         mark = find_bytes(mark + 1, url.end(), '?', '&', '#')) {
        if (const Text rest(mark + 1, url.end());
            rest.size() > name.size() && rest[name.size()] == '=' && rest.starts_with(name)) {
            return {rest.begin(), up_to_next_parameter(rest.substr(name.size())).end()};
        }
    }
    return url.substr(0, 0);
}

Text parameter_value(Text url, Text name) noexcept {
    const Text parameter = find_parameter(url, name);
    return parameter.substr(parameter.empty() ? 0 : name.size() + 1);
}

/// Drops a parameter with the `&` after it, or else the one before.
void cut_parameter(StringWriter& out, Text url, Text name) {
    const Text parameter = find_parameter(url, name);
    Text before(url.begin(), parameter.begin());
    Text after(parameter.end(), url.end());
    if (!parameter.empty() && !take(after, "&") && before.ends_with('&')) {
        before.remove_suffix(1);
    }
    out.append(before);
    out.append(after);
}

BoundFunction bind_cut_parameter(const CallSite& call) {
    if (call.type(1).id() != TypeId::array) {
        return row_kernel<cut_parameter>(call);
    }
    call.require(call.size() == 2 && call.is_constant(1) &&
                 (call.type(1).element().is_string() || call.type(1).element().id() == TypeId::nothing));
    const auto cut_all = [](Vector urls, const Vector& names) {
        const Slice list = *names.values<Slice>();
        for (std::uint32_t i = 0; i < list.size; ++i) {
            urls = write_rows<cut_parameter, Text, Text>(
                std::array{urls, names.elements().repeat(list.begin + i, urls.size())}, urls.size());
        }
        return urls;
    };
    return {
        .result = TypeId::string, .parameters = {row_parameter(call, 0, TypeId::string)}, .kernel = on_pair(cut_all)};
}

/// A last parameter counts only if it has a `=`.
template <bool NamesOnly>
void list_parameters(Text url, StringList& parts) {
    for (Text rest = parameters_of(url); !rest.empty();) {
        Text parameter = up_to_next_parameter(rest.substr(1));
        rest.remove_prefix(1 + parameter.size());
        parameter.remove_prefix(parameter.substr(0, parameter.find('=')).rfind('?') + 1);
        if (!rest.empty() || parameter.find('=') != Text::npos) {
            parts.push_back(parameter.substr(0, NamesOnly ? parameter.find('=') : Text::npos));
        }
    }
}

/// In a form, a space is a `+`.
template <bool IsForm>
void decode(StringWriter& out, Text text) {
    char* next = out.extend(text.size());
    char* const end = next + text.size();
    while (!text.empty()) {
        const char* mark = find_bytes(text.begin(), text.end(), '%', IsForm ? '+' : '%');
        next = copy_in_blocks({text.begin(), mark}, next);
        text = {mark, text.end()};
        if (text.size() > 2 && text[0] == '%' && (hex_digit_value(text[1]) | hex_digit_value(text[2])) >= 0) {
            *next++ = static_cast<char>(hex_digit_value(text[1]) * 16 + hex_digit_value(text[2]));
            text.remove_prefix(3);
        } else if (!text.empty()) {
            *next++ = text[0] == '+' ? ' ' : '%';
            text.remove_prefix(1);
        }
    }
    out.give_back(end - next);
}

template <bool IsForm>
void encode(StringWriter& out, Text text) {
    constexpr Text digits = "0123456789ABCDEF";
    char* const begin = out.extend(3 * text.size());
    char* next = begin;
    for (const char byte : text) {
        if (is_ascii_letter(byte) || is_ascii_digit(byte) || byte == '-' || byte == '_' || byte == '.' || byte == '~') {
            *next++ = byte;
        } else if (IsForm && byte == ' ') {
            *next++ = '+';
        } else {
            next = std::ranges::copy(std::array{'%', digits[byte >> 4 & 15], digits[byte & 15]}, next).out;
        }
    }
    out.give_back(begin + 3 * text.size() - next);
}

}  // namespace

void register_url_parameter_functions(FunctionRegistry& registry) {
    registry.add({.name = "extractURLParameter",
                  .takes = "URL, name",
                  .summary = "The value of the first parameter of that name, still encoded.",
                  .example = {"extractURLParameter('/?a=1&b=2', 'b')", "2"},
                  .bind = row_kernel<parameter_value>});
    registry.add({.name = "extractURLParameters",
                  .takes = "URL",
                  .summary = "Each `name=value`.",
                  .example = {"extractURLParameters('/?a=1&b=2')", "['a=1','b=2']"},
                  .bind = list_kernel<list_parameters<false>>});
    registry.add({.name = "extractURLParameterNames",
                  .takes = "URL",
                  .summary = "The name of each parameter.",
                  .example = {"extractURLParameterNames('/?a=1&b=2')", "['a','b']"},
                  .bind = list_kernel<list_parameters<true>>});
    registry.add({.name = "cutURLParameter",
                  .takes = "URL, name or constant array of names",
                  .summary = "Without the first parameter of each name.",
                  .example = {"cutURLParameter('/?a=1&b=2', 'a')", "/?b=2"},
                  .bind = bind_cut_parameter});
    registry.add({.name = "encodeURLComponent",
                  .takes = "string",
                  .summary = "Writes all but letters, digits and `-_.~` as `%XX`.",
                  .example = {"encodeURLComponent('a b')", "a%20b"},
                  .bind = row_kernel<encode<false>>});
    registry.add({.name = "encodeURLFormComponent",
                  .takes = "string",
                  .summary = "The same, with `+` for a space.",
                  .example = {"encodeURLFormComponent('a b')", "a+b"},
                  .bind = row_kernel<encode<true>>});
    registry.add({.name = "decodeURLComponent",
                  .takes = "string",
                  .summary = "Reads each `%XX` as a byte.",
                  .example = {"decodeURLComponent('a%20b')", "a b"},
                  .bind = row_kernel<decode<false>>});
    registry.add({.name = "decodeURLFormComponent",
                  .takes = "string",
                  .summary = "The same, and `+` as a space.",
                  .example = {"decodeURLFormComponent('a+b')", "a b"},
                  .bind = row_kernel<decode<true>>});
}

}  // namespace howdah
