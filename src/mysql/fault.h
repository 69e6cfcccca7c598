#pragma once
#include <fmt/core.h>

#include <exception>
#include <string>
#include <utility>

namespace howdah::mysql {

/// Something on the source that a copy cannot follow exactly, however often it tries. Where one table is at stake,
/// that table is given up. A Fault that nobody catches ends the whole copy.
struct Fault : std::exception {
    Fault() = default;
    template <typename... Args>
    explicit Fault(fmt::format_string<Args...> format, Args&&... args)
        : reason(fmt::vformat(format, fmt::make_format_args(args...))) {}

    Fault&& advising(std::string sentence) {
        advice = std::move(sentence);
        return std::move(*this);
    }
    const char* what() const noexcept override { return reason.c_str(); }

    /// A lower-case fact, and a sentence that says what to change, which may be empty.
    std::string reason;
    std::string advice;
};

}  // namespace howdah::mysql
