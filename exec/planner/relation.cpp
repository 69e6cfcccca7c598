#include "exec/planner/relation.h"

#include <algorithm>

#include "core/error.h"
#include "exec/operators/batches.h"
#include "exec/operators/scan/range_condition.h"
#include "exec/operators/transforms.h"
#include "exec/planner/correlated.h"

namespace howdah {

std::size_t Relation::position_of(ColumnId id) const {
    const auto found = std::ranges::find(columns, id, &Expression::column);
    HOWDAH_ASSERT(found != columns.end());
    return found - columns.begin();
}

std::vector<std::size_t> Relation::positions_of(std::span<const ColumnId> ids) const {
    std::vector<std::size_t> positions(ids.size());
    std::ranges::transform(ids, positions.begin(), [&](ColumnId id) { return position_of(id); });
    return positions;
}

std::optional<IntegerRange> Relation::range_of(const ExpressionPointer& expression) const {
    const std::optional<MonotonicChain> chain = MonotonicChain::of(expression);
    const auto known = chain ? ranges.find(chain->column()) : ranges.end();
    if (known == ranges.end()) {
        return std::nullopt;
    }
    const Bounds bounds = chain->apply(Bounds::of({known->second}));
    if (!bounds.least.is_integer() || !bounds.greatest.is_integer()) {
        return std::nullopt;
    }
    return IntegerRange{bounds.least.as_integer(), bounds.greatest.as_integer()};
}

void Relation::filter(const ExpressionPointer& condition) {
    if (has_correlated_call(*condition)) {
        rows = make_batches(std::move(rows));
    }
    rows = make_filter(std::move(rows), ids_of(columns), condition);
}

void Relation::compute(Expressions values) {
    if (std::ranges::any_of(values, [](const ExpressionPointer& value) { return has_correlated_call(*value); })) {
        rows = make_batches(std::move(rows));
    }
    rows = make_projection(std::move(rows), ids_of(columns), std::move(values));
}

void Relation::project(const std::vector<Computed>& computed) {
    Expressions values;
    Expressions outputs;
    std::map<ColumnId, IntegerRange> output_ranges;
    for (const auto& [id, value] : computed) {
        values.push_back(value);
        const bool is_passed_on = value->is_column() && value->column == id;
        outputs.push_back(is_passed_on ? value : make_column(id, value->type, value->name));
        if (const std::optional<IntegerRange> range = range_of(value)) {
            output_ranges[id] = *range;
        }
    }
    compute(std::move(values));
    columns = std::move(outputs);
    ranges = std::move(output_ranges);
}

void Relation::extend(const ColumnSet& kept, const std::vector<Computed>& computed) {
    std::vector<Computed> all;
    for (const ExpressionPointer& column : columns) {
        if (kept.contains(column->column)) {
            all.push_back({column->column, column});
        }
    }
    all.insert(all.end(), computed.begin(), computed.end());
    project(all);
}

void Demand::extend_filters(const decltype(filters)& known, ColumnId column, const Expression& value) {
    const std::optional<ColumnId> source = known.contains(column) ? integer_source(value) : std::nullopt;
    for (auto [entry, end] = known.equal_range(column); source && entry != end; ++entry) {
        filters.emplace(*source, entry->second);
    }
}

std::optional<ColumnId> integer_source(const Expression& value) {
    if (!KeyFilter::suits(value.type)) {
        return std::nullopt;
    }
    if (!value.is_call("CAST")) {
        return value.is_column() ? std::optional(value.column) : std::nullopt;
    }
    const Type from = value.arguments[0]->type.bare();
    const Type to = value.type.bare();
    const bool is_exact = from == to || (from.is_integer() && to.is_integer() && common_type(from, to) == to);
    return is_exact ? integer_source(*value.arguments[0]) : std::nullopt;
}

}  // namespace howdah
