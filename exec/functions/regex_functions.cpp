// Matching, extracting and replacing with regular expressions.
#include "exec/functions/array_writer.h"
#include "exec/functions/characters.h"
#include "exec/functions/pattern_kernel.h"
#include "exec/functions/regex.h"

namespace howdah {
namespace {

using Text = std::string_view;

/// Fills `groups` and calls `use` for each match, until that returns false.
template <typename Use>
void for_each_match(const Regex& regex, Text text, Regex::Groups& groups, std::size_t wanted, Use use) {
    for (std::size_t from = 0; regex.find(text, from, groups, wanted) && use() && !regex.is_anchored();) {
        from = groups[0].data() + groups[0].size() - text.data();
        if (groups[0].empty()) {
            if (from == text.size()) {
                return;
            }
            from += code_point_bytes(text.substr(from), 1);
        }
    }
}

Vector match(const Regex& regex, Arguments arguments, std::size_t /*rows*/) {
    return map_values<bool, Text>(arguments[0], [&](Text text) { return regex.matches(text); });
}

std::size_t extracted_group(const Regex& regex) {
    return std::min<std::size_t>(regex.group_count(), 1);
}

Vector extract(const Regex& regex, Arguments arguments, std::size_t /*rows*/) {
    const std::size_t group = extracted_group(regex);
    Regex::Groups groups;
    Vector result = map_values<Text, Text>(arguments[0], [&](Text text) {
        return regex.find(text, 0, groups, group + 1) ? groups[group] : text.substr(0, 0);
    });
    result.keep_alive(arguments[0]);
    return result;
}

Vector extract_all(const Regex& regex, Arguments arguments, std::size_t rows) {
    const std::size_t group = extracted_group(regex);
    Regex::Groups groups;
    CountedVector<Text> parts;
    SliceWriter slices;
    for (std::size_t row = 0; row < rows; ++row) {
        for_each_match(regex, arguments[0].string_at(row), groups, group + 1, [&] {
            if (groups[0].empty()) {
                return false;
            }
            parts.push_back(groups[group]);
            return true;
        });
        slices.end_row(parts.size());
    }
    return slices.finish(parts_of(arguments[0], std::move(parts)));
}

/// What a match is replaced with: plain text, in which `\0` to `\9` stand for groups and `\\` for a backslash.
class Replacement {
public:
    Replacement(Text text, const Regex& regex) : pieces_(1) {
        for (std::size_t i = 0; i < text.size(); ++i) {
            const char next = text[i] == '\\' && i + 1 < text.size() ? text[i + 1] : '\0';
            if (next < '0' || next > '9') {
                pieces_.back().text += text[next == '\\' ? ++i : i];
                continue;
            }
            const std::size_t group = text[++i] - '0';
            if (group > regex.group_count()) {
                throw Error(SqlState::invalid_parameter_value,
                            "the replacement refers to group {}, but the pattern has {}", group, regex.group_count());
            }
            groups_wanted_ = std::max(groups_wanted_, group + 1);
            pieces_.back().group = group;
            pieces_.emplace_back();
        }
    }

    std::size_t groups_wanted() const { return groups_wanted_; }

    /// The group, if that is all there is.
    std::optional<std::size_t> lone_group() const {
        return pieces_.size() == 2 && pieces_[0].text.empty() && pieces_[1].text.empty() ? pieces_[0].group
                                                                                         : std::nullopt;
    }

    void write(StringWriter& out, const Regex::Groups& groups) const {
        for (const Piece& piece : pieces_) {
            out.append(piece.text);
            out.append(piece.group ? groups[*piece.group] : "");
        }
    }

private:
    struct Piece {
        std::string text;
        std::optional<std::size_t> group;  // Follows the text.
    };

    std::vector<Piece> pieces_;
    std::size_t groups_wanted_ = 1;
};

template <bool All>
void replace_matches(StringWriter& out, Text text, const Regex& regex, const Replacement& replacement,
                     Regex::Groups& groups) {
    const char* written_to = nullptr;
    for_each_match(regex, text, groups, replacement.groups_wanted(), [&] {
        const bool is_only_match = !All || regex.is_anchored();
        if (is_only_match && groups[0].size() == text.size() && replacement.lone_group()) {
            out.refer_to(groups[*replacement.lone_group()]);
        } else {
            out.append({written_to != nullptr ? written_to : text.data(), groups[0].data()});
            replacement.write(out, groups);
        }
        written_to = groups[0].data() + groups[0].size();
        return All;
    });
    if (written_to == nullptr) {
        out.refer_to(text);
    } else {
        out.append(text.substr(written_to - text.data()));
    }
}

template <bool All>
Vector replace(const Regex& regex, Arguments arguments, std::size_t rows) {
    if (regex.is_empty()) {
        return arguments[0];
    }
    const Rows<Text> texts(arguments[0]);
    std::optional<Replacement> replacement;
    Regex::Groups groups;
    StringWriter out(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        if (!replacement || !arguments[2].is_constant()) {
            replacement.emplace(arguments[2].string_at(row), regex);
        }
        replace_matches<All>(out, texts[row], regex, *replacement, groups);
        out.end_row();
    }
    return out.finish(arguments.first(1));
}

BindFunction with_regex(Vector (*apply)(const Regex&, Arguments, std::size_t), std::size_t count, const Type& result) {
    return [=](const CallSite& call) {
        call.require_count(count);
        return pattern_kernel(call, result, [](Text pattern) { return std::make_shared<Regex>(pattern); }, apply);
    };
}

}  // namespace

void register_regex_functions(FunctionRegistry& registry) {
    registry.add({.name = "match",
                  .aliases = {"regexp_matches", "regexp_like"},
                  .takes = "string, pattern",
                  .summary = "Whether a regular expression, in re2's syntax, matches anywhere.",
                  .example = {"match('howdah', 'w.a')", "1"},
                  .bind = with_regex(match, 2, predicate_type())});
    registry.add({.name = "extract",
                  .takes = "string, pattern",
                  .summary = "The first group of the first match, or all of it if there is no group.",
                  .example = {"extract('id=42;', '=([0-9]+)')", "42"},
                  .bind = with_regex(extract, 2, TypeId::string)});
    registry.add({.name = "extractAll",
                  .takes = "string, pattern",
                  .summary = "As extract, for every match before the first empty one.",
                  .example = {"extractAll('1, 22', '[0-9]+')", "['1','22']"},
                  .bind = with_regex(extract_all, 2, Type::array(TypeId::string))});
    registry.add({.name = "replaceRegexpOne",
                  .takes = "string, pattern, replacement",
                  .summary = "Replaces the first match. `\\1` to `\\9` stand for its groups, and `\\0` for all of it.",
                  .example = {"replaceRegexpOne('a1b2', '[0-9]', '#')", "a#b2"},
                  .bind = with_regex(replace<false>, 3, TypeId::string)});
    registry.add({.name = "replaceRegexpAll",
                  .aliases = {"regexp_replace"},
                  .takes = "string, pattern, replacement",
                  .summary = "As replaceRegexpOne, for every match.",
                  .example = {"replaceRegexpAll('a1b2', '[0-9]', '#')", "a#b#"},
                  .bind = with_regex(replace<true>, 3, TypeId::string)});
}

}  // namespace howdah
