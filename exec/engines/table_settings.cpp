#include "exec/engines/table_settings.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/error.h"
#include "core/setting_list.h"

namespace howdah {

void check_table_settings(const ast::Storage& storage, std::initializer_list<std::string_view> known) {
    for (const auto& [name, value] : storage.settings) {
        const bool is_default_disk = (name.text == "disk" || name.text == "storage_policy") && value == "default";
        if (!is_default_disk && std::ranges::find(known, name.text) == known.end()) {
            throw Error(SqlState::feature_not_supported, "engine {} does not support the setting \"{}\"",
                        storage.engine->text, name.text)
                .at(name.offset);
        }
    }
}

/// Those that are honoured, and those about ClickHouse's own limits and bookkeeping, which have no counterpart here.
static bool takes_any_value(std::string_view name) {
    static constexpr auto names = std::to_array<std::string_view>(
        {"old_parts_lifetime", "allow_nullable_key", "enable_block_number_column", "enable_block_offset_column",
         "deduplicate_merge_projection_mode", "lightweight_mutation_projection_mode", "parts_to_throw_insert",
         "inactive_parts_to_throw_insert", "max_parts_in_total", "max_avg_part_size_for_too_many_parts",
         "number_of_mutations_to_throw", "max_suspicious_broken_parts", "max_suspicious_broken_parts_bytes",
         "max_files_to_modify_in_alter_columns", "max_files_to_remove_in_alter_columns", "assign_part_uuids",
         "lock_acquire_timeout_for_background_operations"});
    return std::ranges::count(names, name) > 0;
}

void check_merge_tree_settings(const ast::Storage& storage) {
    for (const auto& [name, value] : storage.settings) {
        try {
            if (value && !takes_any_value(name.text)) {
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
