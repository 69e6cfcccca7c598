#include "exec/aggregates/families/event_pattern.h"

#include <algorithm>
#include <charconv>

#include "core/error.h"

namespace howdah {
namespace {

constexpr std::size_t max_steps = 256;
constexpr std::size_t max_retries = 100'000'000;

bool accept(std::string_view& text, std::string_view start) {
    const bool is_there = text.starts_with(start);
    text.remove_prefix(is_there ? start.size() : 0);
    return is_there;
}

/// A number and the closing parenthesis.
std::optional<std::uint64_t> closed_number(std::string_view& text) {
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    text.remove_prefix(end - text.begin());
    return error == std::errc() && number < INT64_MAX && accept(text, ")") ? std::optional(number) : std::nullopt;
}

}  // namespace

std::optional<EventPattern::Step> EventPattern::read_step(std::string_view& text, std::size_t conditions) {
    using enum Step::Kind;
    if (accept(text, ".")) {
        return Step{accept(text, "*") ? any_events : event};
    }
    for (const std::string_view comparison : {"(?t<=", "(?t>=", "(?t==", "(?t<", "(?t>"}) {
        if (!accept(text, comparison)) {
            continue;
        }
        const std::optional<std::uint64_t> time = closed_number(text);
        if (!time) {
            return std::nullopt;
        }
        const std::uint64_t equal = comparison.ends_with('=') ? 1 : 0;
        return Step{.kind = delay,
                    .least = comparison[3] == '<' ? 0 : *time + 1 - equal,
                    .bound = comparison[3] == '>' ? UINT64_MAX : *time + equal};
    }
    const std::optional<std::uint64_t> number = accept(text, "(?") ? closed_number(text) : std::nullopt;
    return number && *number >= 1 && *number <= conditions ? std::optional(Step{event, 1ULL << (*number - 1)})
                                                           : std::nullopt;
}

EventPattern::EventPattern(std::string_view text, std::size_t conditions) : steps_(1) {
    for (std::string_view rest = text; !rest.empty();) {
        const std::size_t position = text.size() - rest.size() + 1;
        const std::optional<Step> step = read_step(rest, conditions);
        if (!step || (step->kind == Step::Kind::delay && steps_.back().kind == Step::Kind::delay)) {
            throw Error(SqlState::invalid_parameter_value, "the pattern of events '{}' is malformed at character {}",
                        text, position)
                .with_hint("A pattern is made of (?1) to (?{}), ., .* and times between events such as (?t<60).",
                           conditions);
        }
        steps_.push_back(*step);
    }
    if (steps_.size() > max_steps) {
        throw Error(SqlState::program_limit_exceeded, "a pattern of events cannot have more than {} steps", max_steps);
    }
}

/// Backtracking. A later start reaches each step later, so what has run out of events is never tried again.
class EventPattern::Search {
public:
    enum class Outcome : std::uint8_t { matched, failed_here, failed_for_good };

    Search(std::span<const Event> events, std::vector<std::int64_t>* longest) : events_(events), longest_(longest) {}

    /// `since` is the time from which a delay counts.
    Outcome run(std::span<const Step> steps, std::size_t position, std::int64_t since) {
        if (position == events_.size() || steps.empty()) {
            end_ = position;
            const auto needs_event = [](const Step& step) { return step.kind == Step::Kind::event || step.least > 0; };
            return std::ranges::any_of(steps, needs_event) ? Outcome::failed_for_good : Outcome::matched;
        }
        return steps[0].kind == Step::Kind::event ? take_event(steps, position) : skip_events(steps, position, since);
    }

    std::size_t end() const { return end_; }

private:
    Outcome take_event(std::span<const Step> steps, std::size_t position) {
        const Event& event = events_[position];
        if ((event.conditions & steps[0].conditions) != steps[0].conditions) {
            return Outcome::failed_here;
        }
        const std::size_t before = times_.size();
        if (longest_ != nullptr && steps[0].conditions != 0) {
            times_.push_back(event.time);
            *longest_ = times_.size() > longest_->size() ? times_ : *longest_;
        }
        const Outcome outcome = run(steps.subspan(1), position + 1, event.time);
        times_.resize(before);
        return outcome;
    }

    Outcome skip_events(std::span<const Step> steps, std::size_t position, std::int64_t since) {
        const Step& step = steps[0];
        for (; position < events_.size(); ++position) {
            const std::uint64_t delay = static_cast<std::uint64_t>(events_[position].time) - since;
            if (step.kind == Step::Kind::delay && delay >= step.bound) {
                count_retry();
                return Outcome::failed_here;
            }
            if (delay < step.least) {
                count_retry();
                continue;
            }
            if (const Outcome outcome = run(steps.subspan(1), position, events_[position].time);
                outcome != Outcome::failed_here) {
                return outcome;
            }
            if (step.kind == Step::Kind::delay) {
                count_retry();
            }
        }
        return step.bound == UINT64_MAX ? Outcome::failed_for_good : Outcome::failed_here;
    }

    void count_retry() {
        if (++retries_ > max_retries) {
            throw Error(SqlState::program_limit_exceeded, "a pattern of events takes more than {} tries in one group",
                        max_retries);
        }
    }

    std::span<const Event> events_;
    std::vector<std::int64_t>* longest_;
    std::vector<std::int64_t> times_;
    std::size_t end_ = 0;
    std::size_t retries_ = 0;
};

std::optional<std::size_t> EventPattern::match(std::span<const Event> events,
                                               std::vector<std::int64_t>* longest) const {
    Search search(events, longest);
    return search.run(steps_, 0, 0) == Search::Outcome::matched ? std::optional(search.end()) : std::nullopt;
}

}  // namespace howdah
