// ORDER BY, LIMIT and windows.
#include <algorithm>

#include "exec/operators/limit.h"
#include "exec/operators/limit_by.h"
#include "exec/operators/scan/fetch.h"
#include "exec/operators/scan/range_condition.h"
#include "exec/operators/sort.h"
#include "exec/operators/window/window.h"
#include "exec/planner/builder.h"
#include "exec/planner/conditions.h"

namespace howdah {
namespace {

/// Past this many rows, fetching them one by one may cost more than carrying all columns through the top-N.
constexpr std::uint64_t most_rows_to_fetch = 10'000;

/// How many of its input's rows a limit looks at, if that is a number.
std::optional<std::uint64_t> rows_needed(const LimitNode& limit) {
    if (!limit.count || *limit.count > UINT64_MAX - limit.offset) {
        return std::nullopt;
    }
    return *limit.count + limit.offset;
}

Expressions values_of(std::span<const OrderKey> keys) {
    Expressions values(keys.size());
    std::ranges::transform(keys, values.begin(), &OrderKey::value);
    return values;
}

std::vector<SortKey> sort_keys_of(std::span<const OrderKey> keys, std::span<const std::size_t> positions) {
    std::vector<SortKey> sort_keys(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) {
        sort_keys[i] = {positions[i], keys[i].descending, keys[i].nulls_first};
    }
    return sort_keys;
}

/// The greatest rank that passes `condition`, if the window only ranks, so that the rows behind it change nothing.
std::optional<std::uint64_t> ranks_needed(const WindowNode& node, const ExpressionPointer& condition) {
    const auto ranks = [](const WindowCall& call) {
        return call.function->name == "row_number" || call.function->name == "rank";
    };
    if (node.order.empty() || !std::ranges::all_of(node.calls, ranks)) {
        return std::nullopt;
    }
    for (const ExpressionPointer& conjunct : conjuncts_of(condition)) {
        const std::optional<RangeTest> test = RangeCondition(conjunct).as_range_test();
        if (test && test->inside && test->range.max > 0 && test->range.max < Int128{chunk_rows} &&
            std::ranges::count(node.calls, test->column, &WindowCall::id) > 0) {
            return static_cast<std::uint64_t>(test->range.max);
        }
    }
    return std::nullopt;
}

}  // namespace

Relation Builder::build(const SortNode& node, const Plan& plan, const Demand& demand) {
    return build_sort(node, plan.inputs[0], demand.columns, nullptr);
}

Relation Builder::build(const LimitNode& node, const Plan& plan, const Demand& demand) {
    const Plan& input = plan.inputs[0];
    if (!node.by.empty()) {
        return build_limit_by(node, input, demand);
    }
    const std::optional<std::uint64_t> needed = rows_needed(node);
    if (const auto* sort = std::get_if<SortNode>(&input.node); sort != nullptr && needed && node.count > 0) {
        const auto* scan = std::get_if<ScanNode>(&input.inputs[0].node);
        if (scan != nullptr && !merges_parts(*scan) && node.count <= most_rows_to_fetch) {
            return build_top_then_fetch(*sort, *scan, demand.columns, node);
        }
        return build_sort(*sort, input.inputs[0], demand.columns, &node);
    }

    Relation relation = build_extended(input, {.columns = demand.columns, .limit = needed}, {});
    const std::uint64_t count = node.count.value_or(UINT64_MAX);
    relation.rows = make_limit(std::move(relation.rows), node.offset, count, context_);
    relation.estimated_rows = std::min(relation.estimated_rows, count);
    return relation;
}

Relation Builder::build_limit_by(const LimitNode& node, const Plan& input, const Demand& demand) {
    const auto* sort = std::get_if<SortNode>(&input.node);
    const std::span<const OrderKey> order = sort != nullptr ? sort->keys : std::span<const OrderKey>();
    Demand of_input{demand.columns};
    std::vector<Computed> computed;
    const std::vector<ColumnId> keys = name_columns(node.by, of_input.columns, computed);
    const std::vector<ColumnId> sorted_by = name_columns(values_of(order), of_input.columns, computed);
    Relation relation = build_extended(sort != nullptr ? input.inputs[0] : input, of_input, computed);
    relation.is_sorted = relation.is_sorted || sort != nullptr;
    LimitBySpec spec{relation.positions_of(keys), sort_keys_of(order, relation.positions_of(sorted_by)), node.offset,
                     node.count.value_or(UINT64_MAX), demand.limit};
    relation.rows = make_limit_by(std::move(relation.rows), std::move(spec), context_);
    return relation;
}

Relation Builder::build(const WindowNode& node, const Plan& plan, const Demand& demand) {
    return build_window(node, plan.inputs[0], demand, nullptr);
}

Relation Builder::build_window(const WindowNode& node, const Plan& input, const Demand& demand,
                               const ExpressionPointer& condition) {
    Demand of_input{demand.columns};
    std::vector<Computed> computed;
    const std::vector<ColumnId> partition = name_columns(node.partition, of_input.columns, computed);
    const std::vector<ColumnId> order = name_columns(values_of(node.order), of_input.columns, computed);
    std::vector<std::vector<ColumnId>> arguments(node.calls.size());
    std::ranges::transform(node.calls, arguments.begin(), [&](const WindowCall& call) {
        return name_columns(call.arguments, of_input.columns, computed);
    });
    Relation relation = build_extended(input, of_input, computed);

    WindowSpec spec{relation.positions_of(partition), sort_keys_of(node.order, relation.positions_of(order))};
    if (const std::optional<std::uint64_t> ranks = ranks_needed(node, condition)) {
        relation.rows = make_contenders(
            std::move(relation.rows), {.keys = spec.partition, .order = spec.order, .count = *ranks, .with_ties = true},
            context_);
    }
    for (std::size_t i = 0; i < node.calls.size(); ++i) {
        const WindowCall& call = node.calls[i];
        spec.calls.push_back({call.function, relation.positions_of(arguments[i]), call.frame});
    }
    for (const WindowCall& call : node.calls) {
        relation.columns.push_back(make_column(call.id, call.function->result, call.function->name));
    }
    relation.rows = make_window(std::move(relation.rows), std::move(spec), context_);
    return relation;
}

Relation Builder::build_sort(const SortNode& node, const Plan& input, const ColumnSet& columns,
                             const LimitNode* limit) {
    Demand demand{columns};
    std::vector<Computed> computed;
    const Expressions values = values_of(node.keys);
    const std::vector<ColumnId> keys = name_columns(values, demand.columns, computed);
    std::shared_ptr<TopBound> bound;
    if (limit != nullptr) {
        const SortKey first{0, node.keys[0].descending, node.keys[0].nulls_first};
        demand.bound = bound = std::make_shared<TopBound>(first, keys.size() == 1);
        demand.bound_column = keys[0];
    }
    Relation relation = build_extended(input, demand, computed);
    relation.is_sorted = true;

    SortSpec spec{sort_keys_of(node.keys, relation.positions_of(keys)), describe(values)};
    if (limit == nullptr) {
        relation.rows = make_sort(std::move(relation.rows), std::move(spec), context_);
    } else {
        relation.rows =
            make_top(std::move(relation.rows), std::move(spec), limit->offset, *limit->count, bound, context_);
        relation.estimated_rows = std::min(relation.estimated_rows, *limit->count);
    }
    return relation;
}

Relation Builder::build_top_then_fetch(const SortNode& node, const ScanNode& scan, const ColumnSet& columns,
                                       const LimitNode& limit) {
    ColumnSet sorted_by;
    for (const OrderKey& key : node.keys) {
        add_columns_read(*key.value, sorted_by);
    }
    ColumnSet early = columns;
    std::vector<ScanColumn> late;
    for (const ScanColumn& column : scan.columns) {
        if (!sorted_by.contains(column.id) && early.erase(column.id) > 0) {
            late.push_back(column);
        }
    }
    if (late.empty()) {
        return build_sort(node, {scan}, columns, &limit);
    }

    // Addresses mean something only among the very parts that were scanned.
    std::vector<PartView> parts = parts_to_scan(scan);
    ScanNode with_address = scan;
    pin_parts(with_address, parts);
    with_address.final = false;  // The parts' hidden rows stand for it already.
    with_address.prewhere = nullptr;
    const ColumnId address = with_address.columns.emplace_back(ScanColumn{ids_.next(), ScanColumn::row_address}).id;
    early.insert(address);

    Relation relation = build_sort(node, {std::move(with_address)}, early, &limit);
    const std::size_t address_position = relation.position_of(address);
    for (const ScanColumn& column : late) {
        relation.columns.push_back(column_of(*scan.table, column));
    }
    relation.rows = make_fetch(std::move(relation.rows), address_position, std::move(parts), std::move(late));
    return relation;
}

}  // namespace howdah
