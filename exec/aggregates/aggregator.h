// What an aggregate function is to the code that runs it: a column of states, with one state for each group.
#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "core/vector.h"

namespace howdah {

/// The group of each of some rows: either an id for each row, or an id for each run of adjacent rows.
struct Groups {
    Selection ids;
    /// If set, run i ends before row `run_ends[i]`. No run is empty.
    const std::uint32_t* run_ends = nullptr;

    bool has_runs() const { return run_ends != nullptr; }
    std::size_t rows() const { return has_runs() && !ids.empty() ? run_ends[ids.size() - 1] : ids.size(); }

    /// Calls `visit(group, begin, end)`. Without runs, each row is a run.
    template <typename Visitor>
    void for_each_run(Visitor visit) const {
        const std::uint32_t* groups = ids.data();
        const std::size_t count = ids.size();
        if (!has_runs()) {
            for (std::size_t row = 0; row < count; ++row) {
                visit(groups[row], row, row + 1);
            }
            return;
        }
        for (std::size_t run = 0, begin = 0; run < count; ++run) {
            visit(groups[run], begin, std::size_t{run_ends[run]});
            begin = run_ends[run];
        }
    }

    /// Calls `visit(group, row)`.
    template <typename Visitor>
    void for_each_row(Visitor visit) const {
        for_each_run([&](std::uint32_t group, std::size_t begin, std::size_t end) {
            for (std::size_t row = begin; row < end; ++row) {
                visit(group, row);
            }
        });
    }
};

/// The states of one call for groups 0, 1, 2, ... They own all that they refer to.
/// Threads may call `merge` and the const functions at once, as long as none names a group that another changes.
class States {
public:
    virtual ~States() = default;

    /// Drops states from the end, or adds states that have seen no row.
    virtual void resize(std::size_t groups) = 0;
    /// The arguments have the call's parameter types, in any layout.
    virtual void add(std::span<const Vector> arguments, const Groups& groups) = 0;
    /// Adds the rows that `other` has seen in group `from[i]` to group `to[i]`. Requires: the same Aggregator.
    virtual void merge(const States& other, Selection from, Selection to) = 0;
    virtual Vector results(Selection groups) const = 0;

    /// A String for each group. Tables store these bytes, so a function's format never changes.
    virtual Vector serialize(Selection groups) const = 0;
    /// Merges `states[i]`, which `serialize` made, into `groups[i]`. Throws if it is malformed.
    virtual void merge_serialized(std::span<const std::string_view> states, Selection groups) = 0;
};

struct Aggregator {
    Type result;
    std::function<std::unique_ptr<States>()> make_states;

    /// If false, only the number of rows matters, and `States::add` may be given no arguments.
    bool reads_arguments = true;
    /// If true, the result shows the order of the rows.
    bool shows_order = false;
    /// If true, a state grows with the rows that it sees.
    bool keeps_values = false;
    /// If set, it gives the same results from rows among which no group has the same arguments twice. Removing
    /// repeats for all groups at once is much faster than the set in each of this aggregator's own states.
    std::shared_ptr<const Aggregator> without_repeats;
};

/// An Aggregator whose states are `Concrete(arguments...)`.
template <typename Concrete, typename... Arguments>
Aggregator aggregator_of(const Type& result, const Arguments&... arguments) {
    return {.result = result, .make_states = [=] { return std::make_unique<Concrete>(arguments...); }};
}

}  // namespace howdah
