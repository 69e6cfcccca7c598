// Sorting out what a commit's changes mean for replicas. Pure functions.
#pragma once
#include <span>
#include <vector>

#include "cluster/replication/shipment.h"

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
    std::vector<ChangePtr> first_rows;
};
MembershipPlan plan_membership(const Root& root, std::span<const ChangePtr> changes);

/// A commit's changes to the tables of `root`, in the order of their ids.
struct ShippingPlan {
    std::vector<Shipment> replicated;
    /// For the other ClickHouse tables, if their parts are only added and dropped: what views and Buffers do.
    std::vector<Shipment> unreplicated;
};
ShippingPlan plan_shipping(const Root& root, std::span<const ChangePtr> changes);

}  // namespace howdah::cluster
