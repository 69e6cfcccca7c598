#pragma once
#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace howdah {

/// A regular expression with re2's syntax and meaning, in which `.` also matches a line break. Thread-safe.
///
/// re2 is slow to find groups, so PCRE2's JIT runs the patterns and texts on which the two cannot disagree. It runs
/// under a limit on backtracking, past which re2 takes over, so no pattern takes exponential time.
class Regex {
public:
    /// The whole match and then the first groups. One that took no part is empty.
    using Groups = std::array<std::string_view, 32>;

    /// Throws invalid_regular_expression.
    explicit Regex(std::string_view pattern);
    ~Regex();

    std::size_t group_count() const;
    bool is_empty() const;
    /// Whether it is known to match only at the start of a text.
    bool is_anchored() const { return is_anchored_; }

    /// Finds the leftmost match that starts at or after byte `from`, and fills the first `wanted` of `groups`.
    bool find(std::string_view text, std::size_t from, Groups& groups, std::size_t wanted) const;
    /// Tells a group that matched nothing from one that was left out.
    static bool took_part(std::string_view group);
    bool matches(std::string_view text) const;

    /// A pattern that matches just `text`.
    static std::string quote(std::string_view text);

private:
    struct Engines;
    std::unique_ptr<Engines> engines_;
    bool is_anchored_ = false;
};

}  // namespace howdah
