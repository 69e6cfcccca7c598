// The plan of a GROUP BY: plain, by grouping sets, and WITH TOTALS.
#pragma once
#include "exec/binder/clauses/grouping.h"

namespace howdah::binder {

/// Stacks the nodes that give a grouping's key columns, aggregates and calls of `grouping`.
///
/// Grouping sets read the rows once: they group by all keys, repeat each group's states for each set, and merge them.
class Aggregation {
public:
    Aggregation(const Grouping& grouping, const MadeColumns& made, const Environment& environment)
        : grouping_(grouping), made_(made), environment_(environment) {}

    void add_plain(Plan& plan);
    /// `sets` hold positions in the grouping's keys. With `has_empty_groups`, an empty set gives a row even for no
    /// input.
    void add_sets(Plan& plan, const std::vector<ast::GroupingSet>& sets, bool has_empty_groups);

    /// Gives the topmost grouping of `plan` its totals: over all its rows or, `after_having`, over the groups that
    /// reach the top of the plan.
    void add_totals(Plan& plan, bool after_having);

private:
    /// The calls that give the aggregates' states, and those that make the aggregates' own columns of them.
    struct Stages {
        std::vector<AggregateCall> states;
        std::vector<AggregateCall> merges;
    };

    Stages split_aggregates() const;
    /// The key in the sets that have it, and else its default.
    ExpressionPointer masked_key(const ExpressionPointer& value, std::size_t key,
                                 const std::vector<ast::GroupingSet>& sets, const ExpressionPointer& set_number) const;
    /// Adds to the input of `merging` a row without states for each empty set.
    void add_empty_groups(Plan& plan, AggregateNode& merging, const std::vector<ast::GroupingSet>& sets) const;
    void add_grouping_calls(Plan& plan, const std::vector<ast::GroupingSet>& sets) const;

    const Grouping& grouping_;
    const MadeColumns& made_;
    const Environment& environment_;
    /// Which set a group is of, counted from 1. Null without sets.
    ExpressionPointer set_number_;
};

}  // namespace howdah::binder
