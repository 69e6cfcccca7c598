#include "cluster/distributed/split.h"

#include <algorithm>
#include <map>

#include "cluster/distributed/aggregation.h"
#include "cluster/distributed/own_tables.h"
#include "cluster/distributed/portable.h"
#include "cluster/distributed/sharding.h"
#include "exec/planner/aggregate_algebra.h"
#include "exec/planner/conditions.h"
#include "exec/planner/planner.h"

namespace howdah::cluster {
namespace {

/// The columns that the nodes above a plan read.
using Needs = std::map<ColumnId, ExpressionPointer>;

Needs with_reads(Needs needs, const Expressions& expressions) {
    for (const ExpressionPointer& expression : expressions) {
        any_part(*expression, [&](const Expression& part) {
            if (part.is_column() && !needs.contains(part.column)) {
                needs[part.column] = make_column(part.column, part.type, part.name);
            }
            return false;
        });
    }
    return needs;
}

Expressions needed_of(const Plan& plan, const Needs& needs) {
    Expressions columns;
    for (const ColumnId id : columns_given(plan)) {
        if (const auto needed = needs.find(id); needed != needs.end()) {
            columns.push_back(needed->second);
        }
    }
    return columns;
}

bool has_sharded_scan(const Plan& plan) {
    const auto* scan = std::get_if<ScanNode>(&plan.node);
    return scan != nullptr ? sharded_table_of(*scan) != nullptr : std::ranges::any_of(plan.inputs, has_sharded_scan);
}

/// A plan, and where it runs.
struct Placed {
    /// For this node if it has no table.
    Fragment fragment;
    /// As `trusted_key` gives it.
    ExpressionPointer key;
    /// Whether its rows are still the shards' own, and not groups of them.
    bool has_shard_rows = false;

    bool is_on_shards() const { return fragment.table != nullptr; }
    void add(decltype(Plan::node) node) { fragment.plan = plan_of(std::move(node), std::move(fragment.plan)); }

    void bring_here(const Needs& needs) {
        if (is_on_shards()) {
            Expressions columns = needed_of(fragment.plan, needs);
            fragment = {.plan = gather(std::move(fragment), std::move(columns))};
        }
    }
};

[[noreturn]] void refuse_own_tables() {
    throw Error(SqlState::feature_not_supported, "each shard's own table cannot be read in this query")
        .with_detail("Without GLOBAL, a join or IN with a local table runs on the shards, which this one cannot.")
        .with_hint("Write GLOBAL JOIN or GLOBAL IN to use the table of this node.");
}

bool any_reads_own_tables(const Expressions& expressions) {
    return std::ranges::any_of(expressions, [](const ExpressionPointer& one) { return reads_own_tables(*one); });
}

/// For expressions that this node is to compute over `input`.
void require_no_own_tables(const Placed& input, const Expressions& expressions) {
    if (input.has_shard_rows && any_reads_own_tables(expressions)) {
        refuse_own_tables();
    }
}

/// Whether each row of the left side fares the same whichever others are there.
bool treats_left_rows_apart(const JoinNode& join) {
    return join.kind == JoinKind::left || (join.kind == JoinKind::inner && join.strictness != JoinStrictness::any);
}

bool keeps_groups_whole(const AggregateNode& node, const ExpressionPointer& sharding_key) {
    ColumnSet grouped;
    for (const Computed& key : node.keys) {
        if (key.value->is_column()) {
            grouped.insert(key.value->column);
        }
    }
    return sharding_key && !grouped.empty() && reads_only(*sharding_key, grouped);
}

std::optional<std::uint64_t> rows_needed(const LimitNode& limit) {
    return limit.count && *limit.count < UINT64_MAX - limit.offset ? std::optional(*limit.count + limit.offset)
                                                                   : std::nullopt;
}

class Splitter {
public:
    explicit Splitter(QueryContext& context) : context_(context) {}

    void split(BoundQuery& query) {
        resolve_global_subqueries(query, context_);
        compute_in_plan(query);
        query.plan = simplify_aggregates(push_conditions_in_order(std::move(query.plan)), ids_);
        query.plan = planned_here(std::move(query.plan), with_reads({}, query.results));
    }

private:
    Plan planned_here(Plan plan, const Needs& needs) {
        Placed placed = place(std::move(plan), needs);
        placed.bring_here(needs);
        return std::move(placed.fragment.plan);
    }

    /// Results that read a shard's own table are computed below the sorting and the limits, where shards can do it.
    void compute_in_plan(BoundQuery& query) {
        Plan* below = &query.plan;
        while (std::holds_alternative<SortNode>(below->node) || std::holds_alternative<LimitNode>(below->node)) {
            below = below->inputs.data();
        }
        for (ExpressionPointer& result : query.results) {
            if (reads_own_tables(*result)) {
                const ExpressionPointer column = make_column(ids_.next(), result->type, describe(*result));
                *below = plan_of(ComputeNode{{{column->column, std::exchange(result, column)}}}, std::move(*below));
            }
        }
    }

    Placed place(Plan plan, const Needs& needs, const std::optional<Top>& top = std::nullopt) {
        if (!has_sharded_scan(plan)) {
            return {.fragment = {.plan = std::move(plan)}};
        }
        if (auto* compute = std::get_if<ComputeNode>(&plan.node)) {
            std::erase_if(compute->columns, [&](const Computed& column) { return !needs.contains(column.id); });
        }
        if (const auto* recursion = std::get_if<RecursiveNode>(&plan.node)) {
            last_rounds_.push_back(recursion->latest);
        }
        const Needs below = with_reads(needs, expressions_of(plan));
        if (std::holds_alternative<ScanNode>(plan.node)) {
            return place_scan(std::move(plan), below);
        }
        if (const auto* filter = std::get_if<FilterNode>(&plan.node)) {
            return filtered(place(std::move(plan.inputs[0]), below), conjuncts_of(filter->condition), below);
        }
        if (std::holds_alternative<ComputeNode>(plan.node) || std::holds_alternative<ArrayJoinNode>(plan.node)) {
            return place_row_by_row(std::move(plan), below, top);
        }
        if (std::holds_alternative<AggregateNode>(plan.node)) {
            return place_aggregate(std::move(plan), needs, top);
        }
        if (std::holds_alternative<LimitNode>(plan.node)) {
            return place_limit(std::move(plan), below);
        }
        return std::holds_alternative<JoinNode>(plan.node) ? place_join(std::move(plan), below)
                                                           : place_here(std::move(plan), below);
    }

    Placed place_here(Plan plan, const Needs& needs) {
        bool has_shard_rows = false;
        for (Plan& input : plan.inputs) {
            Placed placed = place(std::move(input), needs);
            require_no_own_tables(placed, expressions_of(plan));
            placed.bring_here(needs);
            input = std::move(placed.fragment.plan);
            has_shard_rows = placed.has_shard_rows && plan.inputs.size() == 1;
        }
        return {.fragment = {.plan = std::move(plan)}, .has_shard_rows = has_shard_rows};
    }

    Placed place_scan(Plan plan, const Needs& needs) {
        auto& scan = std::get<ScanNode>(plan.node);
        const ShardedTablePointer table = sharded_table_of(scan);
        if (scan.prewhere && !is_portable(*scan.prewhere)) {
            throw Error(SqlState::feature_not_supported, "this PREWHERE cannot run on the shards, before FINAL")
                .with_hint("Use WHERE.");
        }
        Placed placed{.fragment = {table, shards_to_read(scan, *table, context_.settings)},
                      .key = trusted_key(scan, *table, context_.settings),
                      .has_shard_rows = true};
        const Expressions conditions = std::exchange(scan.conditions, {});
        placed.fragment.plan = std::move(plan);
        return filtered(std::move(placed), conditions, needs);
    }

    static Placed filtered(Placed input, const Expressions& conditions, const Needs& needs) {
        Expressions there;
        Expressions here;
        for (const ExpressionPointer& condition : conditions) {
            // One that can fail stays behind those that may guard it.
            const bool moves =
                input.is_on_shards() && is_portable(*condition) && (here.empty() || !may_throw(*condition));
            (moves ? there : here).push_back(condition);
        }
        if (!there.empty()) {
            input.add(FilterNode{conjunction_of(std::move(there))});
        }
        if (!here.empty()) {
            require_no_own_tables(input, here);
            input.bring_here(needs);
            input.add(FilterNode{conjunction_of(std::move(here))});
        }
        return input;
    }

    /// Puts the plan's top node on `input`, on the shards if it can run there.
    static Placed extended(Placed input, Plan plan, const Needs& needs) {
        if (!input.is_on_shards() || !is_portable_node(plan)) {
            require_no_own_tables(input, expressions_of(plan));
            input.bring_here(needs);
        }
        input.add(std::move(plan.node));
        return input;
    }

    Placed place_row_by_row(Plan plan, const Needs& needs, const std::optional<Top>& top) {
        const bool keeps_rows = std::holds_alternative<ComputeNode>(plan.node);
        Placed input = place(std::move(plan.inputs[0]), needs, keeps_rows ? top : std::nullopt);
        return extended(std::move(input), std::move(plan), needs);
    }

    Placed place_aggregate(Plan plan, const Needs& above, const std::optional<Top>& top) {
        auto& node = std::get<AggregateNode>(plan.node);
        std::erase_if(node.calls, [&](const AggregateCall& call) { return !above.contains(call.id); });
        const Needs needs = with_reads({}, expressions_of(plan));
        Placed input = place(std::move(plan.inputs[0]), needs);
        if (input.is_on_shards() && is_portable_node(plan)) {
            if (input.fragment.shards.size() == 1 || keeps_groups_whole(node, input.key)) {
                input.add(std::move(plan.node));
                return {.fragment = std::move(input.fragment)};
            }
            const bool stops_early = top && top->order.empty();
            const bool is_in_vain = !stops_early && !any_reads_own_tables(expressions_of(plan)) &&
                                    has_unique_keys(node, input.fragment, context_);
            if (!is_in_vain) {
                return {
                    .fragment = {.plan = aggregate_on_shards(node, std::move(input.fragment), input.key, top, ids_)}};
            }
        }
        require_no_own_tables(input, expressions_of(plan));
        input.bring_here(needs);
        input.add(std::move(plan.node));
        return {.fragment = std::move(input.fragment)};
    }

    /// Each shard keeps as many rows as could be needed of it, and this node does the same over them all.
    Placed place_limit(Plan plan, Needs needs) {
        const LimitNode limit = std::get<LimitNode>(plan.node);
        const std::optional<std::uint64_t> count = rows_needed(limit);
        Plan* lowest = std::holds_alternative<SortNode>(plan.inputs[0].node) ? plan.inputs.data() : &plan;
        const auto* sort = std::get_if<SortNode>(&lowest->node);
        needs = with_reads(std::move(needs), expressions_of(*lowest));

        std::optional<Top> top;
        if (count && limit.by.empty()) {
            top = {sort != nullptr ? sort->keys : std::vector<OrderKey>(), *count};
        }
        Placed input = place(std::move(lowest->inputs[0]), needs, top);
        require_no_own_tables(input, expressions_of(*lowest));
        if (input.is_on_shards() && count && is_portable_node(plan) && is_portable_node(*lowest)) {
            if (sort != nullptr) {
                input.add(*sort);
            }
            input.add(LimitNode{.count = count, .by = limit.by});
        }
        input.bring_here(needs);
        lowest->inputs[0] = std::move(input.fragment.plan);
        return {.fragment = {.plan = std::move(plan)}, .has_shard_rows = input.has_shard_rows};
    }

    Placed place_join(Plan plan, const Needs& needs) {
        const auto& join = std::get<JoinNode>(plan.node);
        Placed left = place(std::move(plan.inputs[0]), needs);
        Plan& right = plan.inputs[1];
        const bool can_move = left.is_on_shards() && is_portable_node(plan) && !reads_last_round(right);
        if (left.has_shard_rows && reads_own_tables(right)) {
            if (!can_move || !is_portable(right)) {
                refuse_own_tables();
            }
            left.key = treats_left_rows_apart(join) ? left.key : nullptr;
        } else if (can_move && treats_left_rows_apart(join)) {
            right = rows_to_send(std::move(right), needs);
        } else {
            require_no_own_tables(left, expressions_of(plan));
            left.bring_here(needs);
            right = planned_here(std::move(right), needs);
        }
        plan.inputs[0] = std::move(left.fragment.plan);
        left.fragment.plan = std::move(plan);
        return left;
    }

    /// The rows of a recursion's last round are not known yet, and so cannot be sent.
    bool reads_last_round(const Plan& plan) const {
        const auto* rows = std::get_if<RowsNode>(&plan.node);
        return rows != nullptr
                   ? std::ranges::count(last_rounds_, rows->rows) > 0
                   : std::ranges::any_of(plan.inputs, [&](const Plan& one) { return reads_last_round(one); });
    }

    /// The right side of a GLOBAL join, computed here.
    Plan rows_to_send(Plan plan, const Needs& needs) {
        Expressions columns = needed_of(plan, needs);
        Chunk rows = run_query(
            {planned_here(std::move(plan), needs), columns, std::vector<std::string>(columns.size())}, context_);
        return {RowsNode{.columns = std::move(columns), .rows = std::make_shared<const Chunk>(std::move(rows))}};
    }

    QueryContext& context_;
    ColumnIds ids_{ColumnIds::for_operators / 2};
    std::vector<std::shared_ptr<const Chunk>> last_rounds_;
};

}  // namespace

void split(BoundQuery& query, QueryContext& context) {
    if (has_sharded_scan(query.plan)) {
        Splitter(context).split(query);
    }
}

}  // namespace howdah::cluster
