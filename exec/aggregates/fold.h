// Aggregate functions of one number whose state is a few numbers.
//
// A Fold is a small value with:
//   using Input, State;                          State{} has seen no row, and is copied and stored as its bytes.
//   void add(State&, Input);
//   void merge(State&, const State&);
//   Result result(const State&);
// and, where it can beat a loop over `add`:
//   void add_run(State&, std::span<const Input>);
//   void add_repeated(State&, Input, std::size_t times);
#pragma once
#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "exec/aggregates/aggregator.h"
#include "exec/aggregates/row_bytes.h"

namespace howdah {

/// A state may be any bytes that a user has cast to one, so even a sum that no rows could overflow must be able to
/// wrap.
template <typename T>
T wrapping_sum(T left, T right) {
    if constexpr (std::is_integral_v<T>) {
        return static_cast<T>(static_cast<std::make_unsigned_t<T>>(left) + right);
    } else {
        return left + right;
    }
}

/// Calls `add(states[ids[row]], row)` for each row, in any order.
///
/// With few groups, nearly every row would wait for the previous one's store to the same state. Adjacent rows then go
/// to different copies of the states, which are merged at the end.
template <typename State, typename Add, typename Merge>
void add_each_row(std::span<State> states, Selection ids, Add add, Merge merge) {
    constexpr std::size_t copies = 4;
    constexpr std::size_t few_groups = 64;
    std::size_t row = 0;
    if (states.size() <= few_groups && ids.size() >= 16 * few_groups) {
        std::array<std::array<State, copies>, few_groups> partial{};
        for (; row + copies <= ids.size(); row += copies) {
            std::array<std::uint32_t, copies> groups;
            std::copy_n(&ids[row], copies, groups.begin());
#pragma unroll
            for (std::size_t copy = 0; copy < copies; ++copy) {
                add(partial[groups[copy]][copy], row + copy);
            }
        }
        for (std::size_t index = 0; index < states.size() * copies; ++index) {
            merge(states[index / copies], partial[index / copies][index % copies]);
        }
    }
    for (; row < ids.size(); ++row) {
        add(states[ids[row]], row);
    }
}

/// All of a fold's states but how they take rows.
template <typename Fold>
class FixedStates : public States {
    using State = typename Fold::State;

public:
    FixedStates(Type result, Fold fold) : fold_(fold), result_(std::move(result)) {}

    void resize(std::size_t groups) final { states_.resize(groups, State{}); }

    void merge(const States& other, Selection from, Selection to) final {
        const State* sources = static_cast<const FixedStates&>(other).states_.data();
        for (std::size_t index = 0; index < from.size(); ++index) {
            fold_.merge(states_[to[index]], sources[from[index]]);
        }
    }

    Vector results(Selection groups) const final {
        Vector results = Vector::allocate(result_, groups.size());
        std::ranges::transform(groups, results.mutable_values<decltype(fold_.result(State{}))>(),
                               [&](std::uint32_t group) { return fold_.result(states_[group]); });
        return results;
    }

    Vector serialize(Selection groups) const final { return copy_records(states_.data(), sizeof(State), groups); }

    void merge_serialized(std::span<const std::string_view> states, Selection groups) final {
        check_widths(states, sizeof(State));
        for (std::size_t index = 0; index < states.size(); ++index) {
            State state;
            std::memcpy(&state, &states[index].front(), sizeof(State));
            fold_.merge(states_[groups[index]], state);
        }
    }

protected:
    Fold fold_;
    CountedVector<State> states_;

private:
    Type result_;
};

template <typename Fold>
class FoldStates final : public FixedStates<Fold> {
    using Input = typename Fold::Input;
    using State = typename Fold::State;
    using FixedStates<Fold>::fold_;
    using FixedStates<Fold>::states_;

public:
    using FixedStates<Fold>::FixedStates;

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        const Input* values = arguments[0].values<Input>();
        State* states = states_.data();
        if (arguments[0].is_constant()) {
            groups.for_each_run([&](std::uint32_t group, std::size_t begin, std::size_t end) {
                add_repeated(states[group], values[0], end - begin);
            });
        } else if (groups.has_runs()) {
            groups.for_each_run([&](std::uint32_t group, std::size_t begin, std::size_t end) {
                add_run(states[group], {values + begin, values + end});
            });
        } else {
            add_each_row<State>(
                states_, groups.ids, [&](State& state, std::size_t row) { fold_.add(state, values[row]); },
                [&](State& state, const State& other) { fold_.merge(state, other); });
        }
    }

private:
    [[gnu::noinline]] void add_run(State& state, std::span<const Input> values) const {
        if constexpr (requires { fold_.add_run(state, values); }) {
            fold_.add_run(state, values);
        } else {
            State local = state;  // It cannot alias the values, so the loop can keep it in SIMD registers.
            for (const Input value : values) {
                fold_.add(local, value);
            }
            state = local;
        }
    }

    void add_repeated(State& state, Input value, std::size_t times) const {
        if constexpr (requires { fold_.add_repeated(state, value, times); }) {
            fold_.add_repeated(state, value, times);
        } else {
            for (; times > 0; --times) {
                fold_.add(state, value);
            }
        }
    }
};

template <typename Fold>
Aggregator fold_aggregator(const Type& result, Fold fold = {}) {
    return aggregator_of<FoldStates<Fold>>(result, result, fold);
}

}  // namespace howdah
