// DROP, TRUNCATE, RENAME, EXCHANGE, DETACH and ATTACH.
#include "exec/statements/drop.h"

#include "exec/engines/database_engine.h"
#include "exec/statements/buffering.h"
#include "exec/statements/postgres/dependents.h"
#include "exec/statements/postgres/names.h"
#include "exec/statements/postgres/schemas.h"
#include "exec/statements/postgres/sequences.h"
#include "exec/statements/statements.h"

namespace howdah {

static void require_small(const std::string& what, std::uint64_t bytes, std::string_view setting, std::uint64_t limit) {
    if (limit != 0 && bytes > limit) {
        throw Error(SqlState::object_not_in_prerequisite_state, "{} has {} bytes, which is more than {} = {}", what,
                    bytes, setting, limit)
            .with_hint("If it is really to go, run SET {} = 0 first.", setting);
    }
}

static void require_small_table(const Table& table, StatementContext& context) {
    require_small(fmt::format("table \"{}\"", table.name), bytes_of(context.transaction.snapshot().parts(table)),
                  "max_table_size_to_drop", context.query.settings.max_table_size_to_drop);
}

void require_small_partitions(const Table& table, const StoredParts& parts, const Settings& settings) {
    for (const StoredParts& partition : by_partition(parts)) {
        require_small(fmt::format("partition {} of table \"{}\"", partition.front()->partition_value, table.name),
                      bytes_of(partition), "max_partition_size_to_drop", settings.max_partition_size_to_drop);
    }
}

static void pass_rows_on(const Table& table, StatementContext& context) {
    if (is_buffer(table) && has_buffer_target(table, context.transaction.snapshot())) {
        flush_buffer(context, table);
    }
}

void prepare_to_drop(const Table& table, StatementContext& context) {
    require_small_table(table, context);
    pass_rows_on(table, context);
}

static TablePtr lock_whole(const ast::TableName& name, bool if_exists, StatementContext& context) {
    Transaction& transaction = context.transaction;
    return if_exists ? transaction.lock_table_if_exists(name, context.query.database, LockMode::define)
                     : transaction.lock_table(name, context.query.database, LockMode::define);
}

/// What another database holds would be left without it.
static void refuse_outside_users(const Object& object, const Database& database, StatementContext& context) {
    const Snapshot snapshot = context.transaction.snapshot();
    for (const TablePtr& user : snapshot.needing(object.id)) {
        if (const DatabasePtr home = snapshot.database_of(*user); home->database_id() != database.id) {
            throw Error(SqlState::dependent_objects_still_exist,
                        "cannot drop database {} because other objects depend on it", database.name)
                .with_detail("{} {}.{} depends on {}", postgres::noun_of(*user), home->name, user->name, object.name)
                .with_hint("Drop or change that first.");
        }
    }
}

/// `holder` is the database itself, or one of its schemas.
static void prepare_to_drop_contents(const Database& holder, const Database& database, StatementContext& context) {
    const Snapshot snapshot = context.transaction.snapshot();
    for (const TablePtr& table : snapshot.tables(holder)) {
        if (const TablePtr locked = context.transaction.lock_table(table->id, LockMode::define)) {
            refuse_outside_users(*locked, database, context);
            prepare_to_drop(*locked, context);
        }
    }
    for (const TablePtr& table : snapshot.detached_tables(holder)) {
        require_small_table(*table, context);
    }
    for (const EnumTypePtr& type : snapshot.types(holder)) {
        refuse_outside_users(*type, database, context);
    }
}

Outcome run(const ast::DropDatabase& drop, StatementContext& context) {
    const Snapshot snapshot = context.transaction.snapshot();
    if (drop.if_exists && !snapshot.find_database(drop.name)) {
        context.notice_missing("database", drop.name);
    } else {
        const DatabasePtr database = snapshot.database(drop.name);
        if (database->engine) {
            DatabaseEngine::named(database->engine->name).yield(*database);
            context.transaction.lock_as_feeder(database->id);
        }
        prepare_to_drop_contents(*database, *database, context);
        for (const DatabasePtr& schema : snapshot.schemas(*database)) {
            prepare_to_drop_contents(*schema, *database, context);
        }
        context.transaction.drop_database(*database);
    }
    return {.tag = "DROP DATABASE"};
}

Outcome run(const ast::DropTable& drop, StatementContext& context) {
    Transaction& transaction = context.transaction;
    std::vector<ObjectId> dropped;
    for (const ast::TableName& name : drop.tables) {
        const TablePtr table = lock_whole(name, drop.if_exists, context);
        if (!table) {
            context.notice_missing(drop.view ? "view" : "table", name.table);
        } else if (drop.if_empty && table->format && !transaction.snapshot().parts(*table).empty()) {
            throw Error(SqlState::object_not_in_prerequisite_state, "table \"{}\" is not empty", table->name)
                .at(name.table.offset);
        } else if (table->definition.is_postgres) {
            postgres::require_kind(*table, drop.materialized ? TableKind::materialized_view
                                           : drop.view       ? TableKind::view
                                                             : TableKind::table);
            dropped.push_back(table->id);
        } else if (drop.view && table->definition.kind == TableKind::table) {
            throw Error(SqlState::wrong_object_type, "\"{}\" is not a view", table->name)
                .with_hint("Use DROP TABLE to remove a table.")
                .at(name.table.offset);
        } else {
            dropped.push_back(table->id);
        }
    }
    postgres::drop_relations(std::move(dropped), drop.cascade, context);
    return {.tag = drop.materialized ? "DROP MATERIALIZED VIEW" : drop.view ? "DROP VIEW" : "DROP TABLE"};
}

Outcome run(const ast::Rename& rename, StatementContext& context) {
    Transaction& transaction = context.transaction;
    if (rename.databases) {
        postgres::rename_database(*transaction.snapshot().database(rename.pairs[0].from.table),
                                  rename.pairs[0].to.table.text, context);
        return {.tag = "ALTER DATABASE"};
    }
    for (const auto& [from, to] : rename.pairs) {
        const TablePtr table = lock_whole(from, false, context);
        const Snapshot snapshot = transaction.snapshot();
        const bool stays = !to.database && (table->is_temporary || !from.database);
        const bool folds = table->definition.is_postgres && !to.table.quoted;
        postgres::move_relation(
            *table, stays ? *snapshot.database_of(*table) : *snapshot.database_of(to, context.query.database),
            {folds ? ast::lower_case(to.table.text) : to.table.text}, context);
    }
    return {.tag = "ALTER TABLE"};
}

/// Constraints and PostgreSQL's views could not follow it.
static void require_independent(const Table& table, std::string_view action, StatementContext& context) {
    if (table.definition.is_postgres || !context.transaction.snapshot().needing(table.id).empty()) {
        throw Error(SqlState::feature_not_supported, "\"{}\" cannot be {}, since it or a view of it is Postgres-style",
                    table.name, action);
    }
}

Outcome run(const ast::Exchange& exchange, StatementContext& context) {
    const TablePtr first = lock_whole(exchange.first, false, context);
    const TablePtr second = lock_whole(exchange.second, false, context);
    if (first != second) {
        require_independent(*first, "exchanged", context);
        require_independent(*second, "exchanged", context);
        context.transaction.exchange_tables(*first, *second);
    }
    return {.tag = "ALTER TABLE"};
}

Outcome run(const ast::DetachTable& detach, StatementContext& context) {
    if (const TablePtr table = lock_whole(detach.table, detach.if_exists, context)) {
        require_independent(*table, "detached", context);
        pass_rows_on(*table, context);
        context.transaction.detach_table(*table, detach.permanently);
    } else {
        context.notice_missing("table", detach.table.table);
    }
    return {.tag = "ALTER TABLE"};
}

Outcome run(const ast::AttachTable& attach, StatementContext& context) {
    const Snapshot snapshot = context.transaction.snapshot();
    const ast::Name& name = attach.table.table;
    if (const TablePtr table =
            snapshot.find_detached_table(*snapshot.database_of(attach.table, context.query.database), name)) {
        context.transaction.attach_table(*table);
    } else if (!snapshot.find_table(attach.table, context.query.database)) {
        throw Error(SqlState::undefined_table, "there is no detached table \"{}\"", name.text)
            .with_hint("system.detached_tables lists them.")
            .at(name.offset);
    } else if (!attach.if_not_exists) {
        throw Error(SqlState::duplicate_table, "table \"{}\" is attached already", name.text).at(name.offset);
    }
    return {.tag = "ALTER TABLE"};
}

static std::vector<ast::TableName> tables_to_truncate(const ast::Truncate& truncate, StatementContext& context) {
    const Snapshot snapshot = context.transaction.snapshot();
    if (truncate.if_exists && !snapshot.find_database(*truncate.database)) {
        context.notice_missing("database", *truncate.database);
        return {};
    }
    std::vector<ast::TableName> names;
    for (const TablePtr& table : snapshot.tables(*snapshot.database(*truncate.database))) {
        if (table->format && context.matches(table->name, truncate.like)) {
            names.push_back({truncate.database, {table->name, true}});
        }
    }
    return names;
}

Outcome run(const ast::Truncate& truncate, StatementContext& context) {
    Transaction& transaction = context.transaction;
    std::vector<TablePtr> tables;
    for (const ast::TableName& name : truncate.database ? tables_to_truncate(truncate, context) : truncate.tables) {
        if (truncate.if_exists && !transaction.snapshot().find_table(name, context.query.database)) {
            context.notice_missing("table", name.table);
            continue;
        }
        const TablePtr found = transaction.latest_snapshot().find_table(name, context.query.database);
        tables.push_back(
            context.lock_rows(name, found && found->definition.is_postgres ? LockMode::define : LockMode::rewrite));
    }
    postgres::add_referencing_tables(tables, truncate.cascade, context);
    for (const TablePtr& table : tables) {
        require_small_table(*table, context);
        transaction.drop_parts(*table, transaction.snapshot().parts(*table));
        for (const ObjectId sequence :
             truncate.restart_identity ? postgres::owned_sequences(*table) : std::vector<ObjectId>()) {
            postgres::alter_sequence(sequence, {.restart = {true}}, context);
        }
    }
    return {.tag = "TRUNCATE TABLE"};
}

}  // namespace howdah
