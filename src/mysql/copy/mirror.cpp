#include "mysql/copy/mirror.h"

#include <spdlog/spdlog.h>

#include "core/ascii.h"
#include "mysql/copy/alteration.h"

namespace howdah::mysql {

/// A copy goes on even if the server is too short of memory to check it.
static std::optional<std::int64_t> try_to_count(Transaction& transaction, const Table& stored) {
    try {
        return count_current_rows(transaction, stored);
    } catch (const Error& error) {
        if (error.state() != SqlState::out_of_memory) {
            throw;
        }
        return std::nullopt;
    }
}

static Fault missed_rows(bool has_too_many) {
    return Fault("it has missed changes of the source, since the binlog {}",
                 has_too_many ? "updates or deletes rows that it never had" : "inserts rows that it has already")
        .advising("Write to the source only with sql_log_bin on.");
}

Mirror::Mirror(Catalog& catalog, ObjectId database, const Options& options, const ServerFacts& server,
               const Cancellation& cancellation)
    : catalog_(catalog), database_id_(database), options_(options), server_(server), cancellation_(cancellation) {
    Transaction reader(catalog, cancellation);
    const SavedState state(reader, database);
    has_snapshot_ = state.progress().has_value();
    progress_ = state.progress().value_or(Progress());
    tables_ = state.tables();
    for (const auto& [name, table] : tables_) {
        uncounted_.push_back(name);
    }
}

bool Mirror::is_own(std::string_view database) const {
    return database == options_.database || (server_.folds_names && equal_ignoring_case(database, options_.database));
}

Transaction& Mirror::transaction() {
    if (!transaction_) {
        database_ = transaction_.emplace(catalog_, cancellation_).lock_as_feeder(database_id_);
        if (!database_) {
            throw Error(SqlState::query_canceled, "the database has been dropped");
        }
    }
    return *transaction_;
}

void Mirror::commit() {
    while (!writers_.empty()) {
        finish_writer(std::string(writers_.begin()->first));
    }
    saved().set_progress(progress_);
    transaction().commit();
    transaction_.reset();
}

const SourceTable* Mirror::find(const std::string& name) const {
    const auto found = tables_.find(name);
    return found == tables_.end() ? nullptr : &found->second;
}

bool Mirror::is_selected(const std::string& name) const {
    return options_.tables.empty() || std::ranges::any_of(options_.tables, [&](const std::string& listed) {
               return server_.stored_name(listed) == name;
           });
}

std::optional<Fault> Mirror::obstacle(const SourceTable& table) const {
    if (!is_selected(table.name)) {
        return Fault("it got its rows as \"{}\", which is not in materialized_mysql_tables_list", table.name)
            .advising("List that name too.");
    }
    return table.obstacle();
}

/// Null if there is no stored table.
TablePtr Mirror::lock(const std::string& name, LockMode mode) {
    // By the exact name: the source's tables may differ only by case.
    const Snapshot snapshot = transaction().snapshot();
    const TablePtr table = snapshot.find_table({ast::Name{database_->name, true}, {name, true}}, "");
    return table ? transaction().lock_table(table->id, mode) : nullptr;
}

void Mirror::finish_writer(const std::string& name) {
    if (auto entry = writers_.extract(name)) {
        const std::int64_t gained = entry.mapped().finish();
        const std::optional<std::int64_t> count = saved().row_count(name);
        if (count && gained != 0) {
            saved().set_row_count(name, *count + gained);
        }
        count_later(name);
    }
}

void Mirror::count_later(const std::string& name) {
    if (std::ranges::find(uncounted_, name) == uncounted_.end()) {
        uncounted_.push_back(name);
    }
}

void Mirror::note(SourceTable table) {
    saved().put_table(table);
    const std::string name = table.name;
    tables_.insert_or_assign(name, std::move(table));
    ++generation_;
}

void Mirror::store_empty(SourceTable table) {
    writers_.erase(table.name);
    if (is_selected(table.name) && !table.is_sequence) {
        const std::vector<std::size_t> key = table.obstacle() ? std::vector<std::size_t>() : table.key();
        TableDefinition definition = copy_definition(table, key, options_.zero_dates_as_null);
        if (const TablePtr stored = lock(table.name, LockMode::define)) {
            transaction().drop_parts(*stored, transaction().snapshot().parts(*stored));
            transaction().alter_table(*stored, std::move(definition));
        } else {
            transaction().create_table(*database_, table.name, std::move(definition));
        }
        saved().set_row_count(table.name, 0);
        if (table.fault) {
            spdlog::warn(R"(table "{}" of database "{}" is not followed: {})", table.name, database_->name,
                         table.fault->reason);
        }
    }
    note(std::move(table));
}

void Mirror::create(SourceTable table) {
    drop(table.name);
    store_empty(std::move(table));
}

void Mirror::drop(const std::string& name) {
    writers_.erase(name);
    if (const TablePtr stored = lock(name, LockMode::define)) {
        transaction().drop_table(*stored);
    }
    saved().drop_table(name);
    tables_.erase(name);
    ++generation_;
}

void Mirror::rename(const std::string& name, const std::string& new_name) {
    finish_writer(name);
    SourceTable table = tables_.at(name);
    rename_table(table, new_name);
    drop(new_name);
    const TablePtr stored = lock(name, LockMode::define);
    if (stored && is_selected(new_name)) {
        transaction().rename_table(*stored, *database_, new_name);
        saved().set_row_count(new_name, saved().row_count(name));
        count_later(new_name);
        note(std::move(table));
    } else {
        if (stored && !table.fault && has_current_rows(transaction(), *stored)) {
            table.fault = obstacle(table);
        }
        store_empty(std::move(table));
    }
    drop(name);
}

void Mirror::truncate(const std::string& name) {
    SourceTable table = tables_.at(name);
    if (table.is_defined()) {
        table.fault.reset();
    }
    store_empty(std::move(table));
}

void Mirror::alter(const EditedTable& edited, const AlterSession& session) {
    SourceTable table = edited.table;
    finish_writer(table.name);
    const TablePtr stored = lock(table.name, LockMode::define);
    if (!stored || table.fault || transaction().snapshot().parts(*stored).empty()) {
        return store_empty(std::move(table));
    }
    const Transaction::Savepoint before = transaction().savepoint();
    try {
        if (const std::optional<Fault> found = table.obstacle_beside_key()) {
            throw Fault(*found);
        }
        alter_copy(transaction(), *stored, tables_.at(table.name), edited, session);
        note(std::move(table));
    } catch (const Fault& fault) {
        transaction().rollback_to(before);
        table.fault = has_current_rows(transaction(), *stored) ? std::optional(fault) : std::nullopt;
        store_empty(std::move(table));
    }
}

void Mirror::give_up(const std::string& name, const Fault& fault) {
    if (SourceTable table = tables_.at(name); !table.fault) {
        table.fault = fault;
        store_empty(std::move(table));
    }
}

void Mirror::give_up_definition(const std::string& name, const Fault& fault) {
    const SourceTable* known = find(name);
    if (known == nullptr || known->is_defined()) {
        store_empty({.name = name, .fault = fault});
    }
}

RowWriter* Mirror::writer(const std::string& name) {
    if (const auto open = writers_.find(name); open != writers_.end()) {
        return &open->second;
    }
    const SourceTable& table = tables_.at(name);
    if (table.fault || table.is_sequence) {
        return nullptr;
    }
    if (const std::optional<Fault> found = obstacle(table)) {
        give_up(name, *found);
        return nullptr;
    }
    const TablePtr stored = lock(name, LockMode::insert);
    return &writers_.try_emplace(name, transaction(), stored, table, options_.zero_dates_as_null).first->second;
}

TablePtr Mirror::settled(const std::string& name) {
    finish_writer(name);
    return tables_.at(name).fault ? nullptr : lock(name, LockMode::insert);
}

bool Mirror::check_a_row_count() {
    if (uncounted_.empty()) {
        return false;
    }
    const std::string name = std::move(uncounted_.front());
    uncounted_.pop_front();
    const TablePtr stored = find(name) != nullptr ? settled(name) : nullptr;
    const std::optional<std::int64_t> implied = saved().row_count(name);
    const std::optional<std::int64_t> count = stored ? try_to_count(transaction(), *stored) : std::nullopt;
    if (!count || count == implied) {
        transaction_.reset();
        return true;
    }
    if (implied) {
        give_up(name, missed_rows(*count > *implied));
    } else {
        saved().set_row_count(name, count);
    }
    commit();
    return true;
}

}  // namespace howdah::mysql
