#pragma once
#include <cstddef>
#include <memory>
#include <vector>

#include "exec/operators/grouping/coded_grouper.h"
#include "exec/operators/spill/gauge.h"
#include "exec/operators/spill/partitions.h"

namespace howdah {

/// Groups rows in memory until it is told to spill. It then writes its groups' states to partitions, and all later rows
/// as they are. As an operator it gives the groups, for which each partition gets a SpillingGrouper of its own.
class SpillingGrouper final : public Operator {
public:
    SpillingGrouper(GrouperSpec spec, KeyCoders coders, const SpillGauge& gauge, const QueryContext& context);

    /// Thread-safe for different lanes.
    void add(std::size_t lane, std::size_t feed, Chunk chunk);
    std::size_t groups_seen(std::size_t lane) const { return in_memory_ ? in_memory_->groups_seen(lane) : 0; }
    /// Whether it should spill, and can. Thread-safe.
    bool is_full() const;
    /// Requires: no lane is adding, to this or to a grouper that shares a coder.
    void spill();

    /// Adds all of `rows`, and spills if it must.
    void read(Operator& rows, std::size_t feed);
    /// The same for a grouper as in `CodedGrouper::add_groups`.
    void read_groups(SpillingGrouper& source, std::size_t feed);

    std::size_t prepare() override;
    std::unique_ptr<Stream> open() override { return in_memory_ ? in_memory_->open() : by_partition_->open(); }
    std::string describe() const override { return "Groups"; }
    std::vector<const Operator*> inputs() const override { return {}; }

private:
    void add_feed_of_states();
    OperatorPointer group_partition(std::size_t partition) const;

    GrouperSpec spec_;
    SpillGauge gauge_;
    const QueryContext& context_;
    std::unique_ptr<CodedGrouper> in_memory_;           // Null once it has spilled.
    std::vector<std::unique_ptr<Partitions>> spilled_;  // For each feed. The last is that of the states.
    OperatorPointer by_partition_;
};

}  // namespace howdah
