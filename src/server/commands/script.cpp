#include "server/commands/script.h"

#include <algorithm>

#include "core/ascii.h"

namespace howdah {
namespace {

using Text = std::string_view;

/// The length of the quoted text or the comment at the start of `rest`; or 1. More than `rest` has, if it is not
/// closed.
std::size_t length_of_token(Text rest) {
    const auto through = [&](Text closer) { return std::min(rest.find(closer, 2), rest.size()) + closer.size(); };
    if (rest.starts_with("--")) {
        return std::min(through("\n"), rest.size());
    }
    if (rest.starts_with("/*") || rest.starts_with("$$")) {
        return through(rest[0] == '$' ? "$$" : "*/");
    }
    if (rest[0] != '\'' && rest[0] != '"' && rest[0] != '`') {
        return 1;
    }
    std::size_t end = 1;
    while (end < rest.size() && rest[end] != rest[0]) {
        end += rest[end] == '\\' ? 2 : 1;
    }
    return end + 1;
}

}  // namespace

Script cut_script(Text text) {
    Script script;
    std::size_t begin = 0;
    for (std::size_t next = 0; next < text.size();) {
        const Text rest = text.substr(next);
        if (rest.starts_with("\\G")) {
            script.pieces.push_back({text.substr(begin, next - begin), true});
            script.is_complete = true;
            next += 2;
            begin = next;
            continue;
        }
        next += length_of_token(rest);
        const bool is_comment = rest.starts_with("--") || (rest.starts_with("/*") && next <= text.size());
        if (!is_ascii_space(rest[0]) && !is_comment) {
            script.is_complete = rest[0] == ';';
        }
    }
    script.pieces.push_back({text.substr(begin)});
    return script;
}

}  // namespace howdah
