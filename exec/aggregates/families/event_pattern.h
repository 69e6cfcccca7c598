#pragma once
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace howdah {

struct Event {
    std::int64_t time = 0;
    /// Bit n is set if condition n + 1 holds.
    std::uint64_t conditions = 0;
};

/// A pattern of sequenceMatch, such as `(?1).*(?2)(?t<60)(?3)`.
class EventPattern {
public:
    /// Throws if `text` is malformed, or names more than this many conditions.
    EventPattern(std::string_view text, std::size_t conditions);

    /// The position after the first match among `events`, which are in order of time.
    /// `longest` gets the times of the numbered events in the longest start of the pattern that fitted.
    std::optional<std::size_t> match(std::span<const Event> events, std::vector<std::int64_t>* longest = nullptr) const;

private:
    struct Step {
        enum class Kind : std::uint8_t { event, any_events, delay };

        Kind kind = Kind::any_events;
        /// An event must have all of these.
        std::uint64_t conditions = 0;
        /// The next event comes at least `least` after the one before, and less than `bound`.
        std::uint64_t least = 0;
        std::uint64_t bound = UINT64_MAX;
    };
    class Search;

    /// Nothing if no step starts `text`.
    static std::optional<Step> read_step(std::string_view& text, std::size_t conditions);

    std::vector<Step> steps_;
};

}  // namespace howdah
