// The settings that Howdah knows by name and has no field for.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace howdah {
struct Settings;

struct ListedSetting {
    /// In lower case.
    std::string_view name;
    std::string default_value;
    /// Whether it takes any value: because no result depends on it, or because the code that it concerns reads it.
    bool takes_any_value = false;

    /// Throws unless `value` is the default, or `takes_any_value` and `value` is of its kind.
    void check(std::string_view value) const;
};

/// One of ClickHouse's settings for queries and sessions. `name` is in lower case.
const ListedSetting* find_query_setting(std::string_view name);
std::vector<std::string> query_setting_names();

/// For a MergeTree table's setting that the caller does not honour itself. Throws on an unknown name, and on a value
/// that would change behaviour.
void check_table_setting(std::string_view name, std::string_view value);

/// The value of one of ClickHouse's switches that has no field.
bool is_switched_on(const Settings& settings, std::string_view name);
/// The same without looking up the default, for settings that every statement asks about.
bool is_switched_on(const Settings& settings, std::string_view name, bool by_default);

/// `1`, `true`, `on` and their like.
std::optional<bool> parse_switch(std::string_view value);
/// A whole number. `K` to `T` may follow for powers of 1000, or `Ki` to `Ti` for those of 1024, and then `B`.
std::optional<std::uint64_t> parse_count(std::string_view value);

}  // namespace howdah
