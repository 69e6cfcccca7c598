#pragma once
#include "exec/planner/plan.h"

namespace howdah {
struct QueryContext;

/// A table whose rows lie on other servers. The library that knows them takes part in planning its queries.
class RemoteTable {
public:
    virtual ~RemoteTable() = default;

    /// Replaces every scan of a remote table in the query's plan, with as much above it as can run where the rows are.
    /// It comes before all other planning.
    virtual void distribute(BoundQuery& query, QueryContext& context) const = 0;
    /// Marks the right side of a join or an IN without GLOBAL: there, a table means each server's own.
    virtual void pair_with(Plan& right, QueryContext& context) const = 0;
    /// Whether a hidden column tells of the server that has the row, and is not stored.
    virtual bool is_virtual(std::string_view /*column*/) const { return false; }
};

/// That of any scan in the plan, subqueries aside, or null.
std::shared_ptr<const RemoteTable> find_remote_table(const Plan& plan);

}  // namespace howdah
