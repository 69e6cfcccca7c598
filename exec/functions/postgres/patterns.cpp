// Rewrites SQL's own patterns, those of `LIKE ... ESCAPE` and `SIMILAR TO`, for `like` and `match`.
#include "exec/functions/characters.h"
#include "exec/functions/postgres/families.h"
#include "exec/functions/row_kernel.h"

namespace howdah {
namespace {

using Text = std::string_view;

/// Calls `use(byte, is_escaped)` for each byte of the pattern that is not its escape.
void for_each_byte(Text pattern, Text escape, const std::function<void(char, bool)>& use) {
    if (count_code_points(escape) > 1) {
        throw Error(SqlState::invalid_escape_sequence, "an escape string must be empty or one character");
    }
    for (; !pattern.empty(); pattern.remove_prefix(1)) {
        const bool is_escaped = !escape.empty() && pattern.starts_with(escape);
        pattern.remove_prefix(is_escaped ? escape.size() : 0);
        if (pattern.empty()) {
            throw Error(SqlState::invalid_escape_sequence, "a pattern must not end with its escape character");
        }
        use(pattern[0], is_escaped);
    }
}

void like_escape(StringWriter& out, Text pattern, Text escape) {
    for_each_byte(pattern, escape, [&](char byte, bool is_escaped) {
        if (byte == '\\' || (is_escaped && (byte == '%' || byte == '_'))) {
            out.append('\\');
        }
        out.append(byte);
    });
}

void similar_to_escape(StringWriter& out, Text pattern, std::optional<Text> escape) {
    std::size_t open_brackets = 0;
    out.append("^(?:");
    for_each_byte(pattern, escape.value_or("\\"), [&](char byte, bool is_escaped) {
        const bool is_outside = open_brackets == 0;
        if (is_escaped || byte == '\\' || (is_outside && Text(".^$").find(byte) != Text::npos)) {
            out.append(static_cast<unsigned char>(byte) < 0x80 ? "\\" : "");
            out.append(byte);
        } else if (is_outside && (byte == '%' || byte == '_')) {
            out.append(byte == '%' ? ".*" : ".");
        } else {
            open_brackets += byte == '[' ? 1 : 0;
            open_brackets -= byte == ']' && !is_outside ? 1 : 0;
            out.append(byte);
        }
    });
    out.append(")$");
}

}  // namespace

void register_postgres_pattern_functions(FunctionRegistry& registry) {
    registry.add({.name = "like_escape",
                  .takes = "pattern, escape",
                  .summary = "`LIKE pattern ESCAPE escape`: the same pattern with the backslash as its escape.",
                  .example = {"like('5%', like_escape('5!%', '!'))", "1"},
                  .bind = row_kernel<like_escape>});
    registry.add({.name = "similar_to_escape",
                  .takes = "pattern[, escape]",
                  .summary = "The regular expression that a pattern of `SIMILAR TO` stands for.",
                  .example = {"similar_to_escape('a_%')", "^(?:a..*)$"},
                  .bind = row_kernel<similar_to_escape>});
}

}  // namespace howdah
