#include "tests/unit/catalog/test_catalog.h"

#include <fmt/format.h>

#include "storage/part/column_reader.h"
#include "storage/part/memory_part.h"
#include "storage/part/part_rows.h"
#include "storage/part/part_writer.h"

namespace howdah {
namespace {

ast::TableName table_name(const std::string& name) {
    return {.table = {name}};
}

void append_rows(const Part& part, Numbers& numbers, const Buffer& hidden = {}) {
    const Vector values = read_rows(*part.read_column(0), 0, part.rows()).flatten();
    for (std::size_t row = 0; row < values.size(); ++row) {
        if (!hidden || hidden.as<std::uint8_t>()[row] == 0) {
            numbers.push_back(values.values<std::int64_t>()[row]);
        }
    }
    std::ranges::sort(numbers);
}

}  // namespace

void TestCatalog::kill() {
    const QuietLog quiet;
    disk.fail_after(0);
    catalog.reset();
    disk.stop_failing();
}

void TestCatalog::commit(const Work& work) {
    Transaction transaction = begin();
    work(transaction);
    transaction.commit();
}

std::string TestCatalog::contents() {
    Transaction transaction = begin();
    const Snapshot snapshot = transaction.snapshot();
    std::vector<std::string> tables;
    for (const TablePtr& table : snapshot.tables(*snapshot.database({"default"}))) {
        tables.push_back(fmt::format("{}=[{}]", table->name, fmt::join(rows_of(transaction, table->name), ", ")));
        Numbers detached;
        for (const PartName& name : transaction.detached_parts(*table)) {
            append_rows(*DiskPart::open_checked(disk, transaction.detached_folder(*table, name), table->format->layout),
                        detached);
        }
        tables.back() += detached.empty() ? "" : fmt::format("+[{}]", fmt::join(detached, ", "));
    }
    return fmt::to_string(fmt::join(tables, " "));
}

TableDefinition numbers_table() {
    return {.columns = {{"n", TypeId::int64}},
            .storage = {.engine = ast::Name{"MergeTree"}},
            .layout = std::make_shared<const PartLayout>(PartLayout{{{"n", TypeId::int64}}, {0}, {0}})};
}

TablePtr create(Transaction& transaction, const std::string& name, TableDefinition definition) {
    return transaction.create_table(*transaction.snapshot().database({"default"}), name, std::move(definition));
}

TablePtr locked(Transaction& transaction, const std::string& name, LockMode mode) {
    return transaction.lock_table(table_name(name), "default", mode);
}

StoredParts parts_of(Transaction& transaction, const std::string& name) {
    const Snapshot snapshot = transaction.snapshot();
    return snapshot.parts(*snapshot.table(table_name(name), "default"));
}

Numbers rows_of(Transaction& transaction, const std::string& name) {
    Numbers numbers;
    for (const StoredPartPtr& part : parts_of(transaction, name)) {
        append_rows(*part->rows, numbers, part->view().hidden_rows);
    }
    return numbers;
}

std::shared_ptr<const Part> memory_part(const Table& table, const Numbers& numbers) {
    Vector values = Vector::allocate(TypeId::int64, numbers.size());
    std::ranges::copy(numbers, values.mutable_values<std::int64_t>());
    return std::make_shared<const MemoryPart>(table.format->layout, Chunk{{values}, numbers.size()});
}

void insert(Transaction& transaction, const std::string& name, const Numbers& numbers) {
    const TablePtr table = locked(transaction, name, LockMode::insert);
    transaction.add_part(*table, {}, memory_part(*table, numbers));
}

void insert_as_folder(Transaction& transaction, const std::string& name, const Numbers& numbers) {
    const TablePtr table = locked(transaction, name, LockMode::insert);
    PartWriter writer(transaction.files(), transaction.new_part_folder(), table->format->layout,
                      *memory_part(*table, numbers), {});
    transaction.add_part(*table, {}, writer.finish());
}

void truncate(Transaction& transaction, const std::string& name) {
    const TablePtr table = locked(transaction, name, LockMode::rewrite);
    transaction.drop_parts(*table, parts_of(transaction, name));
}

void optimize(Transaction& transaction, const std::string& name) {
    transaction.optimize(*transaction.snapshot().table(table_name(name), "default"), std::nullopt, true);
}

}  // namespace howdah
