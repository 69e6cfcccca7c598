#pragma once
#include <map>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "exec/binder/binding.h"

namespace howdah::binder {

/// The columns that the expressions of a SELECT stand for and that only a plan node can make: aggregates, the elements
/// of `arrayJoin`, and values such as `rand()` that must be computed once however often they are named.
///
/// Every expression is bound over the columns of FROM, with each of these as one more column. The nodes come later.
class MadeColumns {
public:
    explicit MadeColumns(Binding& binding) : binding_(binding) {}

    /// Equal calls give the same column. `spelling` tells apart what the function and arguments do not.
    ExpressionPointer aggregate(AggregatePointer function, Expressions arguments, std::string spelling);
    /// Equal arrays give the same column.
    ExpressionPointer element_of(ExpressionPointer array);
    /// `value` itself if it is the same whenever it is computed.
    ExpressionPointer computed_once(const ExpressionPointer& value);

    const std::vector<AggregateCall>& aggregates() const { return aggregates_; }
    bool is_aggregate(ColumnId id) const { return aggregate_ids_.contains(id); }
    bool has_aggregate(const Expression& expression) const;

    /// What the column is made from, unless it is an aggregate or already in the plan: then null.
    ExpressionPointer* pending_input(ColumnId id);

    /// Adds to `plan` the nodes for the pending columns that `expression` reads.
    void place(const Expression& expression, Plan& plan);

private:
    struct Made {
        ExpressionPointer column;
        ExpressionPointer input;
        bool is_element = false;
        bool is_placed = false;
    };

    ExpressionPointer add(Type type, ExpressionPointer input, bool is_element);

    Binding& binding_;
    std::vector<AggregateCall> aggregates_;
    std::unordered_set<ColumnId> aggregate_ids_;
    std::unordered_multimap<std::string, std::size_t> aggregates_by_spelling_;
    std::map<ColumnId, Made> made_;
    std::size_t element_count_ = 0;
};

/// The type of what ARRAY JOIN makes of `array`. Throws unless it is an Array or a Map.
Type element_type(const Expression& array);

}  // namespace howdah::binder
