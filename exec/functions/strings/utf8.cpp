// Letter case, and functions of code points. Bytes that are not valid UTF-8 pass unchanged.
#include <utf8proc.h>

#include "core/ascii.h"
#include "core/text.h"
#include "exec/functions/characters.h"
#include "exec/functions/strings/sized_strings.h"
#include "exec/functions/strings/unicode.h"

namespace howdah {
namespace {

using Text = std::string_view;

/// Calls `use` for each eight bytes of a vector's string. Those past its end are zeros.
template <typename Use>
void for_each_word(Text text, Use use) {
    std::uint64_t word = 0;
    for (; text.size() > sizeof(word); text.remove_prefix(sizeof(word))) {
        std::memcpy(&word, text.data(), sizeof(word));
        use(word);
    }
    if (!text.empty()) {
        std::memcpy(&word, text.data(), sizeof(word));
        use(word & UINT64_MAX >> 8 * (sizeof(word) - text.size()));
    }
}

constexpr std::uint64_t high_bits = 0x8080808080808080;

Count length_utf8(Text text) noexcept {
    std::uint64_t count = text.size();
    for_each_word(text, [&](std::uint64_t word) { count -= std::popcount(word & ~(word << 1) & high_bits); });
    return Count{count};
}
bool is_valid(Text text) noexcept {
    return is_ascii(text) || is_valid_utf8(text);
}
bool has_only_ascii(Text text) noexcept {
    return is_ascii(text);
}

Vector upper_ascii(const Vector& texts) {
    return map_bytes(texts, [](char byte) { return ascii_upper(byte); });
}

/// `change_ascii` does the rows that have only ASCII, and `change(out, text)` the others.
template <typename Change>
Vector change_case(const Vector& texts, Vector (*change_ascii)(const Vector&), Change change) {
    Vector changed = change_ascii(texts);
    const std::span views(changed.values<Text>(), changed.size());
    if (is_ascii({views.front().begin(), views.back().end()})) {
        return changed;
    }
    StringWriter out(views.size());
    for (const Text text : views) {
        is_ascii(text) ? out.refer_to(text) : change(out, text);
        out.end_row();
    }
    return out.finish({&changed, 1});
}

template <CodePoint (*Change)(CodePoint)>
void change_code_points(StringWriter& out, Text text) {
    while (!text.empty()) {
        const CodePoint point = take_code_point(text);
        append_code_point(out, point < 0x80 ? point : Change(point));
    }
}

/// Unicode gives the sharp s no capital of one letter, though utf8proc does.
CodePoint simple_upper(CodePoint point) {
    return point == U'ß' ? point : utf8proc_toupper(point);
}

Vector upper_code_points(const Vector& texts) {
    return change_case(texts, upper_ascii, change_code_points<simple_upper>);
}

bool is_letter(CodePoint point) {
    const utf8proc_category_t category = utf8proc_category(point);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO;
}

/// A small letter that folds to several, such as a ligature, has several capitals too.
void write_full_upper(StringWriter& out, Text text) {
    while (!text.empty()) {
        const CodePoint point = take_code_point(text);
        std::array<CodePoint, 4> folded = {};
        const bool may_expand = point >= 0x80 && utf8proc_get_property(point)->casefold_seqindex != UINT16_MAX &&
                                utf8proc_isupper(point) == 0;
        const auto count =
            may_expand ? utf8proc_decompose_char(point, folded.data(), folded.size(), UTF8PROC_CASEFOLD, nullptr) : 0;
        for (const CodePoint each :
             count > 1 ? std::span<const CodePoint>(folded.data(), count) : std::span(&point, 1)) {
            append_code_point(out, each < 0 ? each : utf8proc_toupper(each));
        }
    }
}

/// A sigma has a form of its own at the end of a word, and the dot of a capital I stays.
void write_full_lower(StringWriter& out, Text text) {
    for (CodePoint before = 0; !text.empty();) {
        const CodePoint point = take_code_point(text);
        Text after = text;
        const bool is_final_sigma =
            point == U'Σ' && is_letter(before) && (after.empty() || !is_letter(take_code_point(after)));
        append_code_point(out, point < 0x80 ? point : is_final_sigma ? U'ς' : utf8proc_tolower(point));
        if (point == U'İ') {
            out.append("\u0307");
        }
        before = point;
    }
}

Vector lower_fully(const Vector& texts) {
    return change_case(texts, lower_ascii, write_full_lower);
}
Vector upper_fully(const Vector& texts) {
    return change_case(texts, upper_ascii, write_full_upper);
}

BindFunction letter_case(Vector (*of_ascii)(const Vector&), Vector (*of_all)(const Vector&)) {
    return [=](const CallSite& call) {
        return call.settings().postgres_manners ? string_kernel(call, of_all) : same_size_kernel(of_ascii)(call);
    };
}

BindFunction with_strings(Vector (*compute)(const Vector&)) {
    return [=](const CallSite& call) { return string_kernel(call, compute); };
}

void capitalise_ascii_words(StringWriter& out, Text text) {
    bool in_word = false;
    std::ranges::transform(text, out.extend(text.size()), [&](char byte) {
        return std::exchange(in_word, is_ascii_letter(byte) || is_ascii_digit(byte)) ? ascii_lower(byte)
                                                                                     : ascii_upper(byte);
    });
}

BoundFunction bind_initcap(const CallSite& call) {
    return keeping_fixed_length(call, row_kernel<capitalise_ascii_words>(call));
}

void capitalise_words(StringWriter& out, Text text) {
    for (bool in_word = false; !text.empty();) {
        const CodePoint point = take_code_point(text);
        const bool continues_word =
            std::exchange(in_word, is_letter(point) || utf8proc_category(point) == UTF8PROC_CATEGORY_ND);
        append_code_point(out, !in_word ? point : continues_word ? utf8proc_tolower(point) : simple_upper(point));
    }
}

void to_valid(StringWriter& out, Text text) {
    if (is_valid(text)) {
        out.refer_to(text);
        return;
    }
    for (bool after_bad = false; !text.empty();) {
        const CodePoint point = take_code_point(text);
        if (!std::exchange(after_bad, point < 0) || point >= 0) {
            append_code_point(out, point < 0 ? 0xFFFD : point);
        }
    }
}

template <int Options>
void normalise(StringWriter& out, Text text) {
    if (is_ascii(text)) {
        out.refer_to(text);
        return;
    }
    std::uint8_t* bytes = nullptr;
    const auto size = utf8proc_map(reinterpret_cast<const std::uint8_t*>(text.data()), text.size(), &bytes,
                                   static_cast<utf8proc_option_t>(Options | UTF8PROC_STABLE));
    const std::unique_ptr<void, decltype(&std::free)> owner(bytes, std::free);
    if (size < 0) {
        throw Error(SqlState::character_not_in_repertoire, "a string cannot be normalised: {}", utf8proc_errmsg(size));
    }
    out.append(Text(reinterpret_cast<const char*>(bytes), size));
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

CodePoint take_code_point(Text& rest) {
    CodePoint point = static_cast<unsigned char>(rest[0]);
    const CodePoint first_byte = point;
    const auto size =
        point < 0x80 ? 1 : utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(rest.data()), rest.size(), &point);
    rest.remove_prefix(size > 0 ? size : 1);
    return size > 0 ? point : -first_byte;
}

void append_code_point(StringWriter& out, CodePoint point) {
    if (point < 0x80) {
        out.append(static_cast<char>(std::abs(point)));
    } else {
        out.give_back(4 - utf8proc_encode_char(point, reinterpret_cast<std::uint8_t*>(out.extend(4))));
    }
}

bool is_ascii(Text text) {
    std::uint64_t bits = 0;
    for_each_word(text, [&](std::uint64_t word) { bits |= word; });
    return (bits & high_bits) == 0;
}

Vector lower_ascii(const Vector& texts) {
    return map_bytes(texts, [](char byte) { return ascii_lower(byte); });
}

Vector lower_code_points(const Vector& texts) {
    return change_case(texts, lower_ascii, change_code_points<utf8proc_tolower>);
}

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
                  .bind = letter_case(lower_ascii, lower_code_points)});
    registry.add({.name = "upper",
                  .aliases = {"ucase"},
                  .takes = "string",
                  .summary = "Upper case: of ASCII letters, and on the Postgres port of all.",
                  .example = {"upper('AbC')", "ABC"},
                  .bind = letter_case(upper_ascii, upper_code_points)});
    registry.add({.name = "lowerUTF8",
                  .takes = "string",
                  .summary = "Lower case, of all letters.",
                  .example = {"lowerUTF8('ÉTÉ')", "été"},
                  .bind = with_strings(lower_fully)});
    registry.add({.name = "upperUTF8",
                  .takes = "string",
                  .summary = "Upper case, of all letters.",
                  .example = {"upperUTF8('été')", "ÉTÉ"},
                  .bind = with_strings(upper_fully)});
    registry.add({.name = "initcap",
                  .takes = "string",
                  .summary = "Capitalises each word of ASCII letters and digits.",
                  .example = {"initcap('new YORK')", "New York"},
                  .bind = bind_initcap});
    registry.add({.name = "initcapUTF8",
                  .takes = "string",
                  .summary = "Capitalises each word.",
                  .example = {"initcapUTF8('été ÉTÉ')", "Été Été"},
                  .bind = row_kernel<capitalise_words>});
    registry.add({.name = "reverseUTF8",
                  .takes = "string",
                  .summary = "The code points in reverse order.",
                  .example = {"reverseUTF8('café')", "éfac"},
                  .bind = row_kernel<reverse_utf8>});
    registry.add({.name = "isValidASCII",
                  .aliases = {"isASCII"},
                  .takes = "string",
                  .summary = "Whether all bytes are ASCII.",
                  .example = {"isValidASCII('café')", "0"},
                  .bind = row_kernel<has_only_ascii>});
    registry.add({.name = "toValidUTF8",
                  .takes = "string",
                  .summary = "Replaces each run of bytes that are not UTF-8 by U+FFFD.",
                  .example = {"toValidUTF8(unhex('61FFFF'))", "a�"},
                  .bind = row_kernel<to_valid>});
    registry.add({.name = "normalizeUTF8NFC",
                  .takes = "string",
                  .summary = "Unicode's composed normal form.",
                  .example = {"length(normalizeUTF8NFC('é'))", "2"},
                  .bind = row_kernel<normalise<UTF8PROC_COMPOSE>>});
    registry.add({.name = "normalizeUTF8NFD",
                  .takes = "string",
                  .summary = "Unicode's decomposed normal form.",
                  .example = {"length(normalizeUTF8NFD('é'))", "3"},
                  .bind = row_kernel<normalise<UTF8PROC_DECOMPOSE>>});
    registry.add({.name = "normalizeUTF8NFKC",
                  .takes = "string",
                  .summary = "The composed normal form, with plain characters for their variants.",
                  .example = {"normalizeUTF8NFKC('ﬁ²')", "fi2"},
                  .bind = row_kernel<normalise<UTF8PROC_COMPOSE | UTF8PROC_COMPAT>>});
    registry.add({.name = "normalizeUTF8NFKD",
                  .takes = "string",
                  .summary = "The decomposed normal form, with plain characters for their variants.",
                  .example = {"normalizeUTF8NFKD('ﬁ²')", "fi2"},
                  .bind = row_kernel<normalise<UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT>>});
    registry.add_postgres_meaning("lower", {.name = "pg_lower",
                                            .takes = "string",
                                            .summary = "Lower case, code point by code point.",
                                            .example = {"pg_lower('É')", "é"},
                                            .bind = with_strings(lower_code_points)});
    registry.add_postgres_meaning("upper", {.name = "pg_upper",
                                            .takes = "string",
                                            .summary = "Upper case, code point by code point.",
                                            .example = {"pg_upper('é')", "É"},
                                            .bind = with_strings(upper_code_points)});
}

}  // namespace howdah
