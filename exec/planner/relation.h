#pragma once
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "exec/operators/key_filter.h"
#include "exec/operators/operator.h"
#include "exec/operators/top_bound.h"
#include "exec/planner/plan.h"

namespace howdah {

/// An operator, with what the planner knows about its output.
struct Relation {
    OperatorPointer rows;
    /// Its columns in order, as column expressions.
    Expressions columns;
    /// A guess from above.
    std::uint64_t estimated_rows = 0;
    /// Sure bounds on the values of those integer columns for which statistics give any.
    std::map<ColumnId, IntegerRange> ranges;
    /// Whether the order of its rows comes from an ORDER BY, which `any` and its like above it then follow.
    bool is_sorted = false;

    std::size_t position_of(ColumnId id) const;
    std::vector<std::size_t> positions_of(std::span<const ColumnId> ids) const;
    /// Sure bounds on the values of an expression over the columns.
    std::optional<IntegerRange> range_of(const ExpressionPointer& expression) const;

    /// Keeps the rows in which `condition` holds.
    void filter(const ExpressionPointer& condition);
    /// Makes `rows` give these values. It leaves `columns` to the caller.
    void compute(Expressions values);
    /// Makes `computed` its only columns.
    void project(const std::vector<Computed>& computed);
    /// Drops the columns that are not `kept`, and adds `computed` after the rest.
    void extend(const ColumnSet& kept, const std::vector<Computed>& computed);
};

/// What the nodes above ask of a plan.
struct Demand {
    /// It may give more columns than these, and ignores those that are not its own.
    ColumnSet columns;
    /// If set, rows that it rules out by `bound_column` may be left out.
    std::shared_ptr<const TopBound> bound;
    ColumnId bound_column = 0;
    /// If set, any this many rows will do.
    std::optional<std::uint64_t> limit;
    /// Rows whose column does not pass its filter may be left out.
    std::multimap<ColumnId, std::shared_ptr<const KeyFilter>> filters;

    /// Lets the filters in `known` on `column` hold for `value` too, if that merely passes a column on.
    void extend_filters(const decltype(filters)& known, ColumnId column, const Expression& value);
};

/// The column whose integers `value` gives unchanged, if at most in a wider type.
std::optional<ColumnId> integer_source(const Expression& value);

}  // namespace howdah
