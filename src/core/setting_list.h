// The settings that Howdah knows by name and has no field for.
#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace howdah {

struct ListedSetting {
    /// In lower case.
    std::string_view name;
    std::string default_value;
    /// Whether no result depends on it, so that any value may be accepted and left without effect.
    bool is_tuning = false;

    /// Throws unless `value` is the default, or this is a tuning setting and `value` is of its kind.
    void check(std::string_view value) const;
};

/// One of ClickHouse's settings for queries and sessions. `name` is in lower case.
const ListedSetting* find_query_setting(std::string_view name);
std::vector<std::string> query_setting_names();

/// For a MergeTree table's setting that the caller does not honour itself. Throws on an unknown name, and on a value
/// that would change behaviour.
void check_table_setting(std::string_view name, std::string_view value);

/// `1`, `true`, `on` and their like.
std::optional<bool> parse_switch(std::string_view value);

}  // namespace howdah
