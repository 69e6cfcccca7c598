#include "catalog/search_path.h"

#include <algorithm>

#include "core/ascii.h"

namespace howdah {

SearchPath::SearchPath(std::string its_setting, const std::string& user) : setting(std::move(its_setting)) {
    for (std::string_view rest = setting; !rest.empty();) {
        const std::size_t end = std::min(rest.find(','), rest.size());
        std::string name(trim_spaces(rest.substr(0, end)));
        rest.remove_prefix(std::min(end + 1, rest.size()));
        std::erase(name, '"');
        if (!name.empty()) {
            schemas.push_back(name == "$user" ? user : name);
        }
    }
}

}  // namespace howdah
