// The functions of which conditions held when: windowFunnel, the sequenceMatch family and retention.
#include <algorithm>
#include <array>
#include <bit>

#include "exec/aggregates/combinators.h"
#include "exec/aggregates/families/event_pattern.h"
#include "exec/aggregates/object_states.h"
#include "exec/aggregates/registry.h"
#include "exec/functions/function.h"

namespace howdah {
namespace {

constexpr std::size_t max_conditions = 32;

using Events = CountedVector<Event>;

/// For each row, a UInt32 with a bit for each condition that holds.
Vector condition_bits(std::span<const Vector> conditions) {
    const std::size_t rows = conditions[0].size();
    Vector all = Vector::allocate(TypeId::uint32, rows);
    auto* bits = all.mutable_values<std::uint32_t>();
    std::fill_n(bits, rows, 0);
    for (std::size_t index = 0; index < conditions.size(); ++index) {
        const Vector flags = conditions[index].flatten();
        std::transform(
            bits, bits + rows, flags.values<std::uint8_t>(), bits,
            [index](std::uint32_t others, std::uint8_t flag) { return others | std::uint32_t{flag != 0} << index; });
    }
    return all;
}

void take_conditions(UnboundCall& call, std::size_t first) {
    for (std::size_t index = first; index < call.arguments.size(); ++index) {
        call.take_integer(index, call.arguments[index].id() == TypeId::uint8 ? TypeId::uint8 : TypeId::boolean,
                          "a condition");
    }
}

struct EventOptions {
    Type result;
    /// Appends the result for a group's events, which are in order.
    std::function<void(std::span<const Event> events, VectorBuilder& results)> finish;
    /// Whether rows in which no condition holds matter.
    bool keeps_other_rows = false;
};

/// A state is stored as its events.
class EventLists final : public ObjectStates<Events> {
public:
    explicit EventLists(EventOptions options) : options_(std::move(options)) {}

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        // A DateTime64 counts in its own ticks.
        const Vector& given = arguments[0];
        const Vector times = (width_of(given.type().physical()) == sizeof(std::int64_t)
                                  ? given
                                  : cast_vector(given, TypeId::int64, CastMode::convert, {}))
                                 .flatten();
        const Vector conditions = condition_bits(arguments.subspan(1));
        groups.for_each_row([&, bits = conditions.values<std::uint32_t>()](std::uint32_t group, std::size_t row) {
            if (bits[row] != 0 || options_.keeps_other_rows) {
                Events& events = states_[group];
                events.reserve(events.empty() ? 4 : 0);
                events.push_back({times.values<std::int64_t>()[row], bits[row]});
            }
        });
    }

    Vector results(Selection groups) const override {
        VectorBuilder results(options_.result);
        Events sorted;
        for (const std::uint32_t group : groups) {
            const Events& events = states_[group];
            const bool is_sorted = std::ranges::is_sorted(events, {}, &Event::time);
            if (!is_sorted) {
                sorted = events;
                std::ranges::stable_sort(sorted, {}, &Event::time);
            }
            options_.finish(is_sorted ? events : sorted, results);
        }
        return results.finish();
    }

private:
    void merge_one(Events& events, const Events& other) const override {
        events.insert(events.end(), other.begin(), other.end());
    }
    void write(const Events& events, ByteWriter& out) const override { write_records(events, out); }
    void read_into(Events& events, ByteReader& in) const override { read_records(in, events); }

    EventOptions options_;
};

Aggregator listing_events(UnboundCall& call, const EventOptions& options) {
    const Type& time = call.arguments[0];
    if (!time.is_integer() && !time.is_date() && !time.is_date_time()) {
        throw call.wrong_argument("a date, a time or an integer first");
    }
    take_conditions(call, 1);
    Aggregator aggregator = aggregator_of<EventLists>(options.result, options);
    aggregator.keeps_values = true;
    return aggregator;
}

struct FunnelRule {
    std::size_t steps = 0;
    std::uint64_t window = 0;
    bool stops_at_repeat = false;
    bool stops_at_other_event = false;
    bool needs_later_time = false;
    bool allows_early_event = false;
};

/// Follows, for each step, the chain that has reached it and that started last.
class Funnel {
public:
    explicit Funnel(const FunnelRule& rule) : rule_(rule) {}

    /// Events of one time are taken in the order of their steps, whichever rows they came in.
    std::size_t steps_reached(std::span<const Event> events) {
        for (auto first = events.begin(), last = first; first != events.end(); first = last) {
            std::uint64_t present = 0;
            for (; last != events.end() && last->time == first->time; ++last) {
                if (last->conditions == 0 && reached_ > 0) {
                    return reached_;
                }
                present |= last->conditions;
            }
            for (present &= (1ULL << rule_.steps) - 1; present != 0; present &= present - 1) {
                const int step = std::countr_zero(present);
                for (const Event& event : std::span(first, last)) {
                    if ((event.conditions >> step & 1) != 0 && !take(step, event.time)) {
                        return reached_;
                    }
                }
            }
        }
        return reached_;
    }

private:
    struct Chain {
        std::int64_t started;
        std::int64_t latest;
    };

    /// Whether to go on.
    bool take(std::size_t step, std::int64_t time) {
        if (step > reached_) {
            return !rule_.stops_at_other_event || reached_ == 0 || rule_.allows_early_event;
        }
        if (step > 0 && step < reached_ && rule_.stops_at_repeat) {
            return false;
        }
        const Chain before = step == 0 ? Chain{time, time} : chains_[step - 1];
        const bool is_in_time = static_cast<std::uint64_t>(time) - before.started <= rule_.window;
        if (step == 0 || (is_in_time && (!rule_.needs_later_time || before.latest < time))) {
            chains_[step] = {before.started, time};
            reached_ = std::max(reached_, step + 1);
        }
        return reached_ < rule_.steps;
    }

    const FunnelRule& rule_;
    std::array<Chain, max_conditions> chains_;  // Only the first `reached_` are set.
    std::size_t reached_ = 0;
};

Aggregator bind_funnel(UnboundCall& call) {
    FunnelRule rule{.steps = call.arguments.size() - 1,
                    .window = static_cast<std::uint64_t>(call.integer_constant(0, 0))};
    for (std::size_t index = 1; index < call.constants.size(); ++index) {
        if (call.string_constant(index) == "strict_once") {
            throw Error(SqlState::feature_not_supported, "windowFunnel's mode 'strict_once' is not supported")
                .with_hint("'strict_increase' also keeps one row from counting for two steps.");
        }
        const std::array modes = {&rule.stops_at_repeat, &rule.stops_at_other_event, &rule.needs_later_time,
                                  &rule.allows_early_event};
        *modes.at(call.word_constant(
            index, {"strict_deduplication", "strict_order", "strict_increase", "allow_reentry"})) = true;
    }
    const auto finish = [rule](std::span<const Event> events, VectorBuilder& results) {
        results.append_number<std::uint8_t>(Funnel(rule).steps_reached(events));
    };
    return listing_events(call, {TypeId::uint8, finish, rule.stops_at_other_event});
}

EventPattern pattern_of(const UnboundCall& call) {
    return {call.string_constant(0), call.arguments.size() - 1};
}

Aggregator bind_match(UnboundCall& call) {
    return listing_events(call, {Type(TypeId::uint8).marked(TypeMark::predicate),
                                 [pattern = pattern_of(call)](std::span<const Event> events, VectorBuilder& results) {
                                     results.append_number<std::uint8_t>(pattern.match(events) ? 1 : 0);
                                 }});
}

Aggregator bind_count(UnboundCall& call) {
    return listing_events(call, {Type(TypeId::uint64).marked(TypeMark::count),
                                 [pattern = pattern_of(call)](std::span<const Event> events, VectorBuilder& results) {
                                     std::uint64_t count = 0;
                                     for (; !events.empty(); ++count) {
                                         const std::optional<std::size_t> end = pattern.match(events);
                                         if (!end) {
                                             break;
                                         }
                                         events = events.subspan(std::max<std::size_t>(*end, 1));
                                     }
                                     results.append_number(count);
                                 }});
}

Aggregator bind_match_events(UnboundCall& call) {
    return listing_events(call, {Type::array(call.arguments[0]),
                                 [pattern = pattern_of(call)](std::span<const Event> events, VectorBuilder& results) {
                                     std::vector<std::int64_t> times;
                                     pattern.match(events, &times);
                                     for (const std::int64_t time : times) {
                                         results.child(0).append_value(Value::integer(time));
                                     }
                                     results.close_nested();
                                 }});
}

Aggregator bind_retention(UnboundCall& call) {
    take_conditions(call, 0);
    const Aggregator seen =
        preparing(building_block("groupBitOr", {TypeId::uint32}),
                  [](std::span<const Vector> conditions) { return std::vector{condition_bits(conditions)}; });
    return changing_results(seen, Type::array(TypeId::uint8), [size = call.arguments.size()](const Vector& groups) {
        VectorBuilder arrays(Type::array(TypeId::uint8));
        for (const std::uint32_t bits : std::span(groups.values<std::uint32_t>(), groups.size())) {
            for (std::size_t index = 0; index < size; ++index) {
                arrays.child(0).append_number<std::uint8_t>(bits & (bits >> index) & 1);
            }
            arrays.close_nested();
        }
        return arrays.finish();
    });
}

}  // namespace

void register_sequences(AggregateRegistry& registry) {
    const auto add = [&](AggregateEntry entry) {
        entry.min_arguments = 2;
        entry.max_arguments = 1 + max_conditions;
        entry.min_constants = 1;
        registry.push_back(std::move(entry));
    };
    add({.description = {"windowFunnel",
                         "How many of the conditions held one after another, within the window from the first. It "
                         "takes a time and the conditions. Modes may follow the window: 'strict_order', "
                         "'strict_increase', 'strict_deduplication', 'allow_reentry'.",
                         "windowFunnel(2)(number, number = 0, number = 2, number = 3)", "2"},
         .bind = bind_funnel,
         .max_constants = any_number});
    add({.description = {"sequenceMatch",
                         "Whether the events, in order of time, fit a pattern of (?n) for condition n, . for any "
                         "event, .* for any number, and (?t>n) or its like for the time between two.",
                         "sequenceMatch('(?1).*(?2)')(number, number = 0, number = 3)", "1"},
         .bind = bind_match,
         .max_constants = 1});
    add({.description = {"sequenceCount", "How often the events fit a pattern of sequenceMatch, without overlap.",
                         "sequenceCount('(?1)(?2)')(number, number % 2 = 0, number % 2 = 1)", "2"},
         .bind = bind_count,
         .max_constants = 1});
    add({.description = {"sequenceMatchEvents", "The times of the events in the longest start of a pattern that fits.",
                         "sequenceMatchEvents('(?1)(?2)(?1)')(number, number = 1, number = 3)", "[1,3]"},
         .bind = bind_match_events,
         .max_constants = 1});
    registry.push_back(
        {.description = {"retention", "For each condition, whether both it and the first have held in some row.",
                         "retention(number = 0, number = 3, number = 9)", "[1,1,0]"},
         .bind = bind_retention,
         .min_arguments = 2,
         .max_arguments = max_conditions});
}

}  // namespace howdah
