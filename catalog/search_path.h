#pragma once
#include <memory>
#include <string>
#include <vector>

namespace howdah {

/// The schemas in which a name without one is looked for.
struct SearchPath {
    /// `$user` in the setting stands for `user`.
    SearchPath(std::string its_setting, const std::string& user);

    std::string setting;
    /// Exact names, of which some may not exist.
    std::vector<std::string> schemas;
};
using SearchPathPtr = std::shared_ptr<const SearchPath>;

}  // namespace howdah
