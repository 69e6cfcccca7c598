// From strings to arrays of their parts, and back.
#include "core/setting_list.h"
#include "exec/functions/characters.h"
#include "exec/functions/search/find_bytes.h"
#include "exec/functions/search/regex.h"
#include "exec/functions/strings/string_lists.h"

namespace howdah {
namespace {

using Text = std::string_view;

/// Binds `split(text, parts)` to the string at argument `index`, which the most parts to keep may follow.
template <typename Split>
BoundFunction bind_split(const CallSite& call, std::size_t index, const Split& split) {
    call.require(call.size() <= index + 2 && call.type(index).is_string());
    const std::int64_t most = call.size() > index + 1 ? call.constant_integer(index + 1) : 0;
    const bool keeps_rest = is_switched_on(call.settings(), "splitby_max_substrings_includes_remaining_string");
    const auto split_and_limit = [=](Text text, StringList& parts) {
        const std::size_t end = parts.size() + most;
        split(text, parts);
        if (most > 0 && parts.size() >= end) {
            parts.resize(end);
            parts.back() = keeps_rest ? text.substr(parts.back().data() - text.data()) : parts.back();
        }
    };
    return {.result = Type::array(TypeId::string), .kernel = [=](Arguments arguments, std::size_t /*rows*/) {
                return list_parts(arguments[index], split_and_limit);
            }};
}

void split_into_bytes(Text text, StringList& parts) {
    for (const char& byte : text) {
        parts.emplace_back(&byte, 1);
    }
}

BoundFunction bind_split_by_string(const CallSite& call) {
    const std::string separator = call.constant_string(0);
    if (separator.empty()) {
        return bind_split(call, 1, split_into_bytes);
    }
    if (separator.size() == 1) {
        return bind_split(call, 1, [byte = separator[0]](Text text, StringList& parts) {
            for (const char* begin = text.begin();
                 parts.emplace_back(begin, find_bytes(begin, text.end(), byte)).end() != text.end();) {
                begin = parts.back().end() + 1;
            }
        });
    }
    return bind_split(call, 1, [separator](Text text, StringList& parts) {
        for (std::size_t end = 0; (end = text.find(separator)) != Text::npos;) {
            parts.emplace_back(text.data(), end);
            text.remove_prefix(end + separator.size());
        }
        parts.push_back(text);
    });
}

/// An empty match ends the splitting.
BoundFunction bind_split_by_regexp(const CallSite& call) {
    const auto regex = std::make_shared<Regex>(call.constant_string(0));
    if (regex->is_empty()) {
        return bind_split(call, 1, split_into_bytes);
    }
    return bind_split(call, 1, [regex](Text text, StringList& parts) {
        for (Regex::Groups groups; regex->find(text, 0, groups, 1) && !groups[0].empty();) {
            parts.emplace_back(text.data(), groups[0].data());
            text.remove_prefix(parts.back().size() + groups[0].size());
        }
        parts.push_back(text);
    });
}

/// Splits into the longest runs of the bytes that `belongs` accepts.
BindFunction runs_of(bool (*belongs)(char)) {
    return [belongs](const CallSite& call) {
        std::array<bool, 256> table = {};
        for (std::size_t byte = 0; byte < table.size(); ++byte) {
            table[byte] = belongs(static_cast<char>(byte));
        }
        return bind_split(call, 0, [table](Text text, StringList& parts) {
            const auto is_in = [&](unsigned char byte) { return table[byte]; };
            for (const char* next = text.begin(); (next = std::find_if(next, text.end(), is_in)) != text.end();
                 next += parts.back().size()) {
                parts.emplace_back(next, std::find_if_not(next, text.end(), is_in));
            }
        });
    };
}

bool is_not_space(char byte) {
    return !is_ascii_space(byte);
}
bool is_not_space_or_punctuation(char byte) {
    return is_token_byte(byte) || (!is_ascii_space(byte) && (byte < ' ' || byte == 0x7F));
}

BoundFunction bind_tokens(const CallSite& call) {
    call.require(call.size() == 1 || (call.size() == 2 && call.constant_string(1) == "splitByNonAlpha"));
    return call.size() == 1 ? runs_of(is_token_byte)(call)
                            : *bind_function("tokens", call.arguments().first(1), call.settings());
}

BoundFunction bind_ngrams(const CallSite& call) {
    call.require(call.size() == 2 && call.type(0).is_string() && call.constant_integer(1) > 0);
    const auto list = [length = call.constant_integer(1)](Text text, StringList& parts) {
        std::size_t end = code_point_bytes(text, length - 1);
        for (std::size_t begin = 0; end < text.size(); begin += code_point_bytes(text.substr(begin), 1)) {
            end += code_point_bytes(text.substr(end), 1);
            parts.push_back(text.substr(begin, end - begin));
        }
    };
    return {.result = Type::array(TypeId::string),
            .kernel = on_first([list](const Vector& texts) { return list_parts(texts, list); })};
}

BoundFunction bind_split_by_char(const CallSite& call) {
    call.require(call.constant_string(0).size() == 1);
    return bind_split_by_string(call);
}

BoundFunction bind_array_string_concat(const CallSite& call) {
    call.require(call.size() <= 2 && call.type(0).id() == TypeId::array);
    const auto join = [separator = call.size() > 1 ? call.constant_string(1) : ""](const Vector& arrays) {
        StringWriter out(arrays.size());
        for (std::size_t row = 0; row < arrays.size(); ++row) {
            const Slice slice = Rows<Slice>(arrays)[row];
            Text before;
            for (std::uint32_t i = slice.begin; i < slice.begin + slice.size; ++i) {
                if (!arrays.elements().is_null(i)) {
                    out.append(std::exchange(before, separator));
                    out.append(arrays.elements().string_at(i));
                }
            }
            out.end_row();
        }
        return out.finish();
    };
    return {.result = TypeId::string,
            .parameters = {Type::array(Type(TypeId::string).nullable(call.type(0).element().is_nullable()))},
            .kernel = on_first(join)};
}

}  // namespace

void register_split_functions(FunctionRegistry& registry) {
    registry.add({.name = "splitByChar",
                  .takes = "one byte, string[, most parts]",
                  .summary = "Splits at each occurrence of a byte.",
                  .example = {"splitByChar(',', 'a,,b')", "['a','','b']"},
                  .bind = bind_split_by_char});
    registry.add({.name = "splitByString",
                  .takes = "separator, string[, most parts]",
                  .summary = "Splits at each separator; at an empty one, into bytes.",
                  .example = {"splitByString('::', 'a::b')", "['a','b']"},
                  .bind = bind_split_by_string});
    registry.add({.name = "arrayStringConcat",
                  .aliases = {"array_to_string"},
                  .takes = "array[, separator]",
                  .summary = "Joins the texts of the elements that are not NULL.",
                  .example = {"arrayStringConcat([1, 2], '+')", "1+2"},
                  .bind = bind_array_string_concat});
    registry.add({.name = "splitByRegexp",
                  .takes = "pattern, string[, most parts]",
                  .summary = "Splits at each match of a regular expression.",
                  .example = {"splitByRegexp('[0-9]+', 'a12b')", "['a','b']"},
                  .bind = bind_split_by_regexp});
    registry.add({.name = "splitByWhitespace",
                  .takes = "string[, most parts]",
                  .summary = "The runs of bytes between white space.",
                  .example = {"splitByWhitespace(' a,  b')", "['a,','b']"},
                  .bind = runs_of(is_not_space)});
    registry.add({.name = "splitByNonAlpha",
                  .takes = "string[, most parts]",
                  .summary = "The runs of bytes between white space and punctuation.",
                  .example = {"splitByNonAlpha('a1, b')", "['a1','b']"},
                  .bind = runs_of(is_not_space_or_punctuation)});
    registry.add({.name = "alphaTokens",
                  .aliases = {"splitByAlpha"},
                  .takes = "string[, most parts]",
                  .summary = "The runs of ASCII letters.",
                  .example = {"alphaTokens('ab1c')", "['ab','c']"},
                  .bind = runs_of(is_ascii_letter)});
    registry.add({.name = "tokens",
                  .takes = "string[, 'splitByNonAlpha']",
                  .summary = "The tokens that hasToken finds.",
                  .example = {"tokens('disk_1 is full')", "['disk','1','is','full']"},
                  .bind = bind_tokens});
    registry.add({.name = "ngrams",
                  .takes = "string, length",
                  .summary = "Every run of that many code points.",
                  .example = {"ngrams('café', 3)", "['caf','afé']"},
                  .bind = bind_ngrams});
}

}  // namespace howdah
