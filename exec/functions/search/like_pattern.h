#pragma once
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/vector.h"
#include "exec/functions/search/regex.h"

namespace howdah {

/// A LIKE pattern: `%` is any text, `_` is one code point, and a backslash makes either of them, or itself, plain.
class LikePattern {
public:
    LikePattern(std::string_view pattern, bool ignores_case);

    /// A UInt8 for each of the flat or constant strings: `on_match` where it matches, and the opposite elsewhere.
    Vector test(const Vector& texts, bool on_match) const;

private:
    bool matches(std::string_view text) const;

    std::vector<std::string> pieces_;  // What lies between wildcards, with a first and a last that may be empty.
    std::string needle_;               // What every match contains, if it is worth searching for.
    std::unique_ptr<Regex> regex_;     // Only for `_` and for ignoring case.
};

}  // namespace howdah
