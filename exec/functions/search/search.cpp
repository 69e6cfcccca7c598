// Finding and replacing plain text, and LIKE.
#include "exec/functions/characters.h"
#include "exec/functions/search/like_pattern.h"
#include "exec/functions/search/pattern_kernel.h"
#include "exec/functions/search/substring_search.h"
#include "exec/functions/search/variants.h"
#include "exec/functions/strings/sized_strings.h"
#include "exec/functions/strings/unicode.h"

namespace howdah {
namespace {

using Text = std::string_view;

template <typename Unit>
Count position(Text text, Text needle, std::optional<std::uint64_t> start) noexcept {
    const std::uint64_t skipped = std::max<std::uint64_t>(start.value_or(1), 1) - 1;
    if (skipped > 0 && skipped > Unit::count(text)) {
        return Count{0};
    }
    const std::size_t from = Unit::bytes_of_first(text, skipped);
    const std::size_t offset = find_substring(text.substr(from), needle);
    return Count{offset == Text::npos ? 0 : Unit::count(text.substr(0, from + offset)) + 1};
}

/// The positions of one needle, which is not empty, in all `texts` at once.
template <typename Unit>
Vector positions_of(const Vector& texts, Text needle) {
    const Vector flat = texts.flatten();
    const Text* views = flat.values<Text>();
    Vector result = generate<std::uint64_t>(flat.size(), [](std::size_t /*row*/) { return 0; });
    for (const Occurrence& found : find_occurrences({views, flat.size()}, needle)) {
        result.mutable_values<std::uint64_t>()[found.row] = Unit::count(views[found.row].substr(0, found.offset)) + 1;
    }
    return result;
}

template <typename Unit>
BoundFunction bind_position(const CallSite& call) {
    BoundFunction function = row_kernel<position<Unit>>(call);
    function.kernel = [by_rows = function.kernel](Arguments arguments, std::size_t rows) {
        const bool has_one_needle =
            arguments.size() == 2 && arguments[1].is_constant() && !arguments[1].string_at(0).empty();
        return has_one_needle ? positions_of<Unit>(arguments[0], arguments[1].string_at(0)) : by_rows(arguments, rows);
    };
    return function;
}

Count locate(Text needle, Text text, std::optional<std::uint64_t> start) noexcept {
    return position<Bytes>(text, needle, start);
}

bool starts_with(Text text, Text prefix) noexcept {
    return text.starts_with(prefix);
}
bool ends_with(Text text, Text suffix) noexcept {
    return text.ends_with(suffix);
}

template <bool AtStart>
BoundFunction bind_affix(const CallSite& call) {
    if (call.size() != 2 || call.type(0).id() != TypeId::array || call.type(1).id() != TypeId::array) {
        return row_kernel<AtStart ? starts_with : ends_with>(call);
    }
    const Type common = call.common_type_of(call.types());
    return value_kernel(predicate_type(), {common, common}, [](const Value::List& row) {
        const Value::List& whole = row[0].as_list();
        const Value::List& part = row[1].as_list();
        return Value::integer(
            part.size() <= whole.size() &&
            std::equal(part.begin(), part.end(), AtStart ? whole.begin() : whole.end() - part.size()));
    });
}

/// Reads whole blocks, into the padding too.
std::uint64_t count_byte(Text text, char byte) {
    constexpr std::uint8_t block_bytes = 32;
    std::uint64_t count = 0;
    for (std::size_t begin = 0; begin < text.size(); begin += block_bytes) {
        const std::uint8_t size = std::min<std::size_t>(text.size() - begin, block_bytes);
        const char* block = text.data() + begin;
        std::uint8_t in_block = 0;
        for (std::uint8_t i = 0; i < block_bytes; ++i) {
            in_block += static_cast<int>(block[i] == byte) & static_cast<int>(i < size);
        }
        count += in_block;
    }
    return count;
}

template <typename Unit>
Count count_substrings(Text text, Text needle, std::optional<std::uint64_t> start) noexcept {
    text.remove_prefix(Unit::bytes_of_first(text, std::max<std::uint64_t>(start.value_or(1), 1) - 1));
    if (needle.size() == 1) {
        return Count{count_byte(text, needle[0])};
    }
    std::uint64_t count = 0;
    for (std::size_t offset = 0; !needle.empty() && (offset = find_substring(text, needle)) != Text::npos; ++count) {
        text.remove_prefix(offset + needle.size());
    }
    return Count{count};
}

template <typename Unit>
bool has_subsequence(Text text, Text needle) noexcept {
    while (!needle.empty()) {
        const Text character = needle.substr(0, Unit::bytes_of_first(needle, 1));
        const std::size_t offset = text.find(character);
        if (offset == Text::npos) {
            return false;
        }
        text.remove_prefix(offset + character.size());
        needle.remove_prefix(character.size());
    }
    return true;
}

template <bool All>
void replace(StringWriter& out, Text text, Text needle, Text replacement) {
    std::size_t offset = needle.empty() ? Text::npos : find_substring(text, needle);
    if (offset == Text::npos) {
        out.refer_to(text);
        return;
    }
    while (offset != Text::npos) {
        copy_in_blocks(replacement, copy_in_blocks(text.substr(0, offset), out.extend(offset + replacement.size())));
        text.remove_prefix(offset + needle.size());
        offset = All ? find_substring(text, needle) : Text::npos;
    }
    copy_in_blocks(text, out.extend(text.size()));
}

bool has_token(Text text, Text token) noexcept {
    for (std::size_t from = 0, offset = 0;
         !token.empty() && (offset = find_substring(text.substr(from), token)) != Text::npos;) {
        const std::size_t begin = from + offset;
        from = begin + token.size();
        if ((begin == 0 || !is_token_byte(text[begin - 1])) && (from == text.size() || !is_token_byte(text[from]))) {
            return true;
        }
    }
    return false;
}

/// Only the texts that contain the token are looked at closely.
Vector find_token(const Vector& texts, const Vector& tokens) {
    const Vector flat = texts.flatten();
    const Text token = tokens.string_at(0);
    Vector result = generate<bool>(flat.size(), [](std::size_t /*row*/) { return false; });
    for (const Occurrence& found : find_occurrences({flat.values<Text>(), token.empty() ? 0 : flat.size()}, token)) {
        result.mutable_values<bool>()[found.row] = has_token(flat.string_at(found.row), token);
    }
    return result;
}

template <bool OrNull>
BoundFunction bind_has_token(const CallSite& call) {
    BoundFunction function = {.result = predicate_type().nullable(OrNull),
                              .parameters = row_parameters<Text, Text>(call),
                              .kernel = on_pair(find_token)};
    if (std::ranges::all_of(call.constant_string(1), is_token_byte)) {
        return function;
    }
    if (!OrNull) {
        throw Error(SqlState::invalid_parameter_value, "a token must not contain spaces or punctuation");
    }
    return always(function.result, Value());
}

struct LikeOptions {
    bool ignores_case = false;
    bool negates = false;
};

BindFunction like(LikeOptions options) {
    return [options](const CallSite& call) {
        call.require_count(2);
        return pattern_kernel(
            call, predicate_type(),
            [=](Text pattern) { return std::make_shared<LikePattern>(pattern, options.ignores_case); },
            [=](const LikePattern& pattern, Arguments arguments, std::size_t /*rows*/) {
                return pattern.test(arguments[0], !options.negates);
            });
    };
}

}  // namespace

void register_search_functions(FunctionRegistry& registry) {
    add_search_variants(registry,
                        {.name = "position",
                         .takes = "string, needle[, start]",
                         .summary = "The first byte of the needle, counted from 1, or 0.",
                         .example = {"('howdah', 'dah')", "4"},
                         .bind = bind_position<Bytes>},
                        bind_position<CodePoints>);
    add_search_variants(registry, {.name = "startsWith",
                                   .aliases = {"starts_with"},
                                   .takes = "string or array, prefix",
                                   .summary = "Whether it starts with the prefix.",
                                   .example = {"('howdah', 'how')", "1"},
                                   .bind = bind_affix<true>});
    add_search_variants(registry, {.name = "endsWith",
                                   .takes = "string or array, suffix",
                                   .summary = "Whether it ends with the suffix.",
                                   .example = {"('howdah', 'how')", "0"},
                                   .bind = bind_affix<false>});
    add_search_variants(registry,
                        {.name = "countSubstrings",
                         .takes = "string, needle[, start]",
                         .summary = "Counts the occurrences that do not overlap.",
                         .example = {"('aaaa', 'aa')", "2"},
                         .bind = row_kernel<count_substrings<Bytes>>},
                        row_kernel<count_substrings<CodePoints>>);
    add_search_variants(registry,
                        {.name = "hasSubsequence",
                         .takes = "string, needle",
                         .summary = "Whether it has the needle's bytes in order, with any others between.",
                         .example = {"('howdah', 'hwh')", "1"},
                         .bind = row_kernel<has_subsequence<Bytes>>},
                        row_kernel<has_subsequence<CodePoints>>);
    registry.add({.name = "strpos",
                  .takes = "string, needle",
                  .summary = "PostgreSQL's name for positionUTF8.",
                  .example = {"strpos('été', 't')", "2"},
                  .bind = bind_position<CodePoints>});
    registry.add({.name = "instr",
                  .takes = "string, needle[, start]",
                  .summary = "MySQL's name for positionCaseInsensitive.",
                  .example = {"instr('Howdah', 'DAH')", "4"},
                  .bind = ignoring_case(bind_position<Bytes>, lower_ascii)});
    registry.add({.name = "locate",
                  .takes = "needle, string[, start]",
                  .summary = "As position, with the needle first.",
                  .example = {"locate('dah', 'howdah')", "4"},
                  .bind = row_kernel<locate>});
    registry.add({.name = "hasToken",
                  .takes = "string, token",
                  .summary = "Whether it has the token between ASCII bytes that are not letters or digits.",
                  .example = {"hasToken('disk is full', 'ful')", "0"},
                  .bind = bind_has_token<false>});
    registry.add({.name = "hasTokenOrNull",
                  .takes = "string, token",
                  .summary = "As hasToken, or NULL if the second is not one token.",
                  .example = {"hasTokenOrNull('a b', 'a b')", "NULL"},
                  .bind = bind_has_token<true>});
    registry.add({.name = "hasTokenCaseInsensitive",
                  .takes = "string, token",
                  .summary = "As hasToken, ignoring the case of ASCII letters.",
                  .example = {"hasTokenCaseInsensitive('Disk full', 'disk')", "1"},
                  .bind = ignoring_case(bind_has_token<false>, lower_ascii)});
    registry.add({.name = "hasTokenCaseInsensitiveOrNull",
                  .takes = "string, token",
                  .summary = "As hasTokenOrNull, ignoring the case of ASCII letters.",
                  .example = {"hasTokenCaseInsensitiveOrNull('Disk full', 'disk')", "1"},
                  .bind = ignoring_case(bind_has_token<true>, lower_ascii)});
    registry.add({.name = "replaceOne",
                  .takes = "string, needle, replacement",
                  .summary = "Replaces the first occurrence.",
                  .example = {"replaceOne('a-b-c', '-', '+')", "a+b-c"},
                  .bind = row_kernel<replace<false>>});
    registry.add({.name = "replaceAll",
                  .aliases = {"replace"},
                  .takes = "string, needle, replacement",
                  .summary = "Replaces every occurrence.",
                  .example = {"replaceAll('a-b-c', '-', '+')", "a+b+c"},
                  .bind = row_kernel<replace<true>>});
    registry.add({.name = "like",
                  .takes = "string, pattern",
                  .summary = "`a LIKE b`, in which `%` is any text and `_` is one character.",
                  .example = {"like('howdah', 'h_w%')", "1"},
                  .bind = like({})});
    registry.add({.name = "notLike",
                  .takes = "string, pattern",
                  .summary = "`a NOT LIKE b`.",
                  .example = {"notLike('howdah', '%wd%')", "0"},
                  .bind = like({.negates = true})});
    registry.add({.name = "ilike",
                  .takes = "string, pattern",
                  .summary = "`a ILIKE b`: LIKE in any case.",
                  .example = {"ilike('ÉTÉ', 'ét%')", "1"},
                  .bind = like({.ignores_case = true})});
    registry.add({.name = "notILike",
                  .takes = "string, pattern",
                  .summary = "`a NOT ILIKE b`.",
                  .example = {"notILike('Howdah', 'HOW%')", "0"},
                  .bind = like({.ignores_case = true, .negates = true})});
}

}  // namespace howdah
