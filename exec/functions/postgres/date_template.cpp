#include "exec/functions/postgres/date_template.h"

#include "core/interval.h"
#include "exec/functions/characters.h"
#include "exec/functions/dates/local_time.h"
#include "exec/functions/row_kernel.h"

namespace howdah {
namespace {

using Text = std::string_view;

/// The numbers that a template can show. Those up to `afternoon` can also be read.
enum Field : std::uint8_t {
    year,
    month,
    day,
    hour,
    hour12,
    minute,
    second,
    millisecond,
    microsecond,
    afternoon,
    weekday,
    iso_weekday,
    day_in_year,
    week_in_year,
    week_in_month,
    week_of_iso,
    year_of_iso,
    quarter,
    field_count,
};
using Fields = std::array<int, field_count>;

enum class Form : std::uint8_t { digits, last_digits, name, short_name, zone };

struct Pattern {
    Text code;
    Field field;
    int width;
    Form form = Form::digits;
};

/// A code comes before those that it starts with.
constexpr auto patterns = std::to_array<Pattern>({
    {"yyyy", year, 4},
    {"yy", year, 2, Form::last_digits},
    {"iyyy", year_of_iso, 4},
    {"iw", week_of_iso, 2},
    {"id", iso_weekday, 1},
    {"month", month, 9, Form::name},
    {"mon", month, 3, Form::short_name},
    {"mm", month, 2},
    {"mi", minute, 2},
    {"ms", millisecond, 3},
    {"day", weekday, 9, Form::name},
    {"dy", weekday, 3, Form::short_name},
    {"ddd", day_in_year, 3},
    {"dd", day, 2},
    {"d", weekday, 1},
    {"hh24", hour, 2},
    {"hh12", hour12, 2},
    {"hh", hour12, 2},
    {"ss", second, 2},
    {"us", microsecond, 6},
    {"am", afternoon, 2, Form::name},
    {"pm", afternoon, 2, Form::name},
    {"ww", week_in_year, 2},
    {"w", week_in_month, 1},
    {"q", quarter, 1},
    {"tz", field_count, 0, Form::zone},
    {"of", field_count, 0, Form::zone},
});

/// Plain text, or a pattern as it was written, whose case is that of the names it gives.
struct Item {
    std::string text;
    const Pattern* pattern = nullptr;
    bool is_padded = true;
    bool is_ordinal = false;
};

std::vector<Item> parse_template(Text rest) {
    std::vector<Item> items;
    while (!rest.empty()) {
        if (take(rest, "\"")) {
            items.push_back({std::string(rest.substr(0, rest.find('"')))});
            rest.remove_prefix(std::min(items.back().text.size() + 1, rest.size()));
            continue;
        }
        const bool is_padded = !take(rest, "FM") && !take(rest, "fm");
        const Pattern* found = std::ranges::find_if(
            patterns, [&](const Pattern& each) { return ascii_lower(rest.substr(0, each.code.size())) == each.code; });
        found = found == patterns.end() ? nullptr : found;
        Item item = {std::string(rest.substr(0, found != nullptr ? found->code.size() : 1)), found, is_padded};
        if (found != nullptr && found->form == Form::zone) {
            throw Error(SqlState::feature_not_supported, "the template pattern {} is not supported", item.text);
        }
        rest.remove_prefix(item.text.size());
        item.is_ordinal = found != nullptr && take(rest, "th");
        items.push_back(std::move(item));
    }
    return items;
}

Fields fields_of(std::int64_t local) {
    const auto number = static_cast<std::int32_t>(
        std::clamp<std::int64_t>(floor_divide(local, microseconds_per_day), first_day - 1, last_day + 1));
    const std::int64_t time = (local % microseconds_per_day + microseconds_per_day) % microseconds_per_day;
    const auto seconds = static_cast<int>(time / 1'000'000);
    const auto fraction = static_cast<int>(time % 1'000'000);
    const CivilDate date = civil_from_days(number);
    return {date.year,
            date.month,
            date.day,
            seconds / 3600,
            (seconds / 3600 + 11) % 12 + 1,
            seconds / 60 % 60,
            seconds % 60,
            fraction / 1000,
            fraction,
            seconds / 43'200 + 1,
            weekday_of(number + 1) + 1,
            weekday_of(number) + 1,
            day_of_year(number),
            (day_of_year(number) + 6) / 7,
            (date.day + 6) / 7,
            iso_week(number),
            iso_year(number),
            (date.month + 2) / 3};
}

/// Values count from 1, and weekdays from Sunday.
Text name_of(const Pattern& pattern, int value) {
    const Text name = pattern.field == month     ? month_names[value - 1]
                      : pattern.field == weekday ? day_names[(value + 5) % 7]
                      : value == 1               ? "Am"
                                                 : "Pm";
    return pattern.form == Form::short_name ? name.substr(0, 3) : name;
}

void write_item(StringWriter& out, const Item& item, const Fields& fields) {
    const Pattern& pattern = *item.pattern;
    const int value = pattern.form == Form::last_digits ? fields[pattern.field] % 100 : fields[pattern.field];
    const int width = item.is_padded ? pattern.width : 1;
    if (pattern.form == Form::digits || pattern.form == Form::last_digits) {
        constexpr std::array<Text, 4> endings = {"th", "st", "nd", "rd"};
        out.append(
            fmt::format("{:0{}}{}", value, width,
                        !item.is_ordinal ? "" : endings[value % 10 > 3 || value % 100 / 10 == 1 ? 0 : value % 10]));
        return;
    }
    const std::string name = fmt::format("{:{}}", name_of(pattern, value), width);
    for (std::size_t i = 0; i < name.size(); ++i) {
        const char model = item.text[std::min<std::size_t>(i, 1)];
        out.append(model == ascii_lower(model) ? ascii_lower(name[i]) : ascii_upper(name[i]));
    }
}

std::optional<int> read_item(Text& rest, const Item& item) {
    const Pattern& pattern = *item.pattern;
    if (pattern.form == Form::name || pattern.form == Form::short_name) {
        for (int value = 1; value <= (pattern.field == month ? 12 : pattern.field == weekday ? 7 : 2); ++value) {
            if (const Text name = name_of(pattern, value);
                ascii_lower(rest.substr(0, name.size())) == ascii_lower(name)) {
                rest.remove_prefix(name.size());
                return value;
            }
        }
        return std::nullopt;
    }
    const int digits =
        std::min({rest.find_first_not_of("0123456789"), rest.size(), static_cast<std::size_t>(pattern.width)});
    if (digits == 0) {
        return std::nullopt;
    }
    const int value = std::stoi(std::string(rest.substr(0, digits)));
    rest.remove_prefix(std::min<std::size_t>(digits + (item.is_ordinal ? 2 : 0), rest.size()));
    if (pattern.field == millisecond || pattern.field == microsecond) {
        return value * static_cast<int>(power_of_ten(pattern.width - digits));
    }
    return pattern.form == Form::last_digits ? value + (value < 70 ? 2000 : 1900) : value;
}

/// In ISO 8601's form, which leaves the checking to the cast.
std::string read_by_template(Text text, const std::vector<Item>& items) {
    Fields fields = {1, 1, 1};
    Text rest = text;
    for (const Item& item : items) {
        rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
        if (rest.empty()) {
            break;
        }
        if (item.pattern == nullptr) {
            rest.remove_prefix(item.text == " " ? 0 : std::min(item.text.size(), rest.size()));
        } else if (const std::optional<int> value = read_item(rest, item)) {
            fields[item.pattern->field] = *value;
        } else {
            throw Error(SqlState::invalid_datetime_format, "invalid value for \"{}\" in \"{}\"", item.text, text);
        }
    }
    const int hours = fields[hour12] > 0 ? fields[hour12] % 12 + (fields[afternoon] == 2 ? 12 : 0) : fields[hour];
    return fmt::format("{:04}-{:02}-{:02} {:02}:{:02}:{:02}.{:06}", fields[year], fields[month], fields[day],
                       fields[hour12] > 12 ? 99 : hours, fields[minute], fields[second],
                       fields[millisecond] * 1000 + fields[microsecond]);
}

}  // namespace

BoundFunction bind_write_by_template(const CallSite& call) {
    const auto write = [items = parse_template(call.constant_string(1))](const Vector& times) {
        StringWriter out(times.size());
        for (std::size_t row = 0; row < times.size(); ++row) {
            const Fields fields = fields_of(Rows<std::int64_t>(times)[row]);
            for (const Item& item : items) {
                item.pattern == nullptr ? out.append(item.text) : write_item(out, item, fields);
            }
            out.end_row();
        }
        return out.finish();
    };
    return {.result = TypeId::string, .parameters = {Type::timestamp()}, .kernel = on_first(write)};
}

BoundFunction bind_parse_by_template(const CallSite& call, const Type& result) {
    call.require(call.size() == 2 && call.type(0).is_string());
    const std::vector<Item> items = parse_template(call.constant_string(1));
    for (const Item& item : items) {
        if (item.pattern != nullptr && item.pattern->field > weekday) {
            throw Error(SqlState::feature_not_supported, "the template pattern {} cannot be read", item.text);
        }
    }
    const auto read = [items](const Value::List& row) {
        return Value::string(read_by_template(row[0].as_string(), items));
    };
    return followed_by_cast(value_kernel(TypeId::string, {}, read), result, call.settings());
}

}  // namespace howdah
