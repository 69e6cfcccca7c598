// system.settings.
#include <set>

#include "catalog/system/built_in.h"
#include "core/setting_list.h"
#include "core/settings.h"

namespace howdah {
namespace {

struct SettingRow {
    std::string name;
    std::string value;
    std::string default_value;
    std::string type;
};

/// Switches read 0 and 1 here, as in ClickHouse.
std::string value_of(const Settings& settings, const std::string& name) {
    const Vector value = settings.get(name);
    return value.type().id() == TypeId::boolean ? std::to_string(value.values<std::uint8_t>()[0]) : settings.show(name);
}

bool is_fixed(const std::string& name) {
    static const std::vector<std::string> honoured = Settings::names();
    const ListedSetting* listed = find_query_setting(name);
    return listed != nullptr && !listed->takes_any_value && std::ranges::count(honoured, name) == 0;
}

SystemTable table_of(const Settings& settings) {
    const auto rows = [&settings](Transaction& /*transaction*/) {
        std::set<std::string> names;
        for (const std::vector<std::string>& some : {Settings::names(), query_setting_names()}) {
            names.insert(some.begin(), some.end());
        }
        const Settings defaults;
        std::vector<SettingRow> all;
        all.reserve(names.size());
        for (const std::string& name : names) {
            all.push_back({name, value_of(settings, name), value_of(defaults, name), defaults.get(name).type().name()});
        }
        return all;
    };
    using Row = const SettingRow&;
    return make_system_table<SettingRow>(
        "settings", "The settings of this statement.", rows,
        {{"name", TypeId::string, "The setting's name.", [](Row row) { return Value::string(row.name); }},
         {"value", TypeId::string, "Its value.", [](Row row) { return Value::string(row.value); }},
         {"changed", TypeId::uint8, "Whether that is not the default.",
          [](Row row) { return flag(row.value != row.default_value); }},
         {"readonly", TypeId::uint8, "Whether Howdah accepts only its default.",
          [](Row row) { return flag(is_fixed(row.name)); }},
         {"type", TypeId::string, "The type in which getSetting gives it.",
          [](Row row) { return Value::string(row.type); }},
         {"default", TypeId::string, "Its default over HTTP.",
          [](Row row) { return Value::string(row.default_value); }}});
}

}  // namespace

void add_settings_table(SystemTables& tables) {
    static const Settings defaults;
    SystemTable table = table_of(defaults);
    table.read = [](Transaction& transaction, const Viewer& viewer) {
        return table_of(viewer.settings != nullptr ? *viewer.settings : defaults).read(transaction, viewer);
    };
    tables.add(std::move(table));
}

}  // namespace howdah
