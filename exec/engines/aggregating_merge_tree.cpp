// AggregatingMergeTree: rows with one sorting key become the oldest of them, with the aggregate of each column of an
// AggregateFunction or SimpleAggregateFunction type.
#include "exec/engines/aggregating_merge_tree.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "exec/aggregates/aggregate.h"
#include "exec/aggregates/aggregator.h"
#include "exec/engines/coalescing_merge_tree.h"
#include "exec/engines/merge_tree.h"

namespace howdah {
namespace {

/// The runs of more than one row. The others need no work.
struct LongRuns {
    explicit LongRuns(Selection bounds) : sources(bounds.size() - 1) {
        for (std::size_t run = 0; run < sources.size(); ++run) {
            if (bounds[run + 1] - bounds[run] == 1) {
                sources[run] = bounds[run];
                continue;
            }
            sources[run] = bounds.back() + ids.size();
            for (std::uint32_t row = bounds[run]; row < bounds[run + 1]; ++row) {
                rows.push_back(row);
            }
            ids.push_back(ids.size());
            ends.push_back(rows.size());
        }
    }

    CountedVector<std::uint32_t> rows;
    CountedVector<std::uint32_t> ids;
    CountedVector<std::uint32_t> ends;  // In `rows`.
    /// Where each run's outcome is among the input's rows followed by the long runs' results.
    CountedVector<std::uint32_t> sources;
};

Vector aggregate_runs(const Aggregator& aggregator, const Vector& values, const LongRuns& runs) {
    const std::unique_ptr<States> states = aggregator.make_states();
    states->resize(runs.ids.size());
    states->add(std::array{values.take(runs.rows)}, {.ids = runs.ids, .run_ends = runs.ends.data()});
    const std::array pieces{values, states->results(runs.ids).with_type(values.type())};
    return concatenate(values.type(), pieces).take(runs.sources);
}

class AggregatingRule final : public MergeRule {
public:
    AggregatingRule(const Schema& schema, std::vector<std::size_t> columns) : columns_(std::move(columns)) {
        for (const std::size_t column : columns_) {
            const Type& type = schema[column].type;
            functions_.push_back(type.simple_aggregate().empty()
                                     ? bind_merge_of(type, true)
                                     : bind_aggregate(type.simple_aggregate(), {&type, 1}, {}, false, {}));
        }
    }

    std::vector<std::size_t> inputs() const override { return columns_; }

    /// A malformed state would fail every later merge, so it must not be stored.
    void check(const Chunk& rows) const override {
        for (std::size_t index = 0; index < columns_.size(); ++index) {
            const Vector& values = rows.columns[columns_[index]];
            if (values.type().id() == TypeId::aggregate_function) {
                check_states(*functions_[index]->aggregator, values);
            }
        }
    }

    Reduction reduce(const Chunk& inputs, Selection bounds) const override {
        Reduction reduction{.rows = {bounds.begin(), bounds.end() - 1}};
        const LongRuns runs(bounds);
        for (std::size_t index = 0; index < columns_.size(); ++index) {
            const Vector values = inputs.columns[index].slice(0, bounds.back());
            reduction.computed.push_back(
                {columns_[index], runs.ids.empty() ? values.take(runs.sources)
                                                   : aggregate_runs(*functions_[index]->aggregator, values, runs)});
        }
        return reduction;
    }

private:
    static void check_states(const Aggregator& merge, const Vector& values) {
        const std::uint32_t group = 0;
        for (std::size_t begin = 0; begin < values.size(); begin += chunk_rows) {
            const auto rows = static_cast<std::uint32_t>(std::min(chunk_rows, values.size() - begin));
            const std::unique_ptr<States> states = merge.make_states();
            states->resize(1);
            states->add(std::array{values.slice(begin, rows)}, {.ids = {&group, 1}, .run_ends = &rows});
        }
    }

    std::vector<std::size_t> columns_;
    std::vector<AggregatePointer> functions_;
};

void define(TableDefinition& definition) {
    limit_arguments(definition.storage, 0);
    define_merge_tree(definition);
    definition.merge.kind = MergeDefinition::Kind::aggregating;
}

/// Null if the table has no column to aggregate.
MergeRulePtr aggregating_rule(const TableDefinition& table) {
    std::vector<std::size_t> columns;
    for (std::size_t position = 0; position < table.columns.size(); ++position) {
        const ColumnDefinition& column = table.columns[position];
        const bool aggregates =
            column.type.id() == TypeId::aggregate_function || !column.type.simple_aggregate().empty();
        if (aggregates && !column.in_sorting_key && !column.in_partition_key) {
            columns.push_back(position);
        }
    }
    return columns.empty() ? nullptr : std::make_shared<AggregatingRule>(table.layout->schema, std::move(columns));
}

}  // namespace

MergeRulePtr make_table_rule(const TableDefinition& table) {
    if (table.merge.kind == MergeDefinition::Kind::summing) {
        return summing_rule(*table.layout, table.merge.columns, table.merge.fixed, aggregating_rule(table));
    }
    if (table.merge.kind == MergeDefinition::Kind::aggregating) {
        const MergeRulePtr rule = aggregating_rule(table);
        return rule ? rule : first_rule();
    }
    return table.merge.kind == MergeDefinition::Kind::coalescing ? coalescing_rule(table) : storage_merge_rule(table);
}

const TableEngine aggregating_merge_tree_engine{
    .name = "AggregatingMergeTree", .define = define, .open = open_with_final};

}  // namespace howdah
