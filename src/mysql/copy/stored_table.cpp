#include "mysql/copy/stored_table.h"

#include <numeric>

#include "exec/statements/table_creation.h"
#include "storage/merge/final_masks.h"

namespace howdah::mysql {
namespace {

constexpr std::size_t rows_per_chunk = 4 * chunk_rows;
constexpr std::size_t bytes_per_chunk = 4 << 20;
/// One part is written while the rows of the next arrive. Small ones leave little to wait for at the end.
constexpr std::size_t bytes_per_part = 48 << 20;

ast::ExpressionPtr identifier(std::string_view name) {
    return ast::make_identifier({.text = std::string(name), .quoted = true});
}

ColumnDefinition hidden_column(std::string_view name, Type type) {
    return {.name = std::string(name),
            .type = std::move(type),
            .default_kind = ast::DefaultKind::materialized,
            .default_expression = ast::make_literal(ast::LiteralKind::integer, "1")};
}

}  // namespace

TableDefinition copy_definition(const SourceTable& table, std::span<const std::size_t> key, bool zero_dates_as_null) {
    TableDefinition definition;
    for (std::size_t position = 0; position < table.columns.size(); ++position) {
        const SourceColumn& column = table.columns[position];
        const bool has_date =
            column.kind == Kind::date || column.kind == Kind::date_time || column.kind == Kind::timestamp;
        const bool gains_null = zero_dates_as_null && has_date && std::ranges::count(key, position) == 0;
        // A table with such a column gets no rows.
        if (column.name != sign_column && column.name != version_column) {
            definition.columns.push_back(
                {.name = column.name, .type = column.type().nullable(column.is_nullable || gains_null)});
        }
    }
    // A table needs a column that is not hidden, even one that only stands for the error that reading it gives.
    definition.columns.push_back(definition.columns.empty() ? ColumnDefinition{std::string(sign_column), TypeId::int8}
                                                            : hidden_column(sign_column, TypeId::int8));
    definition.columns.push_back(hidden_column(version_column, TypeId::uint64));

    ast::Expressions order(key.size());
    std::ranges::transform(key, order.begin(),
                           [&](std::size_t column) { return identifier(table.columns[column].name); });
    definition.storage = {.engine = ast::Name{"ReplacingMergeTree"},
                          .engine_arguments = {identifier(version_column)},
                          .order_by = order.size() == 1 ? order[0] : ast::make_call("tuple", std::move(order))};
    complete_definition(definition);
    return definition;
}

std::vector<PartView> current_parts(Transaction& transaction, const Table& table) {
    return table.format->final_masks->apply(views_of(transaction.snapshot().parts(table)), transaction.cancellation());
}

RowList current_rows(const PartView& view, std::size_t block) {
    const std::array sign = {static_cast<ColumnId>(view.part->schema().size() - 2)};
    const Vector signs = read_block(*view.part, block, sign).columns[sign[0]].flatten();
    const std::uint8_t* hidden =
        view.hidden_rows ? view.hidden_rows.as<const std::uint8_t>() + block * block_rows : nullptr;
    RowList rows(signs.size());
    std::iota(rows.begin(), rows.end(), 0);
    std::erase_if(rows, [&](std::uint32_t row) {
        return signs.values<std::int8_t>()[row] < 0 || (hidden != nullptr && hidden[row] != 0);
    });
    return rows;
}

bool has_current_rows(Transaction& transaction, const Table& table) {
    for (const PartView& view : current_parts(transaction, table)) {
        for (std::size_t block = 0; block < view.part->blocks(); ++block) {
            if (!current_rows(view, block).empty()) {
                return true;
            }
        }
    }
    return false;
}

std::int64_t count_current_rows(Transaction& transaction, const Table& table) {
    std::int64_t count = 0;
    for (const PartView& view : current_parts(transaction, table)) {
        for (std::size_t block = 0; block < view.part->blocks(); ++block) {
            transaction.cancellation().check();
            count += std::ssize(current_rows(view, block));
        }
    }
    return count;
}

Chunk read_whole_rows(const Part& part, std::size_t block, Selection rows) {
    std::vector<ColumnId> all(part.schema().size());
    std::iota(all.begin(), all.end(), 0);
    return read_block(part, block, all).take(rows).compact();
}

RowBuilder::RowBuilder(const Table& stored, const SourceTable& table, bool zero_dates_as_null) {
    columns_.reserve(table.columns.size());
    for (const SourceColumn& column : table.columns) {
        columns_.emplace_back(column, stored.definition.columns[columns_.size()].type, zero_dates_as_null);
    }
}

bool RowBuilder::end_row(std::int8_t sign, std::uint64_t version, std::size_t bytes) {
    signs_.append_number(sign);
    versions_.append_number(version);
    bytes_ += bytes;
    return signs_.size() == rows_per_chunk || bytes_ >= bytes_per_chunk;
}

Chunk RowBuilder::finish() {
    Chunk rows{.rows = signs_.size()};
    rows.columns.reserve(columns_.size() + 2);
    for (ColumnBuilder& column : columns_) {
        rows.columns.push_back(column.finish());
    }
    rows.columns.push_back(signs_.finish());
    rows.columns.push_back(versions_.finish());
    bytes_ = 0;
    return rows;
}

RowWriter::RowWriter(Transaction& transaction, const TablePtr& stored, const SourceTable& table,
                     bool zero_dates_as_null)
    : built_(*stored, table, zero_dates_as_null), writer_(transaction, stored, true) {}

void RowWriter::end_row(std::int8_t sign, std::uint64_t version, std::size_t bytes) {
    if (built_.end_row(sign, version, bytes)) {
        add(built_.finish());
    }
}

void RowWriter::add(Chunk rows) {
    if (rows.rows == 0) {
        return;
    }
    const Vector signs = rows.columns[rows.columns.size() - 2].flatten();
    gained_rows_ = std::accumulate(signs.values<std::int8_t>(), signs.values<std::int8_t>() + rows.rows, gained_rows_);
    const std::size_t bytes = rows.byte_size();
    writer_.add({.rows = std::move(rows), .bytes = bytes});
    unsealed_bytes_ += bytes;
    if (unsealed_bytes_ >= bytes_per_part) {
        seal();
    }
}

void RowWriter::seal() {
    if (std::exchange(unsealed_bytes_, 0) > 0) {
        writer_.seal();
    }
}

std::int64_t RowWriter::finish() {
    add(built_.finish());
    writer_.finish();
    return gained_rows_;
}

}  // namespace howdah::mysql
