#include "exec/binder/query_settings.h"

#include "core/ascii.h"

namespace howdah::binder {

std::string choice_of(const Settings& settings, std::string_view name, std::string_view by_default) {
    const auto found = settings.others.find(name);
    return ascii_lower(found == settings.others.end() ? by_default : found->second);
}

}  // namespace howdah::binder
