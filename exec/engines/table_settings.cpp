#include "exec/engines/table_settings.h"

#include <algorithm>
#include <charconv>
#include <ranges>

#include "core/error.h"

namespace howdah {
namespace {

struct KnownSetting {
    std::string_view name;
    /// The only value that is accepted, or null if any is.
    const char* fixed_value = nullptr;
};

constexpr KnownSetting merge_tree_settings[] = {
#include "exec/engines/merge_tree_settings.inc"
};

Error unknown_setting(const ast::Storage& storage, const ast::Name& name) {
    return Error(SqlState::undefined_object, "engine {} has no setting \"{}\"", storage.engine->text, name.text)
        .at(name.offset);
}

std::string_view with_flags_as_digits(std::string_view value) {
    if (value == "true" || value == "false") {
        return value == "true" ? "1" : "0";
    }
    return value;
}

}  // namespace

void check_table_settings(const ast::Storage& storage, std::initializer_list<std::string_view> known) {
    for (const ast::Setting& setting : storage.settings) {
        if (std::ranges::find(known, setting.name.text) == known.end()) {
            throw unknown_setting(storage, setting.name);
        }
    }
}

void check_merge_tree_settings(const ast::Storage& storage) {
    for (const auto& [name, value] : storage.settings) {
        const auto* known = std::ranges::find(merge_tree_settings, name.text, &KnownSetting::name);
        if (known == std::end(merge_tree_settings)) {
            std::vector<std::string> names(std::size(merge_tree_settings));
            std::ranges::transform(merge_tree_settings, names.begin(), &KnownSetting::name);
            throw unknown_setting(storage, name).suggesting(name.text, names);
        }
        if (known->fixed_value != nullptr && value && with_flags_as_digits(*value) != known->fixed_value) {
            throw Error(SqlState::feature_not_supported, "setting \"{}\" is supported only at its default, '{}'",
                        name.text, known->fixed_value)
                .at(name.offset);
        }
    }
}

std::uint32_t table_setting(const ast::Storage& storage, std::string_view name, std::uint32_t if_absent) {
    std::uint32_t number = if_absent;
    for (const ast::Setting& setting : storage.settings) {
        if (setting.name.text != name || !setting.value) {
            continue;
        }
        const std::string_view text = with_flags_as_digits(*setting.value);
        const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
        if (failure != std::errc() || end != text.end()) {
            throw Error(SqlState::invalid_parameter_value, "invalid value for setting \"{}\": \"{}\"", name, text)
                .with_hint("Give a whole number that is not negative.")
                .at(setting.name.offset);
        }
    }
    return number;
}

}  // namespace howdah
