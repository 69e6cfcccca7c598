#include "formats/column_names.h"

#include <fmt/core.h>

#include <set>

#include "core/ascii.h"

namespace howdah {
namespace {

std::string essence_of(std::string_view name) {
    std::string essence = ascii_lower(name);
    std::erase_if(essence, [](char c) { return c == '_' || is_ascii_space(c); });
    return essence;
}

}  // namespace

std::optional<std::size_t> find_column(const Schema& columns, std::string_view name) {
    if (const auto exact = std::ranges::find(columns, name, &NamedType::name); exact != columns.end()) {
        return exact - columns.begin();
    }
    const auto is_like = [essence = essence_of(name)](auto& column) { return essence_of(column.name) == essence; };
    if (std::ranges::count_if(columns, is_like) != 1) {
        return std::nullopt;
    }
    return std::ranges::find_if(columns, is_like) - columns.begin();
}

std::string name_by_position(std::size_t position) {
    return fmt::format("c{}", position + 1);
}

std::vector<std::string> distinct_names(const std::vector<std::string>& fields) {
    std::vector<std::string> names(fields.size());
    std::set<std::string> taken;
    for (std::size_t i = 0; i < fields.size(); ++i) {
        const std::string_view given = trim_spaces(fields[i]);
        const std::string stem = given.empty() ? name_by_position(i) : std::string(given);
        names[i] = stem;
        for (std::size_t copy = 2; !taken.insert(names[i]).second; ++copy) {
            names[i] = fmt::format("{}_{}", stem, copy);
        }
    }
    return names;
}

}  // namespace howdah
