#include "exec/functions/search/like_pattern.h"

#include "exec/functions/kernel.h"
#include "exec/functions/search/substring_search.h"

namespace howdah {

LikePattern::LikePattern(std::string_view pattern, bool ignores_case) : pieces_(1) {
    std::string expression = ignores_case ? "(?i)^" : "^";
    bool needs_regex = ignores_case;
    for (std::size_t i = 0; i < pattern.size(); ++i) {
        if (pattern[i] == '%' || pattern[i] == '_') {
            expression += Regex::quote(pieces_.back()) + (pattern[i] == '%' ? ".*" : ".");
            needs_regex = needs_regex || pattern[i] == '_';
            pieces_.emplace_back();
            continue;
        }
        if (pattern[i] == '\\' && i + 1 == pattern.size()) {
            throw Error(SqlState::invalid_parameter_value, "a LIKE pattern must not end with a backslash");
        }
        const bool is_escape =
            pattern[i] == '\\' && std::string_view("%_\\").find(pattern[i + 1]) != std::string_view::npos;
        pieces_.back() += pattern[is_escape ? ++i : i];
    }
    if (needs_regex) {
        regex_ = std::make_unique<Regex>(expression + Regex::quote(pieces_.back()) + "$");
    }
    if (!ignores_case && pieces_.front().empty() && pieces_.back().empty()) {
        needle_ = *std::ranges::max_element(pieces_, {}, &std::string::size);
    }
}

bool LikePattern::matches(std::string_view text) const {
    if (regex_) {
        return regex_->matches(text);
    }
    if (pieces_.size() == 1) {
        return text == pieces_.front();
    }
    const std::size_t outer_size = pieces_.front().size() + pieces_.back().size();
    if (text.size() < outer_size || !text.starts_with(pieces_.front()) || !text.ends_with(pieces_.back())) {
        return false;
    }
    text = text.substr(pieces_.front().size(), text.size() - outer_size);
    for (const std::string& piece : std::span(pieces_).subspan(1, pieces_.size() - 2)) {
        const std::size_t offset = find_substring(text, piece);
        if (offset == std::string_view::npos) {
            return false;
        }
        text.remove_prefix(offset + piece.size());
    }
    return true;
}

Vector LikePattern::test(const Vector& texts, bool on_match) const {
    if (needle_.empty()) {
        return map_values<bool, std::string_view>(texts,
                                                  [&](std::string_view text) { return matches(text) == on_match; });
    }
    const Vector flat = texts.flatten();
    const std::span views(flat.values<std::string_view>(), flat.size());
    const bool needle_decides = !regex_ && pieces_.size() == 3;
    Vector result = generate<bool>(flat.size(), [=](std::size_t /*row*/) { return !on_match; });
    for (const Occurrence& found : find_occurrences(views, needle_)) {
        result.mutable_values<bool>()[found.row] = (needle_decides || matches(views[found.row])) == on_match;
    }
    return result;
}

}  // namespace howdah
