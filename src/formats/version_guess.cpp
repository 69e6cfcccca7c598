#include "formats/version_guess.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace howdah {

/// Years serve as major versions too.
static constexpr std::size_t most_major = 3000;
static constexpr unsigned most_minor_digits = 3;

static std::uint32_t bit_of(char digit, unsigned zeros) {
    return 1U << ((digit - '0') * most_minor_digits + zeros);
}

void VersionGuess::see(std::string_view number) {
    std::size_t major = 0;
    const auto [point, failure] = std::from_chars(number.begin(), number.end(), major);
    const std::string_view minor(point == number.end() ? point : point + 1, number.end());
    if (failure != std::errc() || major > most_major || minor.size() > most_minor_digits ||
        (minor.size() > 1 && minor[0] == '0')) {
        is_possible_ = false;
    } else if (!minor.empty() && minor.find_first_not_of('0', 1) == std::string_view::npos) {
        minors_.resize(std::max(minors_.size(), major + 1));
        minors_[major] |= bit_of(minor[0], minor.size() - 1);
    }
}

void VersionGuess::merge(const VersionGuess& other) {
    is_possible_ = is_possible_ && other.is_possible_;
    minors_.resize(std::max(minors_.size(), other.minors_.size()));
    for (std::size_t major = 0; major < other.minors_.size(); ++major) {
        minors_[major] |= other.minors_[major];
    }
}

std::optional<std::string> VersionGuess::clash() const {
    for (std::size_t major = 0; is_possible_ && major < minors_.size(); ++major) {
        for (char digit = '1'; minors_[major] != 0 && digit <= '9'; ++digit) {
            std::vector<std::string> spellings;
            for (unsigned zeros = 0; zeros < most_minor_digits; ++zeros) {
                if ((minors_[major] & bit_of(digit, zeros)) != 0) {
                    spellings.push_back(fmt::format("{}.{}{}", major, digit, std::string(zeros, '0')));
                }
            }
            if (spellings.size() > 1) {
                return fmt::format("{} and {}", spellings[0], spellings[1]);
            }
        }
    }
    return std::nullopt;
}

}  // namespace howdah
