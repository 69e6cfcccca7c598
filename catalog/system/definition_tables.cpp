// The system tables about databases, tables and what they are made of.
#include <fmt/core.h>

#include <array>
#include <cstring>

#include "catalog/catalog.h"
#include "catalog/create_statement.h"
#include "catalog/system/built_in.h"
#include "catalog/transaction.h"
#include "storage/merge/merger.h"
#include "storage/state/store.h"

namespace howdah {
namespace {

Value key_text(const ast::ExpressionPtr& key) {
    return Value::string(key ? to_sql(ast::key_elements(key)) : "");
}

SystemTable one_table() {
    return make_system_table<int>("one", "A single row, for queries that need no table.",
                                  [](Transaction&) { return std::vector{0}; },
                                  {{"dummy", TypeId::uint8, "Zero.", Value::integer}});
}

SystemTable databases_table() {
    using Row = DatabasePtr;
    return make_system_table<Row>(
        "databases", "The databases of this server.",
        [](Transaction& transaction) { return transaction.snapshot().databases(); },
        {
            {"name", TypeId::string, "The database's name.", [](const Row& row) { return Value::string(row->name); }},
            {"engine", TypeId::string, "Atomic, or the engine that fills its tables.",
             [](const Row& row) { return Value::string(row->engine ? row->engine->name.text : "Atomic"); }},
            {"comment", TypeId::string, "Its comment.", [](const Row& row) { return Value::string(row->comment); }},
        });
}

struct TableDetails : TableRow {
    Snapshot snapshot;
    StoredParts parts;
    Path folder;

    const TableDefinition& definition() const { return table->definition; }
    const ast::Storage& storage() const { return table->definition.storage; }

    Value total_rows() const {
        if (definition().merge.kind == MergeDefinition::Kind::plain || definition().is_merge_tree() ||
            parts.size() < 2) {
            return total(&StoredPart::live_rows);
        }
        // A Set, or a Join with ANY, has each key once however many parts hold it.
        std::vector<PartRange> ranges(parts.size());
        std::ranges::transform(parts, ranges.begin(),
                               [](const StoredPartPtr& part) { return PartRange{part->view(), 0, part->row_count}; });
        const MergedChunks next = open_merge(table->format->layout, table->format->rule, std::move(ranges), {});
        std::uint64_t rows = 0;
        while (const std::optional<Chunk> chunk = next()) {
            rows += chunk->rows;
        }
        return Value::integer(rows);
    }

    /// NULL for a table that holds no rows of its own.
    Value total(const std::function<std::uint64_t(const StoredPart&)>& measure) const {
        std::uint64_t sum = 0;
        for (const StoredPartPtr& part : parts) {
            sum += measure(*part);
        }
        return table->format ? Value::integer(sum) : Value();
    }
};

std::vector<TableDetails> table_details(Transaction& transaction) {
    const Snapshot snapshot = transaction.snapshot();
    const DataFolder& folder = transaction.catalog().store().folder();
    std::vector<TableDetails> rows;
    for (const TableRow& row : all_tables(snapshot, transaction.rights())) {
        rows.push_back({row, snapshot, snapshot.parts(*row.table), folder.table(row.table->id)});
    }
    return rows;
}

SystemTable tables_table() {
    using Row = TableDetails;
    const Type count = Type(TypeId::uint64).nullable();
    return make_system_table<Row>(
        "tables", "The tables and views of all databases.", table_details,
        {
            database_column<Row>(),
            table_column<Row>("name"),
            {"engine", TypeId::string, "The engine's name.",
             [](const Row& row) { return Value::string(row.definition().engine()); }},
            {"is_temporary", TypeId::uint8, "Whether it goes when its session ends.",
             [](const Row& row) { return flag(row.table->is_temporary); }},
            {"data_paths", Type::array(TypeId::string), "The folder of its parts, if it has one.",
             [](const Row& row) {
                 return Value::list(Value::List(row.table->has_durable_rows() ? 1 : 0, folder_value(row.folder)));
             }},
            {"create_table_query", TypeId::string, "The statement that creates it.",
             [](const Row& row) {
                 return Value::string(
                     row.table->system ? "" : create_statement(row.snapshot, *row.table, SqlLayout::one_line));
             }},
            {"engine_full", TypeId::string, "The engine with its arguments, keys and settings.",
             [](const Row& row) {
                 return Value::string(row.storage().engine
                                          ? to_sql(row.definition().written_storage()).substr(std::strlen("ENGINE = "))
                                          : "");
             }},
            {"as_select", TypeId::string, "A view's query.",
             [](const Row& row) { return Value::string(row.definition().view_query); }},
            {"partition_key", TypeId::string, "PARTITION BY.",
             [](const Row& row) {
                 return Value::string(row.storage().partition_by ? to_sql(*row.storage().partition_by) : "");
             }},
            {"sorting_key", TypeId::string, "ORDER BY.",
             [](const Row& row) {
                 return key_text(row.storage().order_by ? row.storage().order_by : row.storage().primary_key);
             }},
            {"primary_key", TypeId::string, "PRIMARY KEY.",
             [](const Row& row) {
                 return key_text(row.storage().primary_key ? row.storage().primary_key : row.storage().order_by);
             }},
            {"total_rows", count, "The rows that it stores.", &Row::total_rows},
            {"total_bytes", count, "The bytes that it stores, on disk or in memory.",
             [](const Row& row) { return row.total(&StoredPart::bytes); }},
            {"active_parts", count, "The parts that queries read.",
             [](const Row& row) { return row.total([](const StoredPart&) { return 1; }); }},
            {"comment", TypeId::string, "Its comment.",
             [](const Row& row) { return Value::string(row.definition().comment); }},
        });
}

std::vector<TableRow> detached_table_rows(Transaction& transaction) {
    const Snapshot snapshot = transaction.snapshot();
    std::vector<TableRow> rows;
    for (const DatabasePtr& database : snapshot.databases()) {
        for (TablePtr& table : snapshot.detached_tables(*database)) {
            if (transaction.rights().can_see(*database, *table)) {
                rows.push_back({database, std::move(table)});
            }
        }
    }
    return rows;
}

SystemTable detached_tables_table() {
    using Row = TableRow;
    return make_system_table<Row>(
        "detached_tables", "The tables that wait for ATTACH TABLE.", detached_table_rows,
        {
            database_column<Row>(),
            table_column<Row>(),
            {"is_permanently", TypeId::uint8, "Whether it stays detached through a restart.",
             [](const Row& row) { return flag(row.table->definition.attachment == Attachment::detached_permanently); }},
        });
}

struct IndexRow : TableRow {
    const ast::IndexDeclaration* index = nullptr;
};

std::vector<IndexRow> index_rows(Transaction& transaction) {
    std::vector<IndexRow> rows;
    for (const TableRow& row : all_tables(transaction.snapshot(), transaction.rights())) {
        for (const ast::IndexDeclaration& index : row.table->definition.storage.indexes) {
            rows.push_back({row, &index});
        }
    }
    return rows;
}

SystemTable skip_indexes_table() {
    using Row = IndexRow;
    return make_system_table<Row>(
        "data_skipping_indices", "The skip indexes of all tables.", index_rows,
        {
            database_column<Row>(),
            table_column<Row>(),
            {"name", TypeId::string, "The index's name.",
             [](const Row& row) { return Value::string(row.index->name.text); }},
            {"type", TypeId::string, "Its kind.", [](const Row& row) { return Value::string(row.index->type.text); }},
            {"expr", TypeId::string, "What it indexes.",
             [](const Row& row) { return key_text(row.index->expression); }},
            {"granularity", TypeId::uint64, "Its GRANULARITY.",
             [](const Row& row) { return Value::integer(row.index->granularity); }},
        });
}

struct ColumnRow : TableRow {
    const ColumnDefinition* column = nullptr;
    std::size_t position = 0;
    PartSizes sizes;
};

PartSizes column_sizes(const StoredParts& parts, const std::string& name) {
    PartSizes total;
    if (parts.empty()) {
        return total;
    }
    const Schema& schema = parts.front()->rows->schema();
    const std::size_t position = std::ranges::find(schema, name, &NamedType::name) - schema.begin();
    for (const StoredPartPtr& part : parts) {
        if (position < schema.size() && !part->in_memory) {
            const PartSizes sizes = part->on_disk()->sizes(position);
            total.compressed += sizes.compressed;
            total.uncompressed += sizes.uncompressed;
        }
    }
    return total;
}

std::vector<ColumnRow> column_rows(Transaction& transaction) {
    const Snapshot snapshot = transaction.snapshot();
    std::vector<ColumnRow> rows;
    for (const TableRow& row : all_tables(snapshot, transaction.rights())) {
        const StoredParts parts = snapshot.parts(*row.table);
        std::size_t position = 0;
        for (const ColumnDefinition& column : row.table->definition.columns) {
            rows.push_back({row, &column, ++position, column_sizes(parts, column.name)});
        }
    }
    return rows;
}

SystemTable columns_table() {
    using Row = ColumnRow;
    static constexpr std::array default_kinds = {"", "DEFAULT", "MATERIALIZED", "ALIAS", "EPHEMERAL"};
    return make_system_table<Row>(
        "columns", "The columns of all tables and views.", column_rows,
        {
            database_column<Row>(),
            table_column<Row>(),
            {"name", TypeId::string, "The column's name.",
             [](const Row& row) { return Value::string(row.column->name); }},
            {"type", TypeId::string, "Its type.",
             [](const Row& row) { return Value::string(row.column->type.name()); }},
            {"position", TypeId::uint64, "Its place in the table, from 1.",
             [](const Row& row) { return Value::integer(row.position); }},
            {"default_kind", TypeId::string, "DEFAULT, MATERIALIZED, ALIAS, EPHEMERAL, or empty.",
             [](const Row& row) {
                 return Value::string(default_kinds.at(static_cast<std::size_t>(row.column->default_kind)));
             }},
            {"default_expression", TypeId::string, "The expression that goes with it.",
             [](const Row& row) {
                 return Value::string(row.column->default_expression ? to_sql(*row.column->default_expression) : "");
             }},
            {"data_compressed_bytes", TypeId::uint64, "The size of its values in the parts on disk.",
             [](const Row& row) { return Value::integer(row.sizes.compressed); }},
            {"data_uncompressed_bytes", TypeId::uint64, "The size of those values before encoding.",
             [](const Row& row) { return Value::integer(row.sizes.uncompressed); }},
            {"comment", TypeId::string, "Its comment.",
             [](const Row& row) { return Value::string(row.column->comment); }},
            {"is_in_partition_key", TypeId::uint8, "Whether PARTITION BY reads it.",
             [](const Row& row) { return flag(row.column->in_partition_key); }},
            {"is_in_sorting_key", TypeId::uint8, "Whether ORDER BY reads it.",
             [](const Row& row) { return flag(row.column->in_sorting_key); }},
            {"is_in_primary_key", TypeId::uint8, "Whether the primary key reads it.",
             [](const Row& row) { return flag(row.column->in_primary_key); }},
            {"compression_codec", TypeId::string, "Its CODEC clause, or empty.",
             [](const Row& row) {
                 return Value::string(
                     row.column->codecs.empty() ? "" : fmt::format("CODEC({})", to_sql(row.column->codecs)));
             }},
        });
}

}  // namespace

std::vector<TableRow> all_tables(const Snapshot& snapshot, const Rights& rights) {
    std::vector<DatabasePtr> databases = snapshot.databases();
    if (snapshot.temporary_database()) {
        databases.push_back(snapshot.temporary_database());
    }
    std::vector<TableRow> rows;
    for (const DatabasePtr& database : databases) {
        for (TablePtr& table : snapshot.tables(*database)) {
            if (rights.can_see(*database, *table)) {
                rows.push_back({database, std::move(table)});
            }
        }
    }
    return rows;
}

void add_definition_tables(SystemTables& tables) {
    tables.add(one_table());
    tables.add(databases_table());
    tables.add(tables_table());
    tables.add(columns_table());
    tables.add(detached_tables_table());
    tables.add(skip_indexes_table());
}

}  // namespace howdah
