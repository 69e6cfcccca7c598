#include "exec/planner/estimates.h"

#include <algorithm>

#include "exec/operators/key_index.h"
#include "exec/operators/scan/pruning.h"
#include "exec/operators/scan/scan.h"
#include "exec/planner/builder.h"
#include "exec/planner/external_rows.h"
#include "exec/rows/row_source.h"

namespace howdah {
namespace {

/// The share of rows that is taken to pass a condition which is not tried on a sample.
constexpr double untried_share = 0.3;

/// Scales what the values of a sample of short runs show up to all `rows`.
double distinct_among(const Vector& sample, double rows) {
    const KeyIndex index({sample}, sample.size());
    const Selection keys = index.row_keys();
    double runs = 1;
    for (std::size_t row = 1; row < keys.size(); ++row) {
        runs += keys[row] != keys[row - 1] ? 1 : 0;
    }
    const double seen = index.distinct_keys();
    const double all_runs = rows * runs / keys.size();
    // Among n draws from d values, about n * n / 2d repeat an earlier one.
    return seen == runs ? all_runs : std::min(all_runs, seen * 2 < runs ? seen : runs * runs / (2 * (runs - seen)));
}

const Computed* find_definition(const Plan& plan, ColumnId column) {
    const auto* compute = std::get_if<ComputeNode>(&plan.node);
    const auto* aggregate = std::get_if<AggregateNode>(&plan.node);
    if (compute == nullptr && aggregate == nullptr) {
        return nullptr;
    }
    const std::vector<Computed>& definitions = compute != nullptr ? compute->columns : aggregate->keys;
    const auto found = std::ranges::find(definitions, column, &Computed::id);
    return found == definitions.end() ? nullptr : &*found;
}

}  // namespace

double Estimator::source_rows(Plan& plan) {
    if (auto* scan = std::get_if<ScanNode>(&plan.node)) {
        return table_of(*scan).stored_rows;
    }
    double most = plan.inputs.empty() ? rows(plan) : 0;
    for (Plan& input : plan.inputs) {
        most = std::max(most, source_rows(input));
    }
    return most;
}

double Estimator::rows(Plan& plan) {
    if (auto* scan = std::get_if<ScanNode>(&plan.node)) {
        return passing_rows(*scan);
    }
    if (const auto* numbers = std::get_if<NumbersNode>(&plan.node)) {
        return numbers->count;
    }
    if (const auto* known = std::get_if<RowsNode>(&plan.node)) {
        return known->external ? known->external->estimated_rows() : known->rows->rows;
    }
    double count = 0;
    for (Plan& input : plan.inputs) {
        count = std::holds_alternative<JoinNode>(plan.node) ? std::max(count, rows(input)) : count + rows(input);
    }
    if (const auto* aggregate = std::get_if<AggregateNode>(&plan.node)) {
        double groups = 1;
        for (const Computed& key : aggregate->keys) {
            groups *= distinct_values(plan.inputs[0], *key.value);
        }
        return std::min(count, groups);
    }
    if (const auto* limit = std::get_if<LimitNode>(&plan.node); limit != nullptr && limit->count && limit->by.empty()) {
        return std::min<double>(count, *limit->count);
    }
    return std::holds_alternative<FilterNode>(plan.node) ? count * untried_share : count;
}

double Estimator::distinct_values(Plan& plan, const Expression& value) {
    double most = 1;
    for (const ColumnId column : columns_of(value)) {
        most = std::max(most, distinct_values(plan, column));
    }
    return most;
}

double Estimator::distinct_values(Plan& plan, ColumnId column) {
    if (auto* scan = std::get_if<ScanNode>(&plan.node)) {
        const auto found = std::ranges::find(scan->columns, column, &ScanColumn::id);
        return found == scan->columns.end() ? 1 : distinct_values(*scan, *found);
    }
    if (const Computed* definition = find_definition(plan, column)) {
        return distinct_values(plan.inputs[0], *definition->value);
    }
    for (Plan& input : plan.inputs) {
        if (columns_given(input).contains(column)) {
            return distinct_values(input, column);
        }
    }
    return rows(plan);
}

double Estimator::distinct_values(ScanNode& scan, const ScanColumn& column) {
    const double stored_rows = table_of(scan).stored_rows;
    const std::vector<PartView> parts = scan.table->parts();
    const std::optional<IntegerRange> range = is_stored(column) ? range_in(parts, column.position) : std::nullopt;
    const double most = range ? std::min<double>(stored_rows, range->max - range->min + 1) : stored_rows;
    if (most <= chunk_rows || (range && most < stored_rows / 2)) {
        return most;
    }
    const PlannedScan sample = make_scan(
        {.table = scan.table, .parts = parts, .columns = {column}, .outputs = 1, .is_sample = true}, context_);
    const Chunk values = collect_whole(*sample.rows, std::array{column_of(*scan.table, column)->type}, context_);
    return values.rows == 0 ? most : std::min(most, distinct_among(values.columns[0], stored_rows));
}

Estimator::Table& Estimator::table_of(ScanNode& scan) {
    if (!tables_.contains(scan.table.get())) {
        std::optional<std::vector<PartView>> found = parts_by_key(scan);
        pin_parts(scan, found ? std::move(*found) : scan.table->parts());
        Table& table = tables_[scan.table.get()];
        for (const PartView& view : scan.table->parts()) {
            table.stored_rows += view.part->rows();
        }
    }
    return tables_[scan.table.get()];
}

double Estimator::passing_rows(ScanNode& scan) {
    Table& table = table_of(scan);
    if (scan.conditions.empty() || table.passing_rows) {
        return table.passing_rows.value_or(table.stored_rows);
    }
    ScanSpec spec{.table = scan.table, .parts = scan.table->parts(), .is_sample = true};
    ColumnSet tested;
    double share = 1;
    for (const ExpressionPointer& condition : scan.conditions) {
        if (may_throw(*condition)) {
            share *= untried_share;
        } else {
            add_columns_read(*spec.conditions.emplace_back(condition), tested);
        }
    }
    std::ranges::copy_if(scan.columns, std::back_inserter(spec.columns),
                         [&](const ScanColumn& column) { return tested.contains(column.id); });
    const PlannedScan sample = make_scan(std::move(spec), context_);
    // That none passed does not show that none will.
    const double passed = std::max<double>(collect_whole(*sample.rows, {}, context_).rows, 0.5);
    table.passing_rows = sample.candidate_rows * share * passed / std::max<double>(sample.rows_to_read, 1);
    return *table.passing_rows;
}

}  // namespace howdah
