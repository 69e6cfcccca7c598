// The settings that only the binder reads, which have no field in Settings.
#pragma once
#include <string_view>

#include "core/settings.h"

namespace howdah::binder {

/// The value in lower case, or `by_default`.
std::string choice_of(const Settings& settings, std::string_view name, std::string_view by_default = "");

}  // namespace howdah::binder
