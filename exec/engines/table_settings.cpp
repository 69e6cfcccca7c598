#include "exec/engines/table_settings.h"

#include <algorithm>
#include <charconv>

#include "core/error.h"
#include "core/setting_list.h"

namespace howdah {

void check_table_settings(const ast::Storage& storage, std::initializer_list<std::string_view> known) {
    for (const auto& [name, value] : storage.settings) {
        if (std::ranges::find(known, name.text) == known.end()) {
            throw Error(SqlState::undefined_object, "engine {} has no setting \"{}\"", storage.engine->text, name.text)
                .at(name.offset);
        }
    }
}

void check_merge_tree_settings(const ast::Storage& storage) {
    for (const auto& [name, value] : storage.settings) {
        try {
            if (value && name.text != "old_parts_lifetime" && name.text != "allow_nullable_key") {
                check_table_setting(name.text, *value);
            }
        } catch (Error& error) {
            throw error.at(name.offset);
        }
    }
}

std::uint32_t table_setting(const ast::Storage& storage, std::string_view name, std::uint32_t if_absent) {
    std::uint32_t number = if_absent;
    for (const ast::Setting& setting : storage.settings) {
        if (setting.name.text != name || !setting.value) {
            continue;
        }
        const std::string_view text = *setting.value;
        if (const std::optional<bool> flag = parse_switch(text)) {
            number = *flag ? 1 : 0;
        } else if (const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
                   failure != std::errc() || end != text.end()) {
            throw Error(SqlState::invalid_parameter_value, R"(invalid value for setting "{}": "{}")", name, text)
                .with_hint("Give a whole number that is not negative.")
                .at(setting.name.offset);
        }
    }
    return number;
}

}  // namespace howdah
