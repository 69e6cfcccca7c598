#include "exec/functions/dates/time_pattern.h"

#include <algorithm>
#include <map>

#include "core/ascii.h"
#include "core/error.h"
#include "core/escaping.h"
#include "core/setting_list.h"
#include "exec/functions/conversion/conversion.h"

namespace howdah {
namespace {

using enum TimeField;

[[noreturn]] void fail_specifier(std::string_view specifier) {
    throw Error(SqlState::invalid_parameter_value, "a date format has the unknown specifier {}",
                quote_for_message(specifier));
}

void add_literal(TimePattern& pattern, char character) {
    if (pattern.empty() || pattern.back().field != literal) {
        pattern.emplace_back();
    }
    pattern.back().text += character;
}

PatternPiece mysql_piece(char specifier, const Settings& settings) {
    static const std::map<char, PatternPiece> pieces = {
        {'a', {day_name, 3}},     {'b', {month_name, 3}}, {'C', {century, 2}},     {'d', {day, 2}},
        {'G', {iso_year, 4}},     {'g', {iso_year, 2}},   {'H', {hour, 2}},        {'h', {hour_on_dial, 2}},
        {'I', {hour_on_dial, 2}}, {'i', {minute, 2}},     {'j', {day_of_year, 3}}, {'m', {month, 2}},
        {'p', {half_of_day}},     {'Q', {quarter, 1}},    {'S', {second, 2}},      {'s', {second, 2}},
        {'u', {weekday, 1}},      {'V', {iso_week, 2}},   {'W', {day_name, 4}},    {'w', {weekday_from_sunday, 1}},
        {'Y', {year, 4}},         {'y', {year, 2}},       {'z', {offset}}};
    const auto has = [&](const std::string& option) { return is_switched_on(settings, "formatdatetime_" + option); };
    const auto maybe_padded = [&](TimeField field) {
        return PatternPiece{field, has("format_without_leading_zeros") ? 1U : 2U, true};
    };
    switch (specifier) {
        case 'c': return maybe_padded(month);
        case 'k': return maybe_padded(hour);
        case 'l': return maybe_padded(hour_on_dial);
        case 'e': return {day, has("e_with_space_padding") ? 2U : 1U, true, ' '};
        case 'M': return has("parsedatetime_m_is_month_name") ? PatternPiece{month_name, 4} : PatternPiece{minute, 2};
        case 'f':
            return {fraction, has("f_prints_single_zero") || has("f_prints_scale_number_of_digits") ? 0U : 6U,
                    !has("f_prints_single_zero")};
        default: break;
    }
    if (!pieces.contains(specifier)) {
        fail_specifier(std::string{'%', specifier});
    }
    return pieces.at(specifier);
}

void add_mysql_pieces(TimePattern& pattern, std::string_view format, const Settings& settings) {
    static const std::map<char, std::string_view> shorthands = {{'D', "%m/%d/%y"}, {'F', "%Y-%m-%d"}, {'R', "%H:%i"},
                                                                {'r', "%h:%i %p"}, {'T', "%H:%i:%S"}, {'n', "\n"},
                                                                {'t', "\t"}};
    for (std::size_t i = 0; i < format.size(); ++i) {
        if (format[i] == '%' && i + 1 == format.size()) {
            fail_specifier("%");
        }
        const bool is_specifier = format[i] == '%';
        i += is_specifier ? 1 : 0;
        if (!is_specifier || format[i] == '%') {
            add_literal(pattern, format[i]);
        } else if (shorthands.contains(format[i])) {
            add_mysql_pieces(pattern, shorthands.at(format[i]), settings);
        } else {
            pattern.push_back(mysql_piece(format[i], settings));
        }
    }
}

/// `letters` is a run of one letter.
PatternPiece joda_piece(std::string_view letters) {
    static const std::map<char, TimeField> fields = {
        {'G', era},           {'C', century},     {'Y', year},         {'x', iso_year},     {'w', iso_week},
        {'e', weekday},       {'E', day_name},    {'y', year},         {'D', day_of_year},  {'M', month},
        {'d', day},           {'a', half_of_day}, {'K', hour_of_half}, {'h', hour_on_dial}, {'H', hour},
        {'k', hour_from_one}, {'m', minute},      {'s', second},       {'S', fraction},     {'z', zone_name},
        {'Z', offset}};
    constexpr std::size_t longest_run = 1000;
    if (!fields.contains(letters[0]) || letters.size() > longest_run) {
        fail_specifier(letters);
    }
    const TimeField field = letters.starts_with("MMM") ? month_name : fields.at(letters[0]);
    return {field, letters == "xx" ? 4U : static_cast<unsigned>(letters.size()), true};
}

TimePattern joda_pattern(std::string_view format) {
    TimePattern pattern;
    bool is_quoted = false;
    for (std::size_t i = 0; i < format.size(); ++i) {
        if (format.substr(i).starts_with("''")) {
            add_literal(pattern, format[i++]);
        } else if (format[i] == '\'') {
            is_quoted = !is_quoted;
        } else if (is_quoted || !is_ascii_letter(format[i])) {
            add_literal(pattern, format[i]);
        } else {
            const std::size_t end = std::min(format.find_first_not_of(format[i], i), format.size());
            pattern.push_back(joda_piece(format.substr(i, end - i)));
            i = end - 1;
        }
    }
    if (is_quoted) {
        throw Error(SqlState::invalid_parameter_value, "the date format {} has no closing quote",
                    quote_for_message(format));
    }
    return pattern;
}

}  // namespace

TimePattern read_time_pattern(std::string_view format, PatternSyntax syntax, const Settings& settings) {
    if (syntax == PatternSyntax::joda) {
        return joda_pattern(format);
    }
    TimePattern pattern;
    add_mysql_pieces(pattern, format, settings);
    return pattern;
}

}  // namespace howdah
