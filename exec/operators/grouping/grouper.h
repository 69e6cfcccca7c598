#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "exec/aggregates/aggregator.h"
#include "exec/operators/grouping/grouping.h"

namespace howdah {

/// A States for each of a Grouper's aggregators.
using CallStates = std::vector<std::unique_ptr<States>>;

/// One shape of chunk that a Grouper takes, and the calls that its rows go to.
struct Feed {
    struct Call {
        std::size_t index = 0;               // Among the Grouper's aggregators.
        std::vector<std::size_t> arguments;  // Positions in the chunk.
    };

    /// The columns that follow the keys.
    std::vector<GroupingInput> arguments;
    std::vector<Call> calls;
    /// If true, each call's argument is a serialised state. Such a feed's rows come before all others.
    bool has_states = false;

    /// Adds the chunk's rows to the states of all the feed's calls.
    void add(CallStates& states, const Chunk& chunk, const Groups& groups) const;
};

struct GrouperSpec {
    /// All are numbers, but for a CodedGrouper.
    std::vector<GroupingInput> keys;
    /// The output has this many of the keys, and then the results.
    std::size_t output_keys = 0;
    std::vector<const Aggregator*> aggregators;
    /// Each aggregator is in one of them.
    std::vector<Feed> feeds;

    std::size_t lanes = 1;
    const TopBound* bound = nullptr;
    std::size_t bound_column = 0;
    GroupingThresholds thresholds;
    /// Whether `groups_seen` must follow the groups closely.
    bool counts_groups = false;
    bool gives_states = false;

    /// From now on the output has every group, with all its keys, and serialised states in place of results.
    void give_states();
};

CallStates make_call_states(const GrouperSpec& spec);

/// Groups rows by numeric keys. As an operator it gives the groups: prepare it after the last `add`.
class Grouper : public Operator {
public:
    /// Thread-safe for different lanes. Requires: a chunk with keys has from 1 to `chunk_rows` rows.
    virtual void add(std::size_t lane, std::size_t feed, const Chunk& chunk) = 0;
    /// There are at least this many groups, as far as `lane` can tell without work.
    virtual std::size_t groups_seen(std::size_t lane) const = 0;
    /// As in GrouperSpec. Requires: it has not been prepared.
    virtual void give_states() = 0;

    std::string describe() const override { return "Groups"; }
    std::vector<const Operator*> inputs() const override { return {}; }
};

/// For no key, or one UInt32 key whose values are dense from 0: the key is the group's place in the states.
std::unique_ptr<Grouper> make_dense_grouper(GrouperSpec spec);

/// For one key or more.
std::unique_ptr<Grouper> make_hash_grouper(GrouperSpec spec);

/// Turns groups into chunks. It decodes the column that the TopBound judges first, and the others only for survivors.
class GroupStream : public Stream {
public:
    explicit GroupStream(const GrouperSpec& spec) : spec_(spec) {}
    std::optional<Chunk> next() final;

protected:
    /// Requires: the ids ascend, and live until the next call.
    void give(Selection groups) { remaining_ = groups; }
    /// Gives groups [begin, end).
    void give_range(std::size_t begin, std::size_t end);

    virtual Vector keys(std::size_t key, Selection groups) = 0;
    virtual const States& states(std::size_t call) = 0;

    const GrouperSpec& spec() const { return spec_; }

private:
    Vector column(std::size_t index, Selection groups);
    Selection survivors(Selection groups);

    const GrouperSpec& spec_;
    Selection remaining_;
    CountedVector<std::uint32_t> range_;
    CountedVector<std::uint32_t> survivors_;
};

}  // namespace howdah
