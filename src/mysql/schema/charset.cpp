#include "mysql/schema/charset.h"

#include <iconv.h>
#include <mariadb/mysql.h>
#include <utf8proc.h>

#include <array>
#include <map>

#include "core/ascii.h"
#include "mysql/fault.h"

namespace howdah::mysql {

/// The characters that MySQL has in a set where iconv has others. A question mark is what it shows for none.
struct Correction {
    std::string_view charset;
    std::u32string_view of_iconv;
    std::u32string_view of_mysql;
};

namespace {

constexpr std::array<Correction, 10> corrections = {{
    {"armscii8", U"\u0587\u058a\u055a", U"\u00a7\u055f\u2019"},
    {"big5", U"\u2027\ufe51\u00af\uff5e\u2295\u2299\u2215\ufe68\uffe5\uffe0\uffe1\u20ac",
     U"\u2022\uff64\u203e\u223c\u2641\u2609\uff0f\uff3c\u00a5\u00a2\u00a3?"},
    {"cp1256", U"\u0679\u0688\u06a9\u0691\u06ba\u06be\u06c1\u06d2", U"????????"},
    {"cp866", U"\u2116\u00a4", U"\u207f\u00b2"},
    {"greek", U"\u2018\u2019\u20ac\u20af\u037a", U"\u02bd\u02bc???"},
    {"hebrew", U"\u00af", U"\u203e"},
    {"koi8u", U"\u2219", U"\u2022"},
    {"macroman", U"\u0394\ue01e", U"\u2206\uf8ff"},
    {"sjis", U"\u00a5\u203e\uff3c", U"\\~\\"},
    {"ujis", U"\uff3c\uff5e", U"\\~"},
}};

/// iconv puts these characters of big5 in the private use area.
constexpr char32_t first_big5_extra = 0xf6b1;
constexpr std::u32string_view big5_extras =
    U"ヾゝゞ々ぁあぃいぅうぇえぉおかがきぎくぐけげこごさざしじすずせぜそぞただちぢっつづてでとどなにぬねの"
    U"はばぱひびぴふぶぷへべぺほぼぽまみむめもゃやゅゆょよらりるれろゎわゐゑをんァアィイゥウェエォオカガキ"
    U"ギクグケゲコゴサザシジスズセゼソゾタダチヂッツヅテデトドナニヌネノハバパヒビピフブプヘベペホボポマミ"
    U"ムメモャヤュユョヨラリルレロヮワヰヱヲンヴヵヶДЕЁЖЗИЙКЛМУФХЦЧШЩЪЫЬЭЮЯабвг"
    U"деёжзийклмнопрстуфхцчшщъыьэюя①②③④⑤⑥⑦⑧⑨⑩⑴⑵⑶⑷⑸⑹⑺⑻⑼⑽";

char32_t corrected(char32_t point, const Correction& correction) {
    if (correction.charset == "big5" && point - first_big5_extra < big5_extras.size()) {
        return big5_extras[point - first_big5_extra];
    }
    const std::size_t found = correction.of_iconv.find(point);
    return found == std::u32string_view::npos ? point : correction.of_mysql[found];
}

/// iconv's name for a set, or null.
const char* iconv_name(const std::string& charset) {
    static const std::map<std::string_view, const char*> names = {{"armscii8", "ARMSCII-8"},
                                                                  {"ascii", "ASCII"},
                                                                  {"big5", "BIG5"},
                                                                  {"cp1250", "CP1250"},
                                                                  {"cp1251", "CP1251"},
                                                                  {"cp1256", "CP1256"},
                                                                  {"cp1257", "CP1257"},
                                                                  {"cp850", "CP850"},
                                                                  {"cp852", "CP852"},
                                                                  {"cp866", "CP866"},
                                                                  {"cp932", "CP932"},
                                                                  {"dec8", "DEC-MCS"},
                                                                  {"eucjpms", "EUC-JP-MS"},
                                                                  {"euckr", "CP949"},
                                                                  {"gb18030", "GB18030"},
                                                                  {"gb2312", "GB2312"},
                                                                  {"gbk", "GBK"},
                                                                  {"greek", "ISO-8859-7"},
                                                                  {"hebrew", "ISO-8859-8"},
                                                                  {"hp8", "HP-ROMAN8"},
                                                                  {"koi8r", "KOI8-R"},
                                                                  {"koi8u", "KOI8-U"},
                                                                  {"latin1", "CP1252"},
                                                                  {"latin2", "ISO-8859-2"},
                                                                  {"latin5", "ISO-8859-9"},
                                                                  {"latin7", "ISO-8859-13"},
                                                                  {"macce", "MAC-CENTRALEUROPE"},
                                                                  {"macroman", "MACINTOSH"},
                                                                  {"sjis", "SJIS"},
                                                                  {"tis620", "TIS-620"},
                                                                  {"ucs2", "UCS-2BE"},
                                                                  {"ujis", "EUC-JP"},
                                                                  {"utf16", "UTF-16BE"},
                                                                  {"utf16le", "UTF-16LE"},
                                                                  {"utf32", "UTF-32BE"}};
    const auto found = names.find(charset);
    return found == names.end() ? nullptr : found->second;
}

/// Bytes that are not UTF-8 stay as they are.
std::u32string lower_code_points(std::string_view text) {
    std::u32string lower;
    while (!text.empty()) {
        utf8proc_int32_t point = 0;
        const auto width =
            utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &point);
        lower += static_cast<char32_t>(width > 0 ? utf8proc_tolower(point) : text[0]);
        text.remove_prefix(width > 0 ? width : 1);
    }
    return lower;
}

}  // namespace

Decoder::Decoder(const std::string& charset) : charset_(charset), extends_ascii_(extends_ascii(charset)) {
    if (charset.empty() || charset == "binary" || is_utf8_charset(charset)) {
        return;
    }
    const char* name = iconv_name(charset);
    const iconv_t converter = name != nullptr ? ::iconv_open("UTF-8", name) : nullptr;
    if (converter == nullptr || reinterpret_cast<std::intptr_t>(converter) == -1) {
        throw Fault("character set {} is not supported", charset).advising("Convert it to utf8mb4 on the source.");
    }
    converter_ = {converter, ::iconv_close};
    const auto* found = std::ranges::find(corrections, charset, &Correction::charset);
    correction_ = found == corrections.end() ? nullptr : found;
}

std::string_view Decoder::convert(std::string_view bytes) {
    constexpr std::size_t most_growth = 3;
    if (extends_ascii_ && is_ascii(bytes)) {
        return bytes;
    }
    converted_.resize(bytes.size() * most_growth);
    char* in = const_cast<char*>(bytes.data());
    char* out = converted_.data();
    std::size_t unread = bytes.size();
    std::size_t room = converted_.size();
    while (unread > 0 && ::iconv(converter_.get(), &in, &unread, &out, &room) == static_cast<std::size_t>(-1)) {
        if (charset_ != "latin1") {
            throw Fault("it holds bytes that are no characters of {}", charset_);
        }
        // MySQL has control characters for the five bytes that Windows leaves unused.
        *out++ = '\xc2';
        *out++ = *in++;
        room -= 2;
        --unread;
    }
    converted_.resize(out - converted_.data());
    if (correction_ != nullptr) {
        correct();
    }
    return converted_;
}

void Decoder::correct() {
    const std::string text = std::exchange(converted_, {});
    const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
    for (utf8proc_ssize_t read = 0; read < std::ssize(text);) {
        utf8proc_int32_t point = 0;
        read += utf8proc_iterate(bytes + read, std::ssize(text) - read, &point);
        std::array<utf8proc_uint8_t, 4> encoded{};
        const auto right = static_cast<utf8proc_int32_t>(corrected(point, *correction_));
        converted_.append(encoded.begin(), encoded.begin() + utf8proc_encode_char(right, encoded.data()));
    }
}

bool is_ascii(std::string_view text) {
    unsigned all = 0;
    for (const char byte : text) {
        all |= static_cast<std::uint8_t>(byte);
    }
    return all < 0x80;
}

bool is_utf8_charset(std::string_view charset) {
    return charset.starts_with("utf8");
}

bool extends_ascii(std::string_view charset) {
    return charset != "ucs2" && charset != "utf32" && !charset.starts_with("utf16");
}

bool is_universal_charset(std::string_view charset) {
    return charset == "utf8mb4" || charset.starts_with("utf16") || charset == "utf32" || charset == "gb18030";
}

bool has_characters(const std::string& charset, std::string_view text) {
    if (is_ascii(text) || charset == "binary" || is_universal_charset(charset)) {
        return true;
    }
    if (is_utf8_charset(charset)) {
        return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0xf0; });
    }
    const char* name = iconv_name(charset);
    const iconv_t converter = name != nullptr ? ::iconv_open(name, "UTF-8") : nullptr;
    if (converter == nullptr || reinterpret_cast<std::intptr_t>(converter) == -1) {
        return false;
    }
    std::string converted(text.size() * 2, '\0');
    char* in = const_cast<char*>(text.data());
    char* out = converted.data();
    std::size_t unread = text.size();
    std::size_t room = converted.size();
    const bool is_exact = ::iconv(converter, &in, &unread, &out, &room) == 0;
    ::iconv_close(converter);
    converted.resize(out - converted.data());
    return is_exact && Decoder(charset).to_utf8(converted) == text;
}

bool is_same_name(std::string_view left, std::string_view right) {
    return is_ascii(left) && is_ascii(right) ? equal_ignoring_case(left, right)
                                             : lower_code_points(left) == lower_code_points(right);
}

std::string charset_of_collation(std::string_view name) {
    return name.starts_with("uca") ? "" : std::string(name.substr(0, name.find('_')));
}

std::string charset_of_collation(unsigned number) {
    const MARIADB_CHARSET_INFO* known = mariadb_get_charset_by_nr(number);
    return known != nullptr ? known->csname : "utf8mb4";
}

}  // namespace howdah::mysql
