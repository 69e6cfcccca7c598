#pragma once
#include <map>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "exec/binder/binding.h"

namespace howdah::binder {

/// The columns that the expressions of a SELECT stand for and that only a plan node can make: aggregates, window
/// functions, the elements of arrays, and values such as `rand()` that must be computed once however often named.
///
/// Every expression is bound over the columns of FROM, with each of these as one more column. The nodes come later.
class MadeColumns {
public:
    enum class Kind : std::uint8_t {
        computed,
        element,           ///< Of `arrayJoin`. Different arrays multiply the rows.
        parallel_element,  ///< Of a set-returning function. All of these advance together.
        window,
    };

    /// A call of `grouping`, which tells by a bit for each of its keys whether a row's grouping set lacks it.
    struct GroupingCall {
        ExpressionPointer column;
        Expressions keys;
    };

    explicit MadeColumns(Binding& binding) : binding_(binding) {}

    /// Equal calls give the same column. `spelling` tells apart what the function and arguments do not.
    ExpressionPointer aggregate(AggregatePointer function, Expressions arguments, std::string spelling);
    /// Has the rows reach the aggregates in this order. False if another was asked for.
    bool order_aggregates_by(const std::vector<OrderKey>& order);
    /// Equal arrays give the same column.
    ExpressionPointer element_of(ExpressionPointer array, Kind kind = Kind::element);
    /// Requires: `node` has one call, whose id this sets.
    ExpressionPointer window(WindowNode node);
    /// `value` itself if it is the same whenever it is computed.
    ExpressionPointer computed_once(const ExpressionPointer& value);

    /// It counts as an aggregate.
    ExpressionPointer grouping(Expressions keys);

    /// Has `as_key` give `column` for `key`. It is for a key that grouping makes Nullable, which changes the types of
    /// the calls around it, and so cannot wait until they are bound.
    void add_nullable_key(ExpressionPointer key, ExpressionPointer column);
    bool has_nullable_keys() const { return !nullable_keys_.empty(); }
    ExpressionPointer as_key(const ExpressionPointer& value) const;
    /// For when the expressions that hold window functions are to be bound anew.
    void forget_windows();

    const std::vector<GroupingCall>& grouping_calls() const { return grouping_calls_; }
    const std::vector<AggregateCall>& aggregates() const { return aggregates_; }
    const std::vector<OrderKey>& aggregate_order() const { return aggregate_order_; }
    bool is_aggregate(ColumnId id) const { return aggregate_ids_.contains(id); }
    bool has_aggregate(const Expression& expression) const;
    bool has_window(const Expression& expression) const;

    /// What the column is made from, unless it is an aggregate or already in the plan: then null.
    Expressions* pending_inputs(ColumnId id);

    /// Adds to `plan` the nodes for the pending columns that `expression` reads.
    void place(const Expression& expression, Plan& plan);
    void place_windows(Plan& plan);
    /// Only those of set-returning functions. They come first, so that `random()` beside them differs by element.
    void place_sets(const Expression& expression, Plan& plan);

private:
    struct Made {
        Kind kind = Kind::computed;
        ExpressionPointer column;
        /// Those of a window are in the order of `for_each_expression`, and take the place of the node's own.
        Expressions inputs;
        WindowNode window;
        bool is_placed = false;
    };

    ExpressionPointer add(Kind kind, Type type, Expressions inputs, std::string name);
    bool reads(const Expression& expression, const std::function<bool(ColumnId)>& test) const;
    void place(Made& made, Plan& plan);

    Binding& binding_;
    std::vector<AggregateCall> aggregates_;
    std::vector<OrderKey> aggregate_order_;
    std::vector<GroupingCall> grouping_calls_;
    std::vector<std::pair<ExpressionPointer, ExpressionPointer>> nullable_keys_;
    std::unordered_set<ColumnId> aggregate_ids_;
    std::unordered_multimap<std::string, std::size_t> aggregates_by_spelling_;
    std::map<ColumnId, Made> made_;
    std::size_t node_count_ = 0;
    /// The array join that further parallel elements may join, by the id of its first.
    std::optional<ColumnId> parallel_join_;
};

/// The type of what ARRAY JOIN makes of `array`. Throws unless it is an Array or a Map.
Type element_type(const Expression& array);

}  // namespace howdah::binder
