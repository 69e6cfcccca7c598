#include "exec/statements/plain_insert.h"

#include <algorithm>

#include "exec/engines/table_keys.h"
#include "exec/query_log.h"
#include "exec/statements/values.h"
#include "storage/merge/sorting.h"
#include "storage/part/memory_part.h"
#include "storage/state/shared_inserts.h"

namespace howdah {
namespace {

bool is_plain_statement(const ast::Insert& insert, const Settings& settings) {
    return !insert.on_conflict && insert.except.empty() && insert.clauses.returning.empty() &&
           insert.clauses.common_tables.empty() && settings.optimize_on_insert && !settings.insert_deduplicate &&
           settings.insert_deduplication_token.empty();
}

bool is_plain_table(const Table& table) {
    const TableDefinition& definition = table.definition;
    const auto is_plain = [](const ColumnDefinition& column) {
        return column.default_kind == ast::DefaultKind::none && column.name.find('.') == std::string::npos;
    };
    return definition.is_merge_tree() && !definition.is_postgres && !table.is_replicated() &&
           definition.storage.checks.empty() && std::ranges::all_of(definition.columns, is_plain);
}

bool lists_all_in_order(const ast::Names& listed, const TableDefinition& table) {
    return listed.empty() || std::ranges::equal(listed, table.columns, {}, &ast::Name::text, &ColumnDefinition::name);
}

}  // namespace

std::optional<std::uint64_t> insert_plain_values(const ast::Insert& insert, const TablePtr& table,
                                                 StatementContext& context) {
    const auto* values = std::get_if<ast::ValueRows>(&insert.source);
    if (values == nullptr || values->rows.size() >= tiny_part_rows || context.describe_only() ||
        !is_plain_statement(insert, context.query.settings) || !is_plain_table(*table) ||
        !lists_all_in_order(insert.columns, table->definition) ||
        !context.transaction.snapshot().views_fed_by(*table).empty()) {
        return std::nullopt;
    }
    const TableFormat& format = *table->format;
    Chunk rows = evaluate_values(*values, table->definition.schema(), context).chunk;
    for (PartitionRows& piece : context.table_keys.keys_of(table)->split(std::move(rows))) {
        for (Vector& column : piece.rows.columns) {
            if (!column.is_flat()) {
                column = column.flatten();
            }
        }
        format.rule->check(piece.rows);
        Chunk sorted = sort_and_reduce(*format.layout, *format.rule, std::move(piece.rows));
        context.transaction.add_part(*table, piece.partition,
                                     std::make_shared<MemoryPart>(format.layout, std::move(sorted)));
    }
    if (context.run) {
        context.run->written_rows += values->rows.size();
    }
    return values->rows.size();
}

}  // namespace howdah
