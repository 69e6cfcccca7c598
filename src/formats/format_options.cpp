#include "formats/format_options.h"

#include "core/setting_list.h"
#include "core/settings.h"

namespace howdah {

FormatOptions FormatOptions::of(const Settings& settings) {
    return {.zone = settings.time_zone, .settings = std::make_shared<const Settings>(settings)};
}

std::string FormatOptions::setting(std::string_view name) const {
    return settings && settings->others.contains(name) ? settings->show(name) : find_query_setting(name)->default_value;
}

bool FormatOptions::is_on(std::string_view name) const {
    return parse_switch(setting(name)) == true;
}

}  // namespace howdah
