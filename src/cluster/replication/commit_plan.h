// Sorting out what a commit's changes mean for replicas. Pure functions.
#pragma once
#include <span>
#include <vector>

#include "cluster/replication/shipment.h"
#include "core/error.h"

namespace howdah::cluster {

/// The replicas that a commit creates and drops.
struct MembershipPlan {
    bool has_definitions = false;
    Definitions after;
    std::vector<TablePtr> created;
    std::vector<TablePtr> dropped;
    /// A new replica must exist, and catch up with the others, before it takes rows. So those are committed after the
    /// rest.
    std::vector<ChangePtr> first;
    std::vector<Shipment> first_rows;
};
MembershipPlan plan_membership(const Root& root, std::span<const ChangePtr> changes);

/// A commit's changes to the tables of `root`, in the order of their ids.
struct ShippingPlan {
    std::vector<Shipment> replicated;
    /// For the other ClickHouse tables, if their parts are only added and dropped: what views and Buffers do.
    std::vector<Shipment> unreplicated;
};
ShippingPlan plan_shipping(const Root& root, std::span<const ChangePtr> changes);

/// Throws feature_not_supported if the commit inserts into a replicated table and also changes what a saved write does
/// not hold, so that a failure between ZooKeeper's commit and this server's would keep only the insert.
void require_atomic(const Root& root, const Definitions& after, std::span<const ChangePtr> changes);

/// The refusal of a transaction that writes to both.
Error cannot_commit_together(const Table& replicated, const Table& postgres);

}  // namespace howdah::cluster
