#pragma once
#include <optional>

#include "exec/planner/column_ids.h"
#include "exec/planner/relation.h"
#include "exec/query_context.h"

namespace howdah {

/// Chooses the operators for a plan. Demands go down the tree, so that no column is read or computed in vain, and
/// statistics come up. Its methods are spread over the `build_*.cpp` files, by kind of node.
class Builder {
public:
    struct Options {
        /// If false, no demand lets an operator leave rows out.
        bool optimizes = true;
        bool metered = false;
    };

    Builder(QueryContext& context, ColumnIds& ids, Options options) : context_(context), ids_(ids), options_(options) {}

    Relation build(const Plan& plan, Demand demand);

private:
    Relation build(const NumbersNode& node, const Plan& plan, const Demand& demand);
    Relation build(const ScanNode& node, const Plan& plan, const Demand& demand);
    Relation build(const FilterNode& node, const Plan& plan, Demand demand);
    Relation build(const ComputeNode& node, const Plan& plan, const Demand& demand);
    Relation build(const ArrayJoinNode& node, const Plan& plan, const Demand& demand);
    Relation build(const AggregateNode& node, const Plan& plan, const Demand& demand);
    Relation build(const SortNode& node, const Plan& plan, const Demand& demand);
    Relation build(const LimitNode& node, const Plan& plan, const Demand& demand);
    Relation build(const JoinNode& node, const Plan& plan, const Demand& demand);
    Relation build(const UnionNode& node, const Plan& plan, const Demand& demand);
    Relation build(const RowsNode& node, const Plan& plan, const Demand& demand);
    Relation build(const WindowNode& node, const Plan& plan, const Demand& demand);
    Relation build(const RecursiveNode& node, const Plan& plan, const Demand& demand);
    Relation build(const FillNode& node, const Plan& plan, const Demand& demand);

    /// Gives the `kept` columns of `input`, and `computed` after them.
    Relation build_extended(const Plan& input, const Demand& demand, const std::vector<Computed>& computed);
    /// A column for each value: itself if it is one, or else a new one, which is added to `computed`.
    std::vector<ColumnId> name_columns(const Expressions& values, ColumnSet& kept, std::vector<Computed>& computed);

    Relation build_scan(const ScanNode& node, std::vector<PartView> parts, const Demand& demand);
    /// Whether the scan is a FINAL that must merge, as opposed to one for which hiding rows is enough.
    bool merges_parts(const ScanNode& node) const;
    std::vector<PartView> parts_to_scan(const ScanNode& node);
    std::vector<PartView> hide_rows_failing_prewhere(const ScanNode& node, std::vector<PartView> parts);
    /// A sort, of which only the rows that `limit` keeps are needed, if there is one.
    Relation build_sort(const SortNode& node, const Plan& input, const ColumnSet& columns, const LimitNode* limit);
    /// `condition` may be null. It is what the caller will filter the window's rows by.
    Relation build_window(const WindowNode& node, const Plan& input, const Demand& demand,
                          const ExpressionPointer& condition);
    Relation build_limit_by(const LimitNode& node, const Plan& input, const Demand& demand);
    Relation build_top_then_fetch(const SortNode& node, const ScanNode& scan, const ColumnSet& columns,
                                  const LimitNode& limit);

    QueryContext& context_;
    ColumnIds& ids_;
    Options options_;
};

/// A column of a scan, as an expression.
ExpressionPointer column_of(const TableSource& table, const ScanColumn& column);

/// Makes the scan read these very parts, however often it is asked.
void pin_parts(ScanNode& scan, std::vector<PartView> parts);

/// The values of an integer column in all `parts`; nothing if they have none.
std::optional<IntegerRange> range_in(std::span<const PartView> parts, std::size_t position);

}  // namespace howdah
