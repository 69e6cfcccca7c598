// The bound plan: what the binder makes of a query, and what the planner rearranges.
#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "exec/aggregates/aggregate.h"
#include "exec/aggregates/window.h"
#include "exec/expression.h"
#include "exec/table_source.h"

namespace howdah {
class ExternalRows;
struct Plan;

/// A new column and how to compute it.
struct Computed {
    ColumnId id = 0;
    ExpressionPointer value;
};

struct ScanColumn {
    /// The position that stands for `_part`, a String.
    static constexpr std::size_t part_name = static_cast<std::size_t>(-1);
    /// The position that stands for `_partition_id`, a String.
    static constexpr std::size_t partition_id = static_cast<std::size_t>(-2);
    /// The planner's own: a UInt64 by which a row can be found again.
    static constexpr std::size_t row_address = static_cast<std::size_t>(-3);

    ColumnId id = 0;
    std::size_t position = 0;  // In the table's columns.
};

/// No input. The binder may list every column: the planner drops those that nothing reads.
struct ScanNode {
    std::shared_ptr<const TableSource> table;
    std::vector<ScanColumn> columns;
    /// Requires: the table has `plan_final`.
    bool final = false;
    /// An explicit PREWHERE, which comes before FINAL; or null.
    ExpressionPointer prewhere;
    /// The planner's own: the conditions that it has moved here.
    Expressions conditions;
};

/// No input: `count` UInt64s from `first`. A query without FROM reads one of them.
struct NumbersNode {
    ColumnId id = 0;
    std::uint64_t first = 0;
    std::uint64_t count = 1;
};

/// No input: rows that are known when the plan is run.
struct RowsNode {
    /// A column expression for each of the chunk's columns.
    Expressions columns;
    std::shared_ptr<const Chunk> rows;
    /// If set, the rows come from here, and `rows` is null.
    std::shared_ptr<const ExternalRows> external;
};

struct FilterNode {
    ExpressionPointer condition;
};

/// Adds columns, each computed from the input's, and passes the input's on.
struct ComputeNode {
    std::vector<Computed> columns;
};

/// Repeats each row for each element of the arrays, which are equally long, and adds the elements as columns.
struct ArrayJoinNode {
    std::vector<Computed> arrays;
    /// Whether an empty array gives one row of defaults, as in LEFT ARRAY JOIN.
    bool keep_empty = false;
};

struct AggregateCall {
    ColumnId id = 0;
    AggregatePointer function;
    Expressions arguments;  // Of the function's parameter types.
};

/// Gives only its keys and calls. Without keys it gives one row; without calls it is DISTINCT.
struct AggregateNode {
    std::vector<Computed> keys;
    std::vector<AggregateCall> calls;
    /// Of WITH TOTALS: a plan that gives the same columns for all groups as one. See totals.h.
    std::shared_ptr<const Plan> totals;
    /// Whether this is a SELECT's DISTINCT, which passes on the totals of its input.
    bool is_distinct = false;
};

struct OrderKey {
    ExpressionPointer value;
    bool descending = false;
    bool nulls_first = false;
};

struct SortNode {
    std::vector<OrderKey> keys;
};

struct WindowCall {
    ColumnId id = 0;
    WindowPointer function;
    Expressions arguments;  // Of the function's parameter types.
    WindowFrame frame;
};

/// Adds a column for each call, and passes the input's on.
struct WindowNode {
    Expressions partition;
    std::vector<OrderKey> order;
    std::vector<WindowCall> calls;
};

/// Keeps the input's order. With `by`, it counts for each value of those expressions.
struct LimitNode {
    std::optional<std::uint64_t> count;
    std::uint64_t offset = 0;
    Expressions by;
};

struct FillSpec;

/// WITH FILL. Gives only `columns`, with rows added to the gaps of its sorted input.
struct FillNode {
    Expressions columns;
    std::shared_ptr<const FillSpec> spec;
};

enum class JoinKind : std::uint8_t { inner, left, right, full };

enum class JoinStrictness : std::uint8_t {
    all,
    any,   // The first match of each row of the kept side; for an inner join, one row for each key.
    semi,  // The kept side's rows that have a match, with the first match's columns.
    anti,  // The kept side's rows that have none.
    asof,  // Of the matches of each left row, the nearest by the condition's one inequality.
};

/// Two inputs, whose columns it passes on under the same ids and types. An unmatched side gets its types' defaults:
/// for NULLs, the binder makes that side's columns Nullable below the join.
struct JoinNode {
    JoinKind kind = JoinKind::inner;
    JoinStrictness strictness = JoinStrictness::all;
    /// Null for a cross join. The planner finds the equalities in it.
    ExpressionPointer condition;
    /// The planner's own: whether the side that would stream past the other is held in memory instead.
    bool is_reversed = false;
};

/// The rows of each input in turn.
struct UnionNode {
    std::vector<ColumnId> ids;
    /// For each input, an expression over its columns for each id, all of one type.
    std::vector<Expressions> columns;
};

/// WITH RECURSIVE: the rows of the first input, and then those of the second, again and again until it gives none.
struct RecursiveNode {
    /// As in UnionNode, for its two inputs.
    UnionNode terms;
    /// Whether rows that were given before are dropped, as by UNION without ALL.
    bool distinct = false;
    /// Marks the RowsNodes of the second input that stand for the last round: those with these, empty, rows.
    std::shared_ptr<Chunk> latest;
};

/// A tree of nodes, and a value: a copy can be rearranged without touching the original.
struct Plan {
    std::variant<NumbersNode, ScanNode, FilterNode, ComputeNode, ArrayJoinNode, AggregateNode, SortNode, LimitNode,
                 JoinNode, UnionNode, RowsNode, WindowNode, RecursiveNode, FillNode>
        node;
    std::vector<Plan> inputs;
};

struct ColumnOrigin {
    std::shared_ptr<const TableSource> table;
    std::size_t position = 0;  // In the table's columns.
};

/// A whole query: its plan, and its result as expressions over the plan's columns.
struct BoundQuery {
    Plan plan;
    Expressions results;
    std::vector<std::string> names;
    /// For each result, the table column that it merely passes on, or one with no table. May be empty.
    std::vector<ColumnOrigin> origins;

    Schema schema() const;
};

struct Subquery {
    BoundQuery query;
    /// Columns that no node of the query makes: they stand for values of the outer query's row.
    std::vector<ColumnId> parameters;
};

using ColumnSet = std::set<ColumnId>;

/// `node` on top of `input`.
Plan plan_of(decltype(Plan::node) node, Plan input);
/// Visits the expressions of the plan's top node, and may replace them.
void for_each_expression(Plan& plan, const std::function<void(ExpressionPointer&)>& visit);
/// The columns that a plan gives to the node above it.
ColumnSet columns_given(const Plan& plan);
void add_columns_read(const Expression& expression, ColumnSet& columns);
bool reads_only(const Expression& expression, const ColumnSet& columns);
/// A copy in which the columns that `definitions` name give way to their values.
ExpressionPointer substitute(const ExpressionPointer& expression, std::span<const Computed> definitions);

}  // namespace howdah
