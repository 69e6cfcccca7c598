// Finding and replacing plain text, and LIKE.
#include "exec/functions/characters.h"
#include "exec/functions/like_pattern.h"
#include "exec/functions/pattern_kernel.h"
#include "exec/functions/substring_search.h"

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

BoundFunction bind_position(const CallSite& call) {
    BoundFunction function = row_kernel<position<Bytes>>(call);
    if (call.size() == 2 && call.is_constant(1) && call.type(1).is_string() && !call.constant_string(1).empty()) {
        function.kernel = on_first([needle = call.constant_string(1)](const Vector& texts) {
            const Vector flat = texts.flatten();
            Vector result = generate<std::uint64_t>(flat.size(), [](std::size_t /*row*/) { return 0; });
            for (const Occurrence& found : find_occurrences({flat.values<Text>(), flat.size()}, needle)) {
                result.mutable_values<std::uint64_t>()[found.row] = found.offset + 1;
            }
            return result;
        });
    }
    return function;
}

Count position_in_any_case(Text text, Text needle) noexcept {
    const auto lower = [](char byte) { return ascii_lower(byte); };
    const auto found = std::ranges::search(text, needle, {}, lower, lower);
    return static_cast<Count>(found.size() == needle.size() ? found.begin() - text.begin() + 1 : 0);
}

bool starts_with(Text text, Text prefix) noexcept {
    return text.starts_with(prefix);
}
bool ends_with(Text text, Text suffix) noexcept {
    return text.ends_with(suffix);
}

Count count_substrings(Text text, Text needle) noexcept {
    std::uint64_t count = 0;
    for (std::size_t offset = 0; !needle.empty() && (offset = find_substring(text, needle)) != Text::npos; ++count) {
        text.remove_prefix(offset + needle.size());
    }
    return Count{count};
}

template <bool All>
void replace(StringWriter& out, Text text, Text needle, Text replacement) {
    std::size_t offset = needle.empty() ? Text::npos : find_substring(text, needle);
    if (offset == Text::npos) {
        out.refer_to(text);
        return;
    }
    while (offset != Text::npos) {
        out.append(text.substr(0, offset));
        out.append(replacement);
        text.remove_prefix(offset + needle.size());
        offset = All ? find_substring(text, needle) : Text::npos;
    }
    out.append(text);
}

bool has_token(Text text, Text token) {
    if (!std::ranges::all_of(token, is_token_byte)) {
        throw Error(SqlState::invalid_parameter_value, "a token must not contain spaces or punctuation");
    }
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

BoundFunction bind_multi_search_any(const CallSite& call) {
    call.require(call.size() == 2 && call.type(0).is_string() && call.type(1).id() == TypeId::array);
    const auto search = [](const Vector& texts, const Vector& needles) {
        return generate<bool>(texts.size(), [&](std::size_t row) {
            const Slice slice = Rows<Slice>(needles)[row];
            return std::ranges::any_of(
                std::span(needles.elements().values<Text>() + slice.begin, slice.size),
                [&](Text needle) { return find_substring(texts.string_at(row), needle) != Text::npos; });
        });
    };
    return {.result = predicate_type(),
            .parameters = {call.type(0), Type::array(TypeId::string)},
            .kernel = on_pair(search)};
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
    registry.add({.name = "position",
                  .takes = "string, needle[, start]",
                  .summary = "The first byte of the needle, counted from 1, or 0.",
                  .example = {"position('howdah', 'dah')", "4"},
                  .bind = bind_position});
    registry.add({.name = "positionUTF8",
                  .aliases = {"strpos"},
                  .takes = "string, needle[, start]",
                  .summary = "As position, in code points.",
                  .example = {"positionUTF8('été', 't')", "2"},
                  .bind = row_kernel<position<CodePoints>>});
    registry.add({.name = "positionCaseInsensitive",
                  .aliases = {"instr"},
                  .takes = "string, needle",
                  .summary = "As position, ignoring the case of ASCII letters.",
                  .example = {"positionCaseInsensitive('Howdah', 'DAH')", "4"},
                  .bind = row_kernel<position_in_any_case>});
    registry.add({.name = "startsWith",
                  .aliases = {"starts_with"},
                  .takes = "string, prefix",
                  .summary = "Whether it starts with the prefix.",
                  .example = {"startsWith('howdah', 'how')", "1"},
                  .bind = row_kernel<starts_with>});
    registry.add({.name = "endsWith",
                  .takes = "string, suffix",
                  .summary = "Whether it ends with the suffix.",
                  .example = {"endsWith('howdah', 'how')", "0"},
                  .bind = row_kernel<ends_with>});
    registry.add({.name = "countSubstrings",
                  .takes = "string, needle",
                  .summary = "Counts the occurrences that do not overlap.",
                  .example = {"countSubstrings('aaaa', 'aa')", "2"},
                  .bind = row_kernel<count_substrings>});
    registry.add({.name = "hasToken",
                  .takes = "string, token",
                  .summary = "Whether it has the token between ASCII bytes that are not letters or digits.",
                  .example = {"hasToken('disk is full', 'ful')", "0"},
                  .bind = row_kernel<has_token>});
    registry.add({.name = "multiSearchAny",
                  .takes = "string, array of needles",
                  .summary = "Whether it contains any of the needles.",
                  .example = {"multiSearchAny('howdah', ['x', 'ow'])", "1"},
                  .bind = bind_multi_search_any});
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
