// The system tables about parts, and the merges and mutations that make them.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "catalog/catalog.h"
#include "catalog/system/built_in.h"
#include "catalog/transaction.h"
#include "storage/state/store.h"
#include "storage/state/upkeep.h"

namespace howdah {
namespace {

std::vector<TableRow> merge_trees(const Snapshot& snapshot, const Rights& rights) {
    std::vector<TableRow> rows = all_tables(snapshot, rights);
    std::erase_if(rows, [](const TableRow& row) { return !row.table->definition.is_merge_tree(); });
    return rows;
}

struct PartRow : TableRow {
    StoredPartPtr part;
    bool active = true;

    const PartName& name() const { return part->name; }
    PartSizes sizes() const {
        return part->in_memory ? PartSizes{0, part->bytes, part->bytes} : part->on_disk()->sizes();
    }

    /// One end of the values in the first column of the partition key that has this type. Zero if there is none.
    Value bound(TypeId type, Int128 IntegerRange::* end) const {
        const auto& columns = table->definition.columns;
        const auto column = std::ranges::find_if(
            columns, [&](const ColumnDefinition& each) { return each.in_partition_key && each.type.id() == type; });
        if (column == columns.end()) {
            return Value::integer(0);
        }
        const Schema& schema = part->rows->schema();
        const auto stored = std::ranges::find(schema, column->name, &NamedType::name);
        std::optional<IntegerRange> range;
        if (stored != schema.end()) {
            attempt("read a part's summary", [&] { range = part->rows->summary(stored - schema.begin()).range; });
        }
        return Value::integer(range ? *range.*end : 0);
    }
};

std::vector<PartRow> part_rows(Transaction& transaction) {
    Catalog& catalog = transaction.catalog();
    for (const TableRow& row : merge_trees(transaction.latest_snapshot(), transaction.rights())) {
        catalog.upkeep().flush(row.table->id, transaction.cancellation());
    }
    const Snapshot snapshot = transaction.latest_snapshot();
    std::map<ObjectId, StoredParts> inactive;
    for (auto& [table, part] : catalog.store().retired().lingering()) {
        inactive[table].push_back(std::move(part));
    }
    std::vector<PartRow> rows;
    for (const TableRow& row : merge_trees(snapshot, transaction.rights())) {
        const std::size_t first = rows.size();
        const TableState state = snapshot.state(*row.table);
        for (StoredPartPtr& part : state.active_parts()) {
            rows.push_back({row, std::move(part), true});
        }
        for (StoredPartPtr& part : inactive[row.table->id]) {
            if (!state.parts.find(part->id)) {  // It may have retired since the snapshot.
                rows.push_back({row, std::move(part), false});
            }
        }
        std::ranges::sort(rows.begin() + first, rows.end(), {}, &PartRow::name);
    }
    return rows;
}

SystemTable parts_table() {
    using Row = PartRow;
    return make_system_table<Row>(
        "parts", "The parts of all MergeTree tables.", part_rows,
        {
            {"partition", TypeId::string, "The value of the partition key.",
             [](const Row& row) { return Value::string(row.part->partition_value); }},
            {"name", TypeId::string, "The part's name.",
             [](const Row& row) { return Value::string(row.name().text()); }},
            {"part_type", TypeId::string, "Wide for a folder, or InMemory.",
             [](const Row& row) { return Value::string(row.part->in_memory ? "InMemory" : "Wide"); }},
            {"active", TypeId::uint8, "Whether queries read it.", [](const Row& row) { return flag(row.active); }},
            {"marks", TypeId::uint64, "The entries of its primary index.",
             [](const Row& row) {
                 return Value::integer((row.part->row_count + granule_rows - 1) / granule_rows + 1);
             }},
            {"rows", TypeId::uint64, "The rows in it that are not deleted.",
             [](const Row& row) { return Value::integer(row.part->live_rows()); }},
            {"has_lightweight_delete", TypeId::uint8, "Whether it holds deleted rows, which a merge will drop.",
             [](const Row& row) { return flag(!row.part->deleted.empty()); }},
            {"bytes_on_disk", TypeId::uint64, "The size of its files.",
             [](const Row& row) { return Value::integer(row.sizes().on_disk); }},
            {"data_compressed_bytes", TypeId::uint64, "The size of its values.",
             [](const Row& row) { return Value::integer(row.sizes().compressed); }},
            {"data_uncompressed_bytes", TypeId::uint64, "The size of its values before encoding.",
             [](const Row& row) { return Value::integer(row.sizes().uncompressed); }},
            {"modification_time", TypeId::date_time, "When it was made.",
             [](const Row& row) { return Value::integer(row.part->created_at); }},
            {"min_date", TypeId::date, "The least value of the partition key's Date column.",
             [](const Row& row) { return row.bound(TypeId::date, &IntegerRange::min); }},
            {"max_date", TypeId::date, "The greatest value of that column.",
             [](const Row& row) { return row.bound(TypeId::date, &IntegerRange::max); }},
            {"min_time", TypeId::date_time, "The least value of the partition key's DateTime column.",
             [](const Row& row) { return row.bound(TypeId::date_time, &IntegerRange::min); }},
            {"max_time", TypeId::date_time, "The greatest value of that column.",
             [](const Row& row) { return row.bound(TypeId::date_time, &IntegerRange::max); }},
            {"partition_id", TypeId::string, "The start of its name.",
             [](const Row& row) { return Value::string(row.name().partition_id); }},
            {"min_block_number", TypeId::int64, "The first insert that it covers.",
             [](const Row& row) { return Value::integer(row.name().min_block); }},
            {"max_block_number", TypeId::int64, "The last insert that it covers.",
             [](const Row& row) { return Value::integer(row.name().max_block); }},
            {"level", TypeId::uint32, "The depth of the merges behind it.",
             [](const Row& row) { return Value::integer(row.name().level); }},
            {"data_version", TypeId::uint64, "The block of its last mutation, or else its first block.",
             [](const Row& row) {
                 return Value::integer(row.name().mutation > 0 ? row.name().mutation : row.name().min_block);
             }},
            database_column<Row>(),
            table_column<Row>(),
            {"engine", TypeId::string, "The table's engine.",
             [](const Row& row) { return Value::string(row.table->definition.storage.engine->text); }},
            {"disk_name", TypeId::string, "Always default.", [](const Row&) { return Value::string("default"); }},
            {"path", TypeId::string, "Its folder, if it has one.",
             [](const Row& row) {
                 return row.part->in_memory ? Value::string("") : folder_value(row.part->on_disk()->folder());
             }},
            {"bytes", TypeId::uint64, "The same as bytes_on_disk.",
             [](const Row& row) { return Value::integer(row.sizes().on_disk); }},
        });
}

struct DetachedRow : TableRow {
    PartName name;
    Path folder;
};

std::vector<DetachedRow> detached_rows(Transaction& transaction) {
    std::vector<DetachedRow> rows;
    for (const TableRow& row : merge_trees(transaction.snapshot(), transaction.rights())) {
        for (const PartName& name : transaction.detached_parts(*row.table)) {
            rows.push_back({row, name, transaction.detached_folder(*row.table, name)});
        }
    }
    return rows;
}

SystemTable detached_parts_table() {
    using Row = DetachedRow;
    return make_system_table<Row>(
        "detached_parts", "The parts in each table's folder detached.", detached_rows,
        {
            database_column<Row>(),
            table_column<Row>(),
            {"partition_id", TypeId::string, "The start of its name.",
             [](const Row& row) { return Value::string(row.name.partition_id); }},
            {"name", TypeId::string, "The part's name.", [](const Row& row) { return Value::string(row.name.text()); }},
            {"disk", TypeId::string, "Always default.", [](const Row&) { return Value::string("default"); }},
            {"path", TypeId::string, "Its folder.", [](const Row& row) { return Value::string(row.folder.string()); }},
            {"reason", TypeId::string, "Empty: only users detach parts.", [](const Row&) { return Value::string(""); }},
            {"min_block_number", TypeId::int64, "The first insert that it covers.",
             [](const Row& row) { return Value::integer(row.name.min_block); }},
            {"max_block_number", TypeId::int64, "The last insert that it covers.",
             [](const Row& row) { return Value::integer(row.name.max_block); }},
            {"level", TypeId::uint32, "The depth of the merges behind it.",
             [](const Row& row) { return Value::integer(row.name.level); }},
        });
}

SystemTable disks_table() {
    using Row = const DataFolder*;
    return make_system_table<Row>(
        "disks", "The data folder, which holds all parts.",
        [](Transaction& transaction) { return std::vector<Row>{&transaction.catalog().store().folder()}; },
        {
            {"name", TypeId::string, "Always default.", [](Row) { return Value::string("default"); }},
            {"path", TypeId::string, "The data folder.", [](Row row) { return folder_value(row->path()); }},
            {"free_space", TypeId::uint64, "The bytes that are left on its file system.",
             [](Row row) { return Value::integer(row->files().free_bytes(row->path())); }},
            {"total_space", TypeId::uint64, "The size of that file system.",
             [](Row row) { return Value::integer(std::filesystem::space(row->path()).capacity); }},
        });
}

struct MergeRow : TableRow {
    Upkeep::RunningMerge merge;

    Value source_names() const {
        Value::List names;
        for (const StoredPartPtr& source : merge.sources) {
            names.push_back(Value::string(source->name.text()));
        }
        return Value::list(std::move(names));
    }
};

std::vector<MergeRow> merge_rows(Transaction& transaction) {
    const std::vector<TableRow> tables = merge_trees(transaction.latest_snapshot(), transaction.rights());
    std::vector<MergeRow> rows;
    for (Upkeep::RunningMerge& merge : transaction.catalog().upkeep().running_merges()) {
        const auto table = std::ranges::find(tables, merge.table, [](const TableRow& row) { return row.table->id; });
        if (table != tables.end()) {
            rows.push_back({*table, std::move(merge)});
        }
    }
    return rows;
}

SystemTable merges_table() {
    using Row = MergeRow;
    return make_system_table<Row>(
        "merges", "The merges of parts on disk that are running now.", merge_rows,
        {
            database_column<Row>(),
            table_column<Row>(),
            {"elapsed", TypeId::float64, "The seconds since it began.",
             [](const Row& row) {
                 return Value::real(std::chrono::duration<double>(Clock::now() - row.merge.started).count());
             }},
            {"num_parts", TypeId::uint64, "The number of its sources.",
             [](const Row& row) { return Value::integer(row.merge.sources.size()); }},
            {"source_part_names", Type::array(TypeId::string), "Their names.", &Row::source_names},
            {"result_part_name", TypeId::string, "The name that its result will have.",
             [](const Row& row) { return Value::string(merged_name(row.merge.sources).text()); }},
            {"partition_id", TypeId::string, "The start of that name.",
             [](const Row& row) { return Value::string(row.merge.sources.front()->name.partition_id); }},
            {"partition", TypeId::string, "The value of the partition key.",
             [](const Row& row) { return Value::string(row.merge.sources.front()->partition_value); }},
            {"is_mutation", TypeId::uint8, "Always 0: a mutation runs within its statement.",
             [](const Row&) { return flag(false); }},
            {"total_size_bytes_compressed", TypeId::uint64, "The size of its sources.",
             [](const Row& row) { return Value::integer(bytes_of(row.merge.sources)); }},
        });
}

struct MutationRow : TableRow {
    MutationRecord mutation;
};

std::vector<MutationRow> mutation_rows(Transaction& transaction) {
    const Snapshot snapshot = transaction.snapshot();
    std::vector<MutationRow> rows;
    for (const TableRow& row : merge_trees(snapshot, transaction.rights())) {
        snapshot.state(*row.table).mutations.for_each([&](std::uint64_t /*block*/, const MutationRecord& mutation) {
            rows.push_back({row, mutation});
        });
    }
    return rows;
}

SystemTable mutations_table() {
    using Row = MutationRow;
    return make_system_table<Row>(
        "mutations", "The last 100 mutations of each MergeTree table. A mutation has finished when it returns.",
        mutation_rows,
        {
            database_column<Row>(),
            table_column<Row>(),
            {"mutation_id", TypeId::string, "Its name.",
             [](const Row& row) { return Value::string(fmt::format("mutation_{}.txt", row.mutation.block)); }},
            {"command", TypeId::string, "What it did.",
             [](const Row& row) { return Value::string(row.mutation.command); }},
            {"create_time", TypeId::date_time, "When it ran.",
             [](const Row& row) { return Value::integer(row.mutation.created_at); }},
            {"block_numbers.partition_id", Type::array(TypeId::string), "One empty string: blocks count per table.",
             [](const Row&) { return Value::list({Value::string("")}); }},
            {"block_numbers.number", Type::array(TypeId::int64),
             "Its block, which is the suffix of the parts that it made.",
             [](const Row& row) { return Value::list({Value::integer(row.mutation.block)}); }},
            {"parts_to_do", TypeId::int64, "Always 0.", [](const Row&) { return Value::integer(0); }},
            {"is_done", TypeId::uint8, "Always 1.", [](const Row&) { return flag(true); }},
            {"latest_fail_reason", TypeId::string, "Empty: a mutation that fails is undone.",
             [](const Row&) { return Value::string(""); }},
        });
}

}  // namespace

void add_part_tables(SystemTables& tables) {
    tables.add(parts_table());
    tables.add(detached_parts_table());
    tables.add(disks_table());
    tables.add(mutations_table());
    tables.add(merges_table());
}

}  // namespace howdah
