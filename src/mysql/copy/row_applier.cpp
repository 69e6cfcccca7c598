#include "mysql/copy/row_applier.h"

namespace howdah::mysql {
namespace {

Fault unlogged_definition(std::string_view what) {
    return Fault("{}", what)
        .advising("Let the user SELECT from the whole database, and define tables only with sql_log_bin on.");
}

/// Indexes on expressions, and MariaDB's unique indexes on long text, add columns that only the binlog shows.
std::size_t most_hidden_columns(const SourceTable& table, bool is_mariadb) {
    std::size_t count = 0;
    for (const Index& index : table.indexes) {
        const bool may_hash = is_mariadb && index.is_unique && index.name != primary_index_name;
        count += may_hash ? 1 : std::ranges::count(index.columns, "");
    }
    return count;
}

std::size_t append_values(std::span<ColumnBuilder> builders, std::span<const WireColumn> wire,
                          std::span<const std::string_view> values) {
    std::size_t bytes = 0;
    for (std::size_t column = 0; column < builders.size(); ++column) {
        builders[column].append_logged(wire[column], values[column]);
        bytes += values[column].size();
    }
    return bytes;
}

using Values = std::vector<std::string_view>;

/// These rows, in which the columns that are not `wanted` are placeholders.
Chunk some_columns(const SourceTable& table, std::span<const WireColumn> wire, std::span<const std::size_t> wanted,
                   std::span<const Values> rows) {
    Chunk chunk{.columns = std::vector<Vector>(table.columns.size()), .rows = rows.size()};
    for (const std::size_t column : wanted) {
        ColumnBuilder builder(table.columns[column], table.columns[column].type(), false);
        for (const Values& row : rows) {
            builder.append_logged(wire[column], row[column]);
        }
        chunk.columns[column] = builder.finish();
    }
    return chunk;
}

}  // namespace

void RowApplier::map_table(const Event& event) {
    const TableMapEvent map(event);
    if (!mirror_.is_own(map.database)) {
        by_number_.erase(map.number);
        return;
    }
    const std::string name = mirror_.server().stored_name(std::string(map.table));
    MappedTable& mapped = by_name_[name];
    if (mapped.generation != mirror_.generation() || mapped.description != map.description) {
        mapped = {.name = name, .number = mapped.number, .description = std::string(map.description)};
        try {
            describe(mapped, map);
        } catch (const Fault& fault) {
            cascades_.resolve();
            mirror_.give_up_definition(name, fault);
        }
        mapped.generation = mirror_.generation();
    }
    if (const auto old = by_number_.find(mapped.number); old != by_number_.end() && old->second == &mapped) {
        by_number_.erase(old);
    }
    mapped.number = map.number;
    by_number_[map.number] = &mapped;
}

void RowApplier::describe(MappedTable& mapped, const TableMapEvent& map) {
    const SourceTable* table = mirror_.find(mapped.name);
    if (table == nullptr) {
        throw unlogged_definition("the binlog has its rows, but has never defined it");
    }
    if (!table->is_defined()) {
        return;
    }
    std::vector<WireColumn> columns = map.columns();
    const std::size_t count = table->columns.size();
    if (columns.size() < count || columns.size() > count + most_hidden_columns(*table, mirror_.server().is_mariadb) ||
        !std::equal(table->columns.begin(), table->columns.end(), columns.begin(), ColumnBuilder::is_logged_as)) {
        throw unlogged_definition("its rows in the binlog do not have the columns that it was last defined with");
    }
    mapped.columns = std::move(columns);
    mapped.key = table->key();
}

const std::string* RowApplier::apply(const Event& event) {
    const RowsEvent rows(event);
    const auto found = by_number_.find(rows.table_number());
    if (found == by_number_.end()) {
        return nullptr;
    }
    const MappedTable& mapped = *found->second;
    const bool cascades = cascades_.prepare_for(mapped.name, event.type) && rows.checks_foreign_keys();
    const bool is_readable = rows.has_whole_rows() && !mapped.columns.empty();
    try {
        if (!rows.has_whole_rows()) {
            throw Fault("the binlog has only some columns of its rows")
                .advising(
                    "Set binlog_row_image = FULL and binlog_row_value_options = '' in all sessions of the source.");
        }
        if (RowWriter* writer = is_readable ? mirror_.writer(mapped.name) : nullptr) {
            write_rows(mapped, event, *writer);
        }
    } catch (const Fault& fault) {
        mirror_.give_up(mapped.name, fault);
    }
    if (cascades && !(is_readable && note_cascades(mapped, event))) {
        cascades_.give_up_dependants(mapped.name, event.type == EventType::delete_rows);
    }
    return &mapped.name;
}

void RowApplier::write_rows(const MappedTable& mapped, const Event& event, RowWriter& writer) {
    const auto write = [&](std::span<const std::string_view> values, std::int8_t sign) {
        const std::size_t bytes = append_values(writer.columns(), mapped.columns, values);
        writer.end_row(sign, ++mirror_.progress().version, bytes);
    };
    RowsEvent rows(event);
    while (rows.next_row(mapped.columns, values_)) {
        if (event.type != EventType::update_rows) {
            write(values_, event.type == EventType::write_rows ? 1 : -1);
            continue;
        }
        if (!rows.next_row(mapped.columns, new_values_)) {
            throw Error(SqlState::data_corrupted, "an update in the binlog lacks its new row");
        }
        if (std::ranges::any_of(mapped.key,
                                [&](std::size_t column) { return values_[column] != new_values_[column]; })) {
            write(values_, -1);
        } else {
            writer.count_replacement();
        }
        write(new_values_, 1);
    }
}

/// Returns whether the keys of the rows could be read.
bool RowApplier::note_cascades(const MappedTable& mapped, const Event& event) {
    const bool is_update = event.type == EventType::update_rows;
    const SourceTable& table = *mirror_.find(mapped.name);
    const std::vector<std::size_t> referenced = cascades_.referenced_columns(mapped.name);
    const auto is_same = [&](std::size_t column) {
        return values_[column] == new_values_[column] &&
               (values_[column].data() == nullptr) == (new_values_[column].data() == nullptr);
    };
    std::vector<Values> before;
    std::vector<Values> after;
    for (RowsEvent rows(event); rows.next_row(mapped.columns, values_);) {
        if (!is_update) {
            before.push_back(values_);
        } else if (rows.next_row(mapped.columns, new_values_) && !std::ranges::all_of(referenced, is_same)) {
            before.push_back(values_);
            after.push_back(new_values_);
        }
    }
    if (before.empty()) {
        return true;
    }
    try {
        const Chunk new_keys = some_columns(table, mapped.columns, referenced, after);
        cascades_.note(mapped.name, some_columns(table, mapped.columns, referenced, before),
                       is_update ? &new_keys : nullptr);
        return true;
    } catch (const Fault&) {
        return false;
    }
}

}  // namespace howdah::mysql
