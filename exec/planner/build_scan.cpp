#include <algorithm>
#include <cstring>

#include "core/error.h"
#include "exec/operators/scan/part_scanner.h"
#include "exec/operators/scan/pruning.h"
#include "exec/operators/scan/scan.h"
#include "exec/planner/builder.h"
#include "exec/planner/conditions.h"
#include "exec/rows/row_source.h"

namespace howdah {

ExpressionPointer column_of(const TableSource& table, const ScanColumn& column) {
    switch (column.position) {
        case ScanColumn::part_name: return make_column(column.id, TypeId::string, "_part");
        case ScanColumn::partition_id: return make_column(column.id, TypeId::string, "_partition_id");
        case ScanColumn::row_address: return make_column(column.id, TypeId::uint64, "row address");
        default:
            return make_column(column.id, table.columns[column.position].type, table.columns[column.position].name);
    }
}

void pin_parts(ScanNode& scan, std::vector<PartView> parts) {
    auto table = std::make_shared<TableSource>(*scan.table);
    table->parts = [parts = std::move(parts)] { return parts; };
    table->rows = nullptr;
    scan.table = std::move(table);
}

std::optional<IntegerRange> range_in(std::span<const PartView> parts, std::size_t position) {
    std::optional<IntegerRange> all;
    for (const PartView& view : parts) {
        if (const std::optional<IntegerRange> range = view.part->summary(position).range) {
            all = all ? IntegerRange{std::min(all->min, range->min), std::max(all->max, range->max)} : range;
        }
    }
    return all;
}

Relation Builder::build(const ScanNode& node, const Plan& /*plan*/, const Demand& demand) {
    std::optional<std::vector<PartView>> found = parts_by_key(node, &demand.columns);
    return build_scan(node, found ? std::move(*found) : parts_to_scan(node), demand);
}

bool Builder::merges_parts(const ScanNode& node) const {
    return node.final && (!node.table->hide_superseded || node.prewhere ||
                          context_.settings.do_not_merge_across_partitions_select_final);
}

std::vector<PartView> Builder::parts_to_scan(const ScanNode& node) {
    if (node.final && !merges_parts(node)) {
        return node.table->hide_superseded(node.table->parts(), *context_.cancellation);
    }
    if (std::optional<std::vector<PartView>> found = parts_by_key(node)) {
        return std::move(*found);
    }
    return node.prewhere ? hide_rows_failing_prewhere(node, node.table->parts()) : node.table->parts();
}

static void require_indexes(const ScanNode& node, ColumnSet tested, const Settings& settings) {
    if (!node.table->require_indexes) {
        return;
    }
    if (node.prewhere) {
        add_columns_read(*node.prewhere, tested);
    }
    std::vector<std::size_t> positions;
    for (const ScanColumn& column : node.columns) {
        if (tested.contains(column.id)) {
            positions.push_back(column.position);
        }
    }
    node.table->require_indexes(positions, settings);
}

Relation Builder::build_scan(const ScanNode& node, std::vector<PartView> parts, const Demand& demand) {
    ScanSpec spec{
        .table = node.table, .parts = std::move(parts), .conditions = node.conditions, .final = merges_parts(node)};
    Relation relation;
    for (const ScanColumn& column : node.columns) {
        if (!demand.columns.contains(column.id)) {
            continue;
        }
        // FINAL may add values up, so the parts' statistics hold only for its key.
        const bool has_statistics =
            is_stored(column) && (!spec.final || std::ranges::count(node.table->merge_key, column.position) > 0);
        if (const auto range = has_statistics ? range_in(spec.parts, column.position) : std::nullopt) {
            relation.ranges[column.id] = *range;
            if (demand.bound && demand.bound_column == column.id) {
                spec.bound = demand.bound;
                spec.bound_column = spec.columns.size();
            }
        }
        for (auto [entry, end] = demand.filters.equal_range(column.id); has_statistics && entry != end; ++entry) {
            spec.filters.push_back({spec.columns.size(), entry->second});
        }
        spec.columns.push_back(column);
        relation.columns.push_back(column_of(*node.table, column));
    }
    spec.outputs = spec.columns.size();

    ColumnSet tested;
    for (const ExpressionPointer& condition : node.conditions) {
        add_columns_read(*condition, tested);
    }
    require_indexes(node, tested, context_.settings);
    std::ranges::copy_if(node.columns, std::back_inserter(spec.columns), [&](const ScanColumn& column) {
        return tested.contains(column.id) && !demand.columns.contains(column.id);
    });
    if (spec.final && !std::ranges::all_of(spec.columns, is_stored)) {
        throw Error(SqlState::feature_not_supported, "_part and _partition_id cannot be read with FINAL")
            .with_detail("A final row may come from several parts.");
    }

    PlannedScan scan = make_scan(std::move(spec), context_);
    relation.rows = std::move(scan.rows);
    relation.estimated_rows = scan.candidate_rows;
    return relation;
}

std::vector<PartView> Builder::hide_rows_failing_prewhere(const ScanNode& node, std::vector<PartView> parts) {
    ScanNode passing{.table = node.table, .columns = node.columns, .conditions = conjuncts_of(node.prewhere)};
    const ColumnId address = passing.columns.emplace_back(ScanColumn{ids_.next(), ScanColumn::row_address}).id;
    const Relation addresses = build_scan(passing, parts, {{address}});
    for (PartView& view : parts) {
        view.hidden_rows = Buffer(view.part->rows());
        std::memset(view.hidden_rows.as<std::uint8_t>(), 1, view.part->rows());
    }
    drain(*addresses.rows, context_, [&](std::size_t /*lane*/, std::size_t /*morsel*/, const Chunk& chunk) {
        for (const std::uint64_t packed : std::span(chunk.columns[0].values<std::uint64_t>(), chunk.rows)) {
            const RowAddress row = RowAddress::unpack(packed);
            parts[row.part].hidden_rows.as<std::uint8_t>()[row.row] = 0;
        }
    });
    return parts;
}

}  // namespace howdah
