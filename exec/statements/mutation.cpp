#include "exec/statements/mutation.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>
#include <set>

#include "exec/engines/columns.h"
#include "exec/planner/planner.h"
#include "exec/statements/input_columns.h"
#include "exec/statements/part_blocks.h"
#include "exec/statements/row_checks.h"
#include "storage/encoding/integer_format.h"

namespace howdah {
namespace {

/// The rows of a part that meet a condition, as a bit for each.
class FoundRows {
public:
    explicit FoundRows(const Part& part)
        : block_size_(block_size_for(part)), blocks_(groups_of(block_size_, part.rows())) {}

    std::size_t block_size() const { return block_size_; }
    std::size_t blocks() const { return blocks_.size(); }
    bool empty() const { return std::ranges::all_of(blocks_, &Bits::empty); }

    /// Different blocks may be set at once. Requires: the rows ascend.
    void set(std::size_t block, const RowList& rows) {
        blocks_[block].assign(rows.empty() ? 0 : rows.back() / 64 + 1, 0);
        for (const std::uint32_t row : rows) {
            blocks_[block][row / 64] |= std::uint64_t{1} << (row % 64);
        }
    }

    RowList in(std::size_t block) const {
        RowList rows;
        for (std::size_t index = 0; index < blocks_[block].size(); ++index) {
            for (std::uint64_t word = blocks_[block][index]; word != 0; word &= word - 1) {
                rows.push_back(index * 64 + std::countr_zero(word));
            }
        }
        return rows;
    }

private:
    using Bits = CountedVector<std::uint64_t>;

    std::size_t block_size_;
    std::vector<Bits> blocks_;
};

class RowFinder {
public:
    RowFinder(const ExpressionPointer& condition, StatementContext& context)
        : RowFinder(resolve_subqueries(condition, context.query), context.query) {}

    FoundRows find(const PartView& view) {
        FoundRows found(*view.part);
        parallel_for(found.blocks(), [&](std::size_t block) {
            context_.check_cancelled();
            const RowList rows = find_in_block(view, block, found.block_size());
            found.set(block, rows);
            count_ += rows.size();
        });
        return found;
    }

    std::uint64_t count() const { return count_; }

private:
    RowFinder(const ExpressionPointer& resolved, const QueryContext& context)
        : context_(context), inputs_(columns_of(*resolved)), condition_({resolved}) {}

    /// The condition never sees a deleted row, on which it might fail.
    RowList find_in_block(const PartView& view, std::size_t block, std::size_t size) const {
        const std::optional<RowList> live = live_rows(view, block, size);
        if (live && live->empty()) {
            return {};
        }
        const Chunk rows = read_block(*view.part, block, inputs_, size);
        RowList found = true_rows(condition_.evaluate(live ? rows.take(*live) : rows).columns[0]);
        if (live) {
            std::ranges::transform(found, found.begin(), [&](std::uint32_t row) { return (*live)[row]; });
        }
        return found;
    }

    const QueryContext& context_;
    std::vector<ColumnId> inputs_;
    Evaluator condition_;
    std::atomic<std::uint64_t> count_ = 0;
};

/// Computes the columns that an update changes.
class Updater {
public:
    Updater(const Mutation& mutation, const Table& table, StatementContext& context)
        : table_(table), checks_(table.definition) {
        for (const auto& [column, value] : mutation.assignments) {
            add_step(assigned_, column, resolve_subqueries(value, context.query));
        }
        const TableDefinition& definition = table.definition;
        for (const auto& [column, value] : bind_defaults_in_order(definition)) {
            if (definition.columns[column].default_kind == ast::DefaultKind::materialized && follows(column, *value)) {
                require_changeable(definition, column);
                add_step(following_, column, expand_aliases(value, definition));
            }
        }
        for (std::size_t column = definition.columns.size(); column < definition.layout->schema.size(); ++column) {
            if (const ExpressionPointer value = bind_layout_expression(definition, column); follows(column, *value)) {
                add_step(following_, column, value);
            }
        }
        std::ranges::sort(changed_);
        checks_.narrow_to(changed_);
        std::ranges::copy(checks_.inputs(), std::back_inserter(inputs_));
    }

    std::shared_ptr<const Part> update(const Part& part, const FoundRows& found, StatementContext& context) const {
        ColumnOrigins origins(part.schema().size());
        for (std::size_t column = 0; column < origins.size(); ++column) {
            origins[column] = std::ranges::binary_search(changed_, column) ? std::nullopt : std::optional(column);
        }
        return derive_part(
            table_, part, origins, [&](std::size_t block) { return changed_columns(part, block, found); }, context,
            found.block_size());
    }

private:
    struct Step {
        std::size_t column = 0;
        Evaluator value;
    };

    bool follows(std::size_t column, const Expression& value) const {
        return std::ranges::count(changed_, column) == 0 && reads_any(value, changed_);
    }

    void add_step(std::vector<Step>& steps, std::size_t column, const ExpressionPointer& value) {
        steps.push_back({column, Evaluator({value})});
        changed_.push_back(column);
        inputs_.push_back(column);
        std::ranges::copy(columns_of(*value), std::back_inserter(inputs_));
    }

    Chunk changed_columns(const Part& part, std::size_t block, const FoundRows& found) const {
        const RowList rows = found.in(block);
        const Chunk before = read_block(part, block, inputs_, found.block_size());
        const Chunk after = rows.empty() ? Chunk() : updated(before.take(rows));
        Chunk changed{.rows = before.rows};
        for (const std::size_t column : changed_) {
            const Vector& values = before.columns[column];
            changed.columns.push_back(rows.empty() ? values : replace_rows(values, rows, after.columns[column]));
        }
        return changed;
    }

    Chunk updated(const Chunk& before) const {
        Chunk after = before;
        for (const Step& step : assigned_) {
            after.columns[step.column] = evaluate(step, before);
        }
        for (const Step& step : following_) {
            after.columns[step.column] = evaluate(step, after);
        }
        if (const std::optional<BadValue> violation = checks_.find_violation(after)) {
            throw Error(*violation);
        }
        if (table_.definition.merge.kind == MergeDefinition::Kind::replacing) {
            table_.format->rule->check(after);  // Its is_deleted is the one column of a rule that can be assigned.
        }
        return after;
    }

    Vector evaluate(const Step& step, const Chunk& rows) const {
        try {
            return step.value.evaluate(rows).columns[0];
        } catch (BadValue& bad) {
            throw bad.within(fmt::format("column \"{}\"", table_.format->layout->schema[step.column].name));
        }
    }

    const Table& table_;
    std::vector<Step> assigned_;
    std::vector<Step> following_;  // Computed from the new row, in this order.
    std::vector<std::size_t> changed_;
    std::vector<ColumnId> inputs_;
    RowChecks checks_;
};

void show_rows(const Mutation& mutation, const Part& part, const FoundRows& found) {
    for (std::size_t block = 0; mutation.observer && block < found.blocks(); ++block) {
        if (const RowList rows = found.in(block); !rows.empty()) {
            std::vector<ColumnId> all(part.schema().size());
            std::iota(all.begin(), all.end(), 0);
            mutation.observer(read_block(part, block, all, found.block_size()).take(rows).compact());
        }
    }
}

std::uint64_t update_rows(const Mutation& mutation, const Table& table, const StoredParts& parts,
                          StatementContext& context) {
    RowFinder finder(mutation.condition, context);
    const Updater updater(mutation, table, context);
    std::vector<MutatedPart> results;
    for (const StoredPartPtr& part : parts) {
        if (const FoundRows found = finder.find(part->view()); !found.empty()) {
            results.push_back({part, updater.update(*part->rows, found, context)});
            show_rows(mutation, *results.back().result, found);
        } else if (!mutation.command.empty()) {
            results.push_back({part, part->rows});
        }
    }
    if (!results.empty() || !mutation.command.empty()) {
        context.transaction.mutate(table, mutation.command, results);
    }
    return finder.count();
}

void hide(const FoundRows& found, const Table& table, const StoredPartPtr& part, Transaction& transaction) {
    const std::size_t most_at_once = memory_limit() / 64 / sizeof(std::uint32_t);
    RowList positions;
    for (std::size_t block = 0; block < found.blocks(); ++block) {
        for (const std::uint32_t row : found.in(block)) {
            positions.push_back(block * found.block_size() + row);
        }
        if (positions.size() > most_at_once || block + 1 == found.blocks()) {
            transaction.hide_rows(table, part, std::exchange(positions, {}));
        }
    }
}

std::uint64_t delete_rows(const Mutation& mutation, const Table& table, const StoredParts& parts,
                          StatementContext& context) {
    Transaction& transaction = context.transaction;
    RowFinder finder(mutation.condition, context);
    std::set<PartId> chosen;
    for (const StoredPartPtr& part : parts) {
        chosen.insert(part->id);
        const FoundRows found = finder.find(part->view());
        show_rows(mutation, *part->rows, found);
        hide(found, table, part, transaction);
    }
    if (!mutation.command.empty()) {
        std::vector<MutatedPart> left;
        for (const StoredPartPtr& part : transaction.snapshot().parts(table)) {
            if (chosen.contains(part->id)) {
                left.push_back({part, part->rows});
            }
        }
        transaction.mutate(table, mutation.command, left);
    }
    return finder.count();
}

}  // namespace

void require_changeable(const TableDefinition& table, std::size_t column) {
    const std::string& name = table.columns[column].name;
    if (!is_stored(table.columns[column])) {
        throw Error(SqlState::feature_not_supported, "{} column \"{}\" is not stored and cannot be changed",
                    default_keyword(table.columns[column].default_kind), name);
    }
    using enum MergeDefinition::Kind;
    const MergeDefinition& merge = table.merge;
    const bool picks_row =
        (merge.kind == replacing || merge.kind == collapsing || merge.kind == versioned_collapsing) &&
        !merge.columns.empty() && merge.columns.front() == column;
    if (is_key_column(table, column) || picks_row) {
        throw Error(SqlState::feature_not_supported, "key column \"{}\" cannot be changed", name)
            .with_hint("Insert the rows anew and delete the old ones.");
    }
}

std::uint64_t apply_mutation(const Mutation& mutation, const Table& table, const StoredParts& parts,
                             StatementContext& context) {
    return (mutation.assignments.empty() ? delete_rows : update_rows)(mutation, table, parts, context);
}

}  // namespace howdah
