#include "exec/rows/validation.h"

#include "exec/rows/reference.h"
#include "exec/rows/unique_keys.h"
#include "exec/statements/part_blocks.h"

namespace howdah {

/// Visits the table's rows, block by block. Columns other than `columns` are placeholders.
static void for_each_block(const Table& table, const std::vector<ColumnId>& columns, StatementContext& context,
                           const std::function<void(const Chunk&)>& visit) {
    for (const PartView& view : views_of(context.transaction.snapshot().parts(table))) {
        for (std::size_t block = 0; block < view.part->blocks(); ++block) {
            context.query.check_cancelled();
            const std::optional<RowList> live = live_rows(view, block);
            if (!live || !live->empty()) {
                const Chunk rows = read_block(*view.part, block, columns);
                visit(live ? rows.take(*live) : rows);
            }
        }
    }
}

void validate_key(const TablePtr& table, const TableKey& key, StatementContext& context) {
    const RowTablePtr bound = row_table_of(table);
    const RowIndex* index = bound->index_of_key(key.number);
    if (index == nullptr || !key.is_unique()) {
        return;
    }
    if (const auto duplicate = find_duplicate(*bound, *index, std::nullopt, context.transaction)) {
        throw bound->violation(Error(SqlState::unique_violation, "could not create unique index \"{}\"", key.name)
                                   .with_detail("Key {} is duplicated.", *duplicate),
                               key.name, context.transaction);
    }
}

void validate_check(const TablePtr& table, const CheckConstraint& check, StatementContext& context) {
    const ExpressionPointer failure = bind_failure(check, table->definition);
    const Evaluator fails({failure});
    for_each_block(*table, columns_of(*failure), context, [&](const Chunk& rows) {
        if (!true_rows(fails.evaluate(rows).columns[0]).empty()) {
            throw row_table_of(table)->violation(
                Error(SqlState::check_violation, R"(check constraint "{}" of relation "{}" is violated by some row)",
                      check.name, table->name),
                check.name, context.transaction);
        }
    });
}

void validate_foreign_key(const TablePtr& table, const ForeignKey& key, StatementContext& context) {
    const std::optional<Reference> reference = Reference::open(table->id, key.number, context.transaction);
    for_each_block(*table, {key.columns.begin(), key.columns.end()}, context, [&](const Chunk& rows) {
        const Chunk keys = columns_at(rows, key.columns);
        if (auto violation =
                reference ? reference->find_violation(keys, Reference::Change::referred_to) : std::nullopt) {
            throw std::move(*violation);
        }
    });
}

}  // namespace howdah
