// The text in XML and HTML.
#include <charconv>

#include "exec/functions/characters.h"
#include "exec/functions/row_kernel.h"
#include "exec/functions/strings/unicode.h"

namespace howdah {
namespace {

using Text = std::string_view;
using Entities = std::unordered_map<Text, std::array<CodePoint, 2>>;

Entities read_entities(Text list) {
    Entities entities;
    while (!list.empty()) {
        const std::size_t equals = list.find('=');
        auto& points = entities[list.substr(0, equals)];
        const char* end = std::from_chars(list.begin() + equals + 1, list.end(), points[0], 16).ptr;
        end = *end == ',' ? std::from_chars(end + 1, list.end(), points[1], 16).ptr : end;
        list = {end + 1, list.end()};
    }
    return entities;
}

const Entities& xml_entities() {
    static const Entities entities = read_entities("amp=26 apos=27 gt=3e lt=3c quot=22 ");
    return entities;
}

const Entities& html_entities() {
    static const Entities entities = read_entities(
#include "exec/functions/web/html_entities.inc"
    );
    return entities;
}

/// Writes what `name`, which stood between `&` and `;`, stands for. False if it is unknown.
bool write_entity(StringWriter& out, Text name, const Entities& entities) {
    if (take(name, "#")) {
        const int base = take(name, "x") || take(name, "X") ? 16 : 10;
        std::uint32_t point = 0;
        const auto [end, failure] = std::from_chars(name.begin(), name.end(), point, base);
        const bool is_valid = failure == std::errc() && end == name.end() && point <= 0x10FFFF;
        if (is_valid) {
            append_code_point(out, static_cast<CodePoint>(point));
        }
        return is_valid;
    }
    const auto found = entities.find(name);
    for (std::size_t i = 0; found != entities.end() && i < 2 && found->second[i] != 0; ++i) {
        append_code_point(out, found->second[i]);
    }
    return found != entities.end();
}

template <const Entities& (*Known)()>
void decode_entities(StringWriter& out, Text text) {
    constexpr std::size_t longest_name = 32;
    for (std::size_t start = 0; (start = text.find('&')) != Text::npos;) {
        out.append(text.substr(0, start));
        text.remove_prefix(start + 1);
        const std::size_t size = text.substr(0, longest_name + 1).find(';');
        if (size != Text::npos && write_entity(out, text.substr(0, size), Known())) {
            text.remove_prefix(size + 1);
        } else {
            out.append('&');
        }
    }
    out.append(text);
}

void encode_xml(StringWriter& out, Text text) {
    for (const char byte : text) {
        switch (byte) {
            case '&': out.append("&amp;"); break;
            case '<': out.append("&lt;"); break;
            case '>': out.append("&gt;"); break;
            case '"': out.append("&quot;"); break;
            case '\'': out.append("&apos;"); break;
            default: out.append(byte);
        }
    }
}

/// Drops all up to and with `end`, or all if there is none, and returns what came before it.
Text take_through(Text& rest, Text end) {
    const Text before = rest.substr(0, rest.find(end));
    rest.remove_prefix(std::min(before.size() + end.size(), rest.size()));
    return before;
}

void skip_spaces(Text& rest) {
    rest = {std::ranges::find_if_not(rest, is_ascii_space), rest.end()};
}

/// Drops a whole `script` or `style` element, if `rest` starts with one.
bool skip_code(Text& rest, Text name) {
    Text tag = rest.substr(1);
    if (!take(tag, name) || tag.empty() || (tag[0] != '>' && !is_ascii_space(tag[0]))) {
        return false;
    }
    for (take_through(rest, ">"); !rest.empty();) {
        take_through(rest, "<");
        if (take(rest, "![CDATA[")) {
            take_through(rest, "]]>");
        } else if (take(rest, "/") && take(rest, name)) {
            skip_spaces(rest);
            if (take(rest, ">")) {
                break;
            }
        }
    }
    return true;
}

/// Tags and white space become single spaces between texts. CDATA is copied as it is, with no space before it.
void extract_text(StringWriter& out, Text html) {
    bool ends_in_text = false;
    bool owes_space = false;
    while (!html.empty()) {
        if (take(html, "<![CDATA[")) {
            const Text data = take_through(html, "]]>");
            out.append(data);
            ends_in_text = data.empty() ? ends_in_text : data.back() != ' ';
            owes_space = true;
        } else if (html[0] == '<') {
            if (!skip_code(html, "script") && !skip_code(html, "style")) {
                take_through(html, html.starts_with("<!--") ? "-->" : ">");
            }
            owes_space = true;
        } else if (is_ascii_space(html[0])) {
            skip_spaces(html);
            owes_space = true;
        } else {
            out.append(std::exchange(ends_in_text, true) && owes_space ? " " : "");
            owes_space = false;
            out.append(html[0]);
            html.remove_prefix(1);
        }
    }
}

}  // namespace

void register_markup_functions(FunctionRegistry& registry) {
    registry.add({.name = "encodeXMLComponent",
                  .takes = "string",
                  .summary = "Writes `<`, `>`, `&` and quotes as entities.",
                  .example = {"encodeXMLComponent('a<b')", "a&lt;b"},
                  .bind = row_kernel<encode_xml>});
    registry.add({.name = "decodeXMLComponent",
                  .takes = "string",
                  .summary = "Reads XML's entities and numbered characters.",
                  .example = {"decodeXMLComponent('a&lt;&#98;')", "a<b"},
                  .bind = row_kernel<decode_entities<xml_entities>>});
    registry.add({.name = "decodeHTMLComponent",
                  .takes = "string",
                  .summary = "Reads HTML's entities and numbered characters.",
                  .example = {"decodeHTMLComponent('caf&eacute;')", "café"},
                  .bind = row_kernel<decode_entities<html_entities>>});
    registry.add({.name = "extractTextFromHTML",
                  .takes = "string",
                  .summary = "The text without tags, comments, scripts and styles. Entities stay.",
                  .example = {"extractTextFromHTML('<p>a<br>b</p>')", "a b"},
                  .bind = row_kernel<extract_text>});
}

}  // namespace howdah
