#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace howdah {

/// Tells version numbers from decimals: `1.1` and `1.10` both occur, and nothing such as `1.05` or `-2.5` does.
class VersionGuess {
public:
    bool is_possible() const { return is_possible_; }

    /// Requires: digits, perhaps with a minus and a point.
    void see(std::string_view number);
    void merge(const VersionGuess& other);

    /// Two versions that are the same number, as `1.1 and 1.10`.
    std::optional<std::string> clash() const;

private:
    bool is_possible_ = true;
    /// For each major version, a bit for each minor one that is a digit and up to two zeros.
    std::vector<std::uint32_t> minors_;
};

}  // namespace howdah
