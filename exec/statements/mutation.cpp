#include "exec/statements/mutation.h"

#include <algorithm>
#include <numeric>

#include "core/text.h"
#include "exec/planner/planner.h"
#include "exec/statements/input_columns.h"
#include "storage/part/column_reader.h"
#include "storage/part/memory_part.h"
#include "storage/part/part_writer.h"

namespace howdah {

static std::size_t rows_in_block(const Part& part, std::size_t block) {
    return std::min(block_rows, part.rows() - block * block_rows);
}

static Vector read_block(const Part& part, std::size_t column, std::size_t block) {
    return part.read_column(column)->read(block * block_rows, rows_in_block(part, block));
}

/// A block with the columns that `expression` reads; the others are placeholders.
static Chunk read_inputs(const Part& part, std::size_t block, const Expression& expression) {
    Chunk chunk{.rows = rows_in_block(part, block)};
    chunk.columns.assign(part.schema().size(), Vector::defaults(TypeId::uint8, chunk.rows));
    for (const ColumnId column : columns_of(expression)) {
        chunk.columns[column] = read_block(part, column, block);
    }
    return chunk;
}

static Chunk block_without(const Part& part, std::size_t block, Selection deleted) {
    Chunk chunk{.rows = rows_in_block(part, block)};
    for (std::size_t column = 0; column < part.schema().size(); ++column) {
        chunk.columns.push_back(read_block(part, column, block));
    }
    if (deleted.empty()) {
        return chunk;
    }
    CountedVector<std::uint32_t> kept;
    for (std::uint32_t row = 0; row < chunk.rows; ++row) {
        if (!deleted.empty() && deleted.front() == row) {
            deleted = deleted.subspan(1);
        } else {
            kept.push_back(row);
        }
    }
    return chunk.take(kept);
}

PartMutator::PartMutator(const Mutation& mutation, const Table& table, StatementContext& context)
    : table_(table), context_(context), condition_(resolve_subqueries(mutation.condition, context.query)) {
    for (const auto& [column, value] : mutation.assignments) {
        assigned_.push_back(column);
        values_.push_back(resolve_subqueries(value, context.query));
        evaluators_.emplace_back(Expressions{values_.back()});
    }
}

std::shared_ptr<const Part> PartMutator::mutate(const std::shared_ptr<const Part>& part) {
    const std::vector<RowList> found = find_rows(*part);
    const auto count =
        std::transform_reduce(found.begin(), found.end(), std::size_t{0}, std::plus(), std::ranges::size);
    rows_changed_ += count;
    if (count == 0) {
        return part;
    }
    if (!assigned_.empty()) {
        return write(*part, [&](std::size_t block) { return updated_block(*part, block, found[block]); });
    }
    if (count == part->rows()) {
        return nullptr;
    }
    return write(*part, [&](std::size_t block) { return block_without(*part, block, found[block]); });
}

std::vector<PartMutator::RowList> PartMutator::find_rows(const Part& part) const {
    const Evaluator condition({condition_});
    std::vector<RowList> found(part.blocks());
    parallel_for(found.size(), [&](std::size_t block) {
        context_.query.check_cancelled();
        found[block] = true_rows(condition.evaluate(read_inputs(part, block, *condition_)).columns[0]);
        found[block].shrink_to_fit();
    });
    return found;
}

Chunk PartMutator::updated_block(const Part& part, std::size_t block, const RowList& rows) const {
    Chunk updated{.rows = rows_in_block(part, block)};
    for (std::size_t index = 0; index < assigned_.size(); ++index) {
        Vector values = read_block(part, assigned_[index], block);
        try {
            if (!rows.empty()) {
                const Chunk inputs = read_inputs(part, block, *values_[index]).take(rows);
                values = replace_rows(values, rows, evaluators_[index].evaluate(inputs).columns[0]);
            }
        } catch (BadValue& bad) {
            throw bad.within(fmt::format("column \"{}\"", part.schema()[assigned_[index]].name));
        }
        updated.columns.push_back(std::move(values));
    }
    return updated;
}

std::shared_ptr<const Part> PartMutator::write(const Part& base,
                                               const std::function<Chunk(std::size_t block)>& block_at) const {
    const PartLayoutPtr& layout = table_.format->layout;
    if (table_.format->durable) {
        Transaction& transaction = context_.transaction;
        PartWriter writer =
            assigned_.empty() ? PartWriter(transaction.files(), transaction.new_part_folder(), layout)
                              : PartWriter(transaction.files(), transaction.new_part_folder(), layout, base, assigned_);
        for (std::size_t block = 0; block < base.blocks(); ++block) {
            context_.query.check_cancelled();
            writer.write(block_at(block));
        }
        return writer.finish();
    }
    std::vector<Chunk> blocks;
    for (std::size_t block = 0; block < base.blocks(); ++block) {
        Chunk changed = block_at(block);
        Chunk& whole = blocks.emplace_back(assigned_.empty() ? changed : block_without(base, block, {}));
        for (std::size_t index = 0; index < assigned_.size(); ++index) {
            whole.columns[assigned_[index]] = changed.columns[index];
        }
    }
    return std::make_shared<MemoryPart>(layout, concatenate(blocks).compact());
}

}  // namespace howdah
