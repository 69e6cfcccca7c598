#include "formats/format_options.h"

#include <charconv>

#include "core/escaping.h"
#include "core/parallel.h"
#include "core/setting_list.h"
#include "core/settings.h"

namespace howdah {

FormatOptions FormatOptions::of(const Settings& settings) {
    return {.zone = settings.time_zone, .settings = std::make_shared<const Settings>(settings)};
}

std::string FormatOptions::setting(std::string_view name) const {
    return is_given(name) ? settings->show(name) : find_query_setting(name)->default_value;
}

bool FormatOptions::is_on(std::string_view name) const {
    return parse_switch(setting(name)) == true;
}

std::uint64_t FormatOptions::count(std::string_view name) const {
    const std::string text = setting(name);
    std::uint64_t number = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc()) {
        throw Error(SqlState::invalid_parameter_value, "setting \"{}\" needs a count, not {}", name,
                    quote_for_message(text));
    }
    return number;
}

bool FormatOptions::is_given(std::string_view name) const {
    return settings && settings->others.contains(name);
}

std::size_t FormatOptions::threads() const {
    const std::size_t most = settings ? settings->max_threads : 0;
    return most == 0 ? processor_count() : std::min(most, processor_count());
}

}  // namespace howdah
