#pragma once
#include <string>
#include <string_view>

#include "sql/printer.h"

namespace howdah {

/// What `print` gives for each item, with `separator` between.
template <typename Items, typename Print>
std::string print_list(const Items& items, std::string_view separator, Print print) {
    std::string text;
    std::string_view before;
    for (const auto& item : items) {
        text += before;
        text += print(item);
        before = separator;
    }
    return text;
}

template <typename Items>
std::string print_list(const Items& items, std::string_view separator = ", ") {
    return print_list(items, separator, [](const auto& item) { return to_sql(item); });
}

}  // namespace howdah
