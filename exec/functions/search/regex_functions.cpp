// Matching, extracting and replacing with regular expressions.
#include "exec/functions/characters.h"
#include "exec/functions/search/pattern_kernel.h"
#include "exec/functions/search/regex.h"
#include "exec/functions/strings/string_lists.h"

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

Vector extract_all(const Regex& regex, Arguments arguments, std::size_t /*rows*/) {
    const std::size_t group = extracted_group(regex);
    Regex::Groups groups;
    return list_parts(arguments[0], [&](Text text, StringList& parts) {
        for_each_match(regex, text, groups, group + 1, [&] {
            if (!groups[0].empty()) {
                parts.push_back(groups[group]);
            }
            return !groups[0].empty();
        });
    });
}

/// NULL if there is no match.
Vector first_match(const Regex& regex, Arguments arguments, std::size_t rows) {
    Regex::Groups groups;
    StringList matches;
    const Vector misses = generate<bool>(rows, [&](std::size_t row) {
        const bool is_found = regex.find(arguments[0].string_at(row), 0, groups, 1);
        matches.push_back(is_found ? groups[0] : Text());
        return !is_found;
    });
    return parts_of(arguments[0], std::move(matches)).with_nulls(misses.buffer());
}

template <bool CountsEmpty>
Vector count_matches(const Regex& regex, Arguments arguments, std::size_t /*rows*/) {
    Regex::Groups groups;
    return map_values<std::uint64_t, Text>(arguments[0], [&](Text text) {
        std::uint64_t count = 0;
        for_each_match(regex, text, groups, 1, [&] {
            count += CountsEmpty || !groups[0].empty() ? 1 : 0;
            return true;
        });
        return count;
    });
}

/// The count of the pattern's groups. Throws if it has none, or more than can be given.
std::size_t listed_groups(const Regex& regex) {
    if (regex.group_count() == 0 || regex.group_count() >= Regex::Groups().size()) {
        throw Error(SqlState::invalid_parameter_value, "the pattern must have from 1 to {} groups",
                    Regex::Groups().size() - 1);
    }
    return regex.group_count();
}

/// For each row, the groups of its first match, or of all its matches one after another.
template <bool All>
Vector list_groups(const Regex& regex, Arguments arguments, std::size_t /*rows*/) {
    const std::size_t count = listed_groups(regex);
    Regex::Groups groups;
    return list_parts(arguments[0], [&](Text text, StringList& parts) {
        for_each_match(regex, text, groups, count + 1, [&] {
            const bool is_past_end = All && groups[0].data() == text.data() + text.size();
            parts.insert(parts.end(), groups.begin() + 1, groups.begin() + 1 + (is_past_end ? 0 : count));
            return All;
        });
    });
}

/// For each row, an array for each match, or with `ByGroup` for each group.
template <bool ByGroup>
Vector tabulate_groups(const Regex& regex, Arguments arguments, std::size_t rows) {
    const Vector lists = list_groups<true>(regex, arguments, rows);
    const std::size_t groups = regex.group_count();
    ArrayWriter inner;
    SliceWriter outer;
    for (std::size_t row = 0, arrays = 0; row < rows; ++row) {
        const Slice list = lists.values<Slice>()[row];
        const std::size_t matches = list.size / groups;
        for (std::size_t i = 0; i < (ByGroup ? groups : matches); ++i, ++arrays) {
            for (std::size_t j = 0; j < (ByGroup ? matches : groups); ++j) {
                inner.pick(list.begin + (ByGroup ? j * groups + i : i * groups + j));
            }
            inner.end_row();
        }
        outer.end_row(arrays);
    }
    return outer.finish(inner.finish(lists.elements()));
}

BoundFunction bind_regexp_extract(const CallSite& call) {
    const auto extract_group = [regex = std::make_shared<Regex>(call.constant_string(1))](Arguments arguments,
                                                                                          std::size_t rows) {
        Regex::Groups groups;
        const std::size_t last = std::min(regex->group_count(), groups.size() - 1);
        Vector result = generate<Text>(rows, [&](std::size_t row) {
            const std::size_t group =
                arguments.size() > 2 ? Rows<std::uint64_t>(arguments[2])[row] : extracted_group(*regex);
            if (group > last) {
                throw Error(SqlState::invalid_parameter_value, "the group of regexpExtract must be from 0 to {}", last);
            }
            return regex->find(arguments[0].string_at(row), 0, groups, group + 1)
                       ? groups[group]
                       : arguments[0].string_at(row).substr(0, 0);
        });
        result.keep_alive(arguments[0]);
        return result;
    };
    call.require(call.type(0).id() == TypeId::string && call.type(1).id() == TypeId::string);
    return {.result = TypeId::string,
            .parameters = row_parameters<Text, Text, std::optional<std::uint64_t>>(call),
            .kernel = extract_group,
            .may_throw = true};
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
            out.append({written_to != nullptr ? written_to : text.begin(), groups[0].begin()});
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

/// The groups of the first match, or all of it if the pattern has none. NULL if there is no match.
Vector first_groups(const Regex& regex, Arguments arguments, std::size_t rows) {
    Regex::Groups groups;
    if (regex.group_count() >= groups.size()) {
        throw Error(SqlState::program_limit_exceeded, "regexp_match gives at most {} groups", groups.size() - 1);
    }
    CountedVector<Text> parts;
    CountedVector<std::uint8_t> is_unmatched;
    SliceWriter slices;
    const Vector misses = generate<bool>(rows, [&](std::size_t row) {
        const bool is_found = regex.find(arguments[0].string_at(row), 0, groups, regex.group_count() + 1);
        for (std::size_t i = extracted_group(regex); is_found && i <= regex.group_count(); ++i) {
            parts.push_back(groups[i]);
            is_unmatched.push_back(Regex::took_part(groups[i]) ? 0 : 1);
        }
        slices.end_row(parts.size());
        return !is_found;
    });
    return slices.finish(parts_of(arguments[0], std::move(parts)).with_nulls(Buffer::adopt(std::move(is_unmatched))))
        .with_nulls(misses.buffer());
}

/// Empty matches at the ends, or right after another match, do not split.
Vector split_at_matches(const Regex& regex, Arguments arguments, std::size_t /*rows*/) {
    Regex::Groups groups;
    return list_parts(arguments[0], [&](Text rest, StringList& parts) {
        for_each_match(regex, rest, groups, 1, [&] {
            const std::size_t offset = groups[0].data() - rest.data();
            if (!groups[0].empty() || (offset > 0 && offset < rest.size())) {
                parts.push_back(rest.substr(0, offset));
                rest.remove_prefix(offset + groups[0].size());
            }
            return true;
        });
        parts.push_back(rest);
    });
}

using ApplyRegex = Vector (*)(const Regex&, Arguments, std::size_t);

BoundFunction regex_kernel(const CallSite& call, ApplyRegex apply, const Type& result, bool ignores_case) {
    const auto compile = [=](Text pattern) {
        return std::make_shared<Regex>((ignores_case ? "(?i)" : "") + std::string(pattern));
    };
    return pattern_kernel(call, result, compile, apply);
}

/// PostgreSQL's flags are an optional argument after the other `count`: `i` ignores case, and `g` chooses `global`.
BindFunction with_flags(ApplyRegex apply, std::size_t count, const Type& result, ApplyRegex global = nullptr) {
    return [=](const CallSite& call) {
        call.require_count(count, count + 1);
        const std::string flags = call.size() > count ? call.constant_string(count) : "";
        if (flags.find_first_not_of(global != nullptr ? "icg" : "ic") != Text::npos) {
            throw Error(SqlState::feature_not_supported, "function {} does not support the flags \"{}\"", call.name(),
                        flags);
        }
        return regex_kernel(call, flags.find('g') != Text::npos ? global : apply, result,
                            flags.find('i') != Text::npos);
    };
}

/// With flags it is PostgreSQL's, in both dialects.
BoundFunction bind_regexp_replace(const CallSite& call) {
    return call.bind_as(call.size() > 3 ? "pg_regexp_replace" : "replaceRegexpAll");
}

BindFunction with_regex(ApplyRegex apply, std::size_t count, const Type& result, bool ignores_case = false) {
    return [=](const CallSite& call) {
        call.require_count(count);
        return regex_kernel(call, apply, result, ignores_case);
    };
}

}  // namespace

void register_regex_functions(FunctionRegistry& registry) {
    registry.add({.name = "match",
                  .aliases = {"regexp_matches"},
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
                  .takes = "string, pattern, replacement",
                  .summary = "As replaceRegexpOne, for every match.",
                  .example = {"replaceRegexpAll('a1b2', '[0-9]', '#')", "a#b#"},
                  .bind = with_regex(replace<true>, 3, TypeId::string)});
    registry.add({.name = "matchCaseInsensitive",
                  .takes = "string, pattern",
                  .summary = "`a ~* b`: as match, in any case.",
                  .example = {"matchCaseInsensitive('Howdah', '^h')", "1"},
                  .bind = with_regex(match, 2, predicate_type(), true)});
    registry.add({.name = "regexp_replace",
                  .takes = "string, pattern, replacement[, flags]",
                  .summary = "replaceRegexpAll; with flags, pg_regexp_replace.",
                  .example = {"regexp_replace('aa', 'a', 'b')", "bb"},
                  .bind = bind_regexp_replace});
    registry.add_postgres_meaning(
        "regexp_replace", {.name = "pg_regexp_replace",
                           .takes = "string, pattern, replacement[, flags]",
                           .summary = "Replaces the first match; with the flag `g`, all. The flag `i` ignores case.",
                           .example = {"pg_regexp_replace('aa', 'A', 'b', 'i')", "ba"},
                           .bind = with_flags(replace<false>, 3, TypeId::string, replace<true>)});
    registry.add({.name = "regexp_like",
                  .takes = "string, pattern[, flags]",
                  .summary = "As match. The flag `i` ignores case.",
                  .example = {"regexp_like('Howdah', '^h', 'i')", "1"},
                  .bind = with_flags(match, 2, predicate_type())});
    registry.add({.name = "regexp_match",
                  .takes = "string, pattern[, flags]",
                  .summary = "The groups of the first match, or NULL.",
                  .example = {"regexp_match('a=1', '(.)=(.)')", "['a','1']"},
                  .bind = with_flags(first_groups, 2, Type::array(Type(TypeId::string).nullable()).nullable())});
    registry.add({.name = "regexp_split_to_array",
                  .takes = "string, pattern[, flags]",
                  .summary = "Splits at each match.",
                  .example = {"regexp_split_to_array('a, b,c', ', *')", "['a','b','c']"},
                  .bind = with_flags(split_at_matches, 2, Type::array(TypeId::string))});
    registry.add({.name = "regexpExtract",
                  .aliases = {"regexp_extract"},
                  .takes = "string, pattern[, group]",
                  .summary = "One group of the first match; 0 is all of it.",
                  .example = {"regexpExtract('10-20', '(.+)-(.+)', 2)", "20"},
                  .bind = bind_regexp_extract});
    registry.add({.name = "countMatches",
                  .takes = "string, pattern",
                  .summary = "Counts the matches that are not empty.",
                  .example = {"countMatches('1, 22', '[0-9]+')", "2"},
                  .bind = with_regex(count_matches<false>, 2, count_type())});
    registry.add({.name = "countMatchesCaseInsensitive",
                  .takes = "string, pattern",
                  .summary = "As countMatches, in any case.",
                  .example = {"countMatchesCaseInsensitive('Howdah', 'h')", "2"},
                  .bind = with_regex(count_matches<false>, 2, count_type(), true)});
    registry.add({.name = "extractGroups",
                  .takes = "string, pattern",
                  .summary = "The groups of the first match.",
                  .example = {"extractGroups('a=1', '(.)=(.)')", "['a','1']"},
                  .bind = with_regex(list_groups<false>, 2, Type::array(TypeId::string))});
    registry.add({.name = "extractAllGroupsVertical",
                  .aliases = {"extractAllGroups"},
                  .takes = "string, pattern",
                  .summary = "For each match, its groups.",
                  .example = {"extractAllGroupsVertical('a=1 b=2', '(.)=(.)')", "[['a','1'],['b','2']]"},
                  .bind = with_regex(tabulate_groups<false>, 2, Type::array(Type::array(TypeId::string)))});
    registry.add({.name = "extractAllGroupsHorizontal",
                  .takes = "string, pattern",
                  .summary = "For each group, what it is in each match.",
                  .example = {"extractAllGroupsHorizontal('a=1 b=2', '(.)=(.)')", "[['a','b'],['1','2']]"},
                  .bind = with_regex(tabulate_groups<true>, 2, Type::array(Type::array(TypeId::string)))});
    registry.add({.name = "regexp_count",
                  .takes = "string, pattern",
                  .summary = "Counts the matches, empty ones too.",
                  .example = {"regexp_count('ab', 'b*')", "3"},
                  .bind = with_regex(count_matches<true>, 2, count_type())});
    registry.add({.name = "regexp_substr",
                  .takes = "string, pattern",
                  .summary = "The first match, or NULL.",
                  .example = {"regexp_substr('id=42;', '[0-9]+')", "42"},
                  .bind = with_regex(first_match, 2, Type(TypeId::string).nullable())});
}

}  // namespace howdah
