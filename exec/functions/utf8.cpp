// Letter case, and functions of code points. Bytes that are not valid UTF-8 pass unchanged.
#include <utf8proc.h>

#include "core/text.h"
#include "exec/functions/characters.h"
#include "exec/functions/row_kernel.h"

namespace howdah {
namespace {

using Text = std::string_view;
using CodePoint = utf8proc_int32_t;

Count length_utf8(Text text) noexcept {
    return Count{count_code_points(text)};
}
bool is_valid(Text text) noexcept {
    return is_valid_utf8(text);
}

template <bool Upper>
void change_ascii_case(StringWriter& out, Text text) {
    fill_rows(out.extend(text.size()), text.size(),
              [=](std::size_t i) { return Upper ? ascii_upper(text[i]) : ascii_lower(text[i]); });
}

template <typename Change>
void change_code_points(StringWriter& out, Text text, Change change) {
    while (!text.empty()) {
        CodePoint point = 0;
        const auto size = utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()), text.size(), &point);
        if (size > 0) {
            std::array<char, 4> bytes = {};
            out.append(
                Text(bytes.data(), utf8proc_encode_char(change(point), reinterpret_cast<std::uint8_t*>(bytes.data()))));
        } else {
            out.append(text[0]);
        }
        text.remove_prefix(size > 0 ? size : 1);
    }
}

template <bool Upper>
void change_case(StringWriter& out, Text text) {
    if (std::accumulate(text.begin(), text.end(), 0, std::bit_or()) & 0x80) {
        change_code_points(out, text, Upper ? utf8proc_toupper : utf8proc_tolower);
    } else {
        change_ascii_case<Upper>(out, text);
    }
}

template <bool Upper>
BoundFunction bind_case(const CallSite& call) {
    return call.settings().postgres_manners ? row_kernel<change_case<Upper>>(call)
                                            : row_kernel<change_ascii_case<Upper>>(call);
}

template <bool AsciiOnly>
void capitalise_words(StringWriter& out, Text text) {
    change_code_points(out, text, [in_word = false](CodePoint point) mutable {
        const utf8proc_category_t category = utf8proc_category(point);
        const bool is_letter = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO;
        const bool is_part_of_word = (is_letter || category == UTF8PROC_CATEGORY_ND) && (!AsciiOnly || point < 0x80);
        const bool continues_word = std::exchange(in_word, is_part_of_word);
        return !is_part_of_word ? point : continues_word ? utf8proc_tolower(point) : utf8proc_toupper(point);
    });
}

void reverse_utf8(StringWriter& out, Text text) {
    char* end = out.extend(text.size()) + text.size();
    while (!text.empty()) {
        const std::size_t size = code_point_bytes(text, 1);
        end -= size;
        text.copy(end, size);
        text.remove_prefix(size);
    }
}

}  // namespace

void register_utf8_functions(FunctionRegistry& registry) {
    registry.add({.name = "lengthUTF8",
                  .aliases = {"char_length", "character_length"},
                  .takes = "string",
                  .summary = "Counts the Unicode code points in a string.",
                  .example = {"lengthUTF8('café')", "4"},
                  .bind = row_kernel<length_utf8>});
    registry.add({.name = "isValidUTF8",
                  .takes = "string",
                  .summary = "Whether the bytes are valid UTF-8.",
                  .example = {"isValidUTF8(unhex('FF'))", "0"},
                  .bind = row_kernel<is_valid>});
    registry.add({.name = "lower",
                  .aliases = {"lcase"},
                  .takes = "string",
                  .summary = "Lower case: of ASCII letters, and on the Postgres port of all.",
                  .example = {"lower('AbC')", "abc"},
                  .bind = bind_case<false>});
    registry.add({.name = "upper",
                  .aliases = {"ucase"},
                  .takes = "string",
                  .summary = "Upper case: of ASCII letters, and on the Postgres port of all.",
                  .example = {"upper('AbC')", "ABC"},
                  .bind = bind_case<true>});
    registry.add({.name = "lowerUTF8",
                  .takes = "string",
                  .summary = "Lower case, code point by code point.",
                  .example = {"lowerUTF8('ÉTÉ')", "été"},
                  .bind = row_kernel<change_case<false>>});
    registry.add({.name = "upperUTF8",
                  .takes = "string",
                  .summary = "Upper case, code point by code point.",
                  .example = {"upperUTF8('été')", "ÉTÉ"},
                  .bind = row_kernel<change_case<true>>});
    registry.add({.name = "initcap",
                  .takes = "string",
                  .summary = "Capitalises each word of ASCII letters and digits.",
                  .example = {"initcap('new YORK')", "New York"},
                  .bind = row_kernel<capitalise_words<true>>});
    registry.add({.name = "initcapUTF8",
                  .takes = "string",
                  .summary = "Capitalises each word.",
                  .example = {"initcapUTF8('été ÉTÉ')", "Été Été"},
                  .bind = row_kernel<capitalise_words<false>>});
    registry.add({.name = "reverseUTF8",
                  .takes = "string",
                  .summary = "The code points in reverse order.",
                  .example = {"reverseUTF8('café')", "éfac"},
                  .bind = row_kernel<reverse_utf8>});
}

}  // namespace howdah
