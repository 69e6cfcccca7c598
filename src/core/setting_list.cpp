#include "core/setting_list.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <unordered_map>

#include "core/ascii.h"
#include "core/error.h"
#include "core/escaping.h"
#include "core/settings.h"

namespace howdah {
namespace {

constexpr std::string_view clickhouse_settings =
#include "core/clickhouse_settings.inc"
    ;

using SettingList = std::unordered_map<std::string_view, ListedSetting>;

std::string_view take_until(std::string_view& text, char separator) {
    const std::string_view piece = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(piece.size() + 1, text.size()));
    return piece;
}

SettingList read_list(std::string_view scope) {
    SettingList list;
    for (std::string_view rest = clickhouse_settings; !rest.empty();) {
        std::string_view line = take_until(rest, '\n');
        if (take_until(line, '\t') == scope) {
            ListedSetting setting{.takes_any_value = take_until(line, '\t') != "meaning"};
            setting.name = take_until(line, '\t');
            append_without_backslashes(setting.default_value, line);
            list.emplace(setting.name, std::move(setting));
        }
    }
    return list;
}

const SettingList& query_settings() {
    static const SettingList list = read_list("query");
    return list;
}

std::vector<std::string> names_in(const SettingList& list) {
    std::vector<std::string> names;
    for (const auto& [name, setting] : list) {
        names.emplace_back(name);
    }
    std::ranges::sort(names);
    return names;
}

std::optional<double> parse_number(std::string_view value) {
    double number = 0;
    const auto [end, failure] = std::from_chars(value.begin(), value.end(), number);
    if (failure == std::errc() && end == value.end()) {
        return number;
    }
    const std::optional<bool> is_on = parse_switch(value);
    return is_on ? std::optional<double>(*is_on) : std::nullopt;
}

}  // namespace

void ListedSetting::check(std::string_view value) const {
    const std::optional<double> default_number = parse_number(default_value);
    if (default_number && !parse_number(value) && !parse_count(value) && value != "auto") {
        throw Error(SqlState::invalid_parameter_value, "setting \"{}\" needs a number, not {}", name,
                    quote_for_message(value));
    }
    const bool is_default = default_number ? parse_number(value) == default_number : value == default_value;
    if (!is_default && !takes_any_value) {
        throw Error(SqlState::feature_not_supported, "setting \"{}\" is not supported with the value {}", name,
                    quote_for_message(value))
            .with_hint("It is accepted only at its default, {}.", quote_for_message(default_value));
    }
}

const ListedSetting* find_query_setting(std::string_view name) {
    const auto found = query_settings().find(name);
    return found == query_settings().end() ? nullptr : &found->second;
}

std::vector<std::string> query_setting_names() {
    return names_in(query_settings());
}

void check_table_setting(std::string_view name, std::string_view value) {
    static const SettingList list = read_list("table");
    const auto found = list.find(ascii_lower(name));
    if (found == list.end()) {
        throw Error(SqlState::undefined_object, "unknown table setting \"{}\"", name).suggesting(name, names_in(list));
    }
    found->second.check(value);
}

static bool means_on(std::string_view value) {
    return value != "0" && (value == "1" || parse_number(value) != 0);
}

bool is_switched_on(const Settings& settings, std::string_view name) {
    const auto given = settings.others.find(name);
    return means_on(given != settings.others.end() ? given->second : find_query_setting(name)->default_value);
}

bool is_switched_on(const Settings& settings, std::string_view name, bool by_default) {
    const auto given = settings.others.find(name);
    return given != settings.others.end() ? means_on(given->second) : by_default;
}

std::optional<bool> parse_switch(std::string_view value) {
    const std::string word = ascii_lower(value);
    if (word == "1" || word == "true" || word == "on" || word == "yes") {
        return true;
    }
    return word == "0" || word == "false" || word == "off" || word == "no" ? std::optional(false) : std::nullopt;
}

std::optional<std::uint64_t> parse_count(std::string_view value) {
    static const std::map<std::string_view, std::uint64_t> units = {
        {"", 1},           {"k", 1'000},      {"m", 1'000'000},  {"g", 1'000'000'000}, {"t", 1'000'000'000'000},
        {"ki", 1U << 10U}, {"mi", 1U << 20U}, {"gi", 1U << 30U}, {"ti", 1ULL << 40U}};
    std::uint64_t count = 0;
    const auto [end, failure] = std::from_chars(value.begin(), value.end(), count);
    const std::string suffix = ascii_lower(trim_spaces({end, value.end()}));
    const auto unit = units.find(std::string_view(suffix).substr(0, suffix.size() - (suffix.ends_with('b') ? 1 : 0)));
    if (failure != std::errc() || unit == units.end() || count > UINT64_MAX / unit->second) {
        return std::nullopt;
    }
    return count * unit->second;
}

}  // namespace howdah
