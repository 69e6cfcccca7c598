#include "mysql/copy/saved_state.h"

#include "core/stored_fields.h"

namespace howdah::mysql {

static constexpr const char* table_prefix = "table/";
static constexpr const char* row_count_prefix = "rows/";
static constexpr const char* prepared_prefix = "prepared/";

// A change here is a new format version.

static void stored_fields(Is<BinlogPlace> auto& place, auto& visit) {
    visit(place.server, place.file, place.file_created, place.offset);
}

static void stored_fields(Is<Progress> auto& progress, auto& visit) {
    visit(progress.position, progress.place, progress.version, progress.charset, progress.exposure);
}

static void stored_fields(Is<Fault> auto& fault, auto& visit) {
    visit(fault.reason, fault.advice);
}

static void stored_fields(Is<SourceColumn> auto& column, auto& visit) {
    visit(column.name, column.kind, column.size, column.scale, column.extent, column.is_unsigned, column.is_zero_filled,
          column.is_nullable, column.is_auto_increment, column.charset, column.labels, column.inputs);
}

static void stored_fields(Is<Index> auto& index, auto& visit) {
    visit(index.name, index.is_unique, index.columns);
}

static void stored_fields(Is<ForeignKey> auto& key, auto& visit) {
    visit(key.name, key.columns, key.parent.database, key.parent.table, key.parent_columns, key.on_delete,
          key.on_update);
}

static void stored_fields(Is<SourceTable> auto& table, auto& visit) {
    visit(table.name, table.engine, table.charset, table.columns, table.indexes, table.foreign_keys, table.is_sequence,
          table.fault);
}

template <typename T>
std::optional<T> SavedState::read(const std::string& key) const {
    const MemoPtr memo = transaction_.find_memo(database_, key);
    return memo ? std::optional(from_stored_bytes<T>(memo->value)) : std::nullopt;
}

std::string SavedState::password() const {
    return read<std::string>("password").value_or("");
}

void SavedState::set_password(const std::string& password) {
    transaction_.put_memo(database_, "password", to_stored_bytes(password));
}

std::optional<Progress> SavedState::progress() const {
    return read<Progress>("progress");
}

void SavedState::set_progress(const Progress& progress) {
    transaction_.put_memo(database_, "progress", to_stored_bytes(progress));
}

std::optional<Fault> SavedState::failure() const {
    return read<Fault>("failure");
}

void SavedState::set_failure(const Fault& fault) {
    transaction_.put_memo(database_, "failure", to_stored_bytes(fault));
}

std::map<std::string, SourceTable> SavedState::tables() const {
    std::map<std::string, SourceTable> tables;
    for (const MemoPtr& memo : transaction_.memos(database_)) {
        if (memo->key.starts_with(table_prefix)) {
            auto table = from_stored_bytes<SourceTable>(memo->value);
            tables.emplace(std::string(table.name), std::move(table));
        }
    }
    return tables;
}

std::optional<SourceTable> SavedState::table(const std::string& name) const {
    return read<SourceTable>(table_prefix + name);
}

void SavedState::put_table(const SourceTable& table) {
    transaction_.put_memo(database_, table_prefix + table.name, to_stored_bytes(table));
}

void SavedState::drop_table(const std::string& name) {
    transaction_.drop_memo(database_, table_prefix + name);
    set_row_count(name, std::nullopt);
}

std::optional<std::int64_t> SavedState::row_count(const std::string& table) const {
    return read<std::int64_t>(row_count_prefix + table);
}

void SavedState::set_row_count(const std::string& table, std::optional<std::int64_t> count) {
    if (count) {
        transaction_.put_memo(database_, row_count_prefix + table, to_stored_bytes(*count));
    } else {
        transaction_.drop_memo(database_, row_count_prefix + table);
    }
}

void SavedState::put_prepared(const std::string& id, const std::string& events) {
    transaction_.put_memo(database_, prepared_prefix + id, to_stored_bytes(events));
}

std::optional<std::string> SavedState::take_prepared(const std::string& id) {
    std::optional<std::string> events = read<std::string>(prepared_prefix + id);
    transaction_.drop_memo(database_, prepared_prefix + id);
    return events;
}

void SavedState::drop_all_prepared() {
    for (const MemoPtr& memo : transaction_.memos(database_)) {
        if (memo->key.starts_with(prepared_prefix)) {
            transaction_.drop_memo(database_, memo->key);
        }
    }
}

}  // namespace howdah::mysql
