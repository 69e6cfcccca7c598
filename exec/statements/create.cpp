// CREATE DATABASE and CREATE TABLE.
#include <re2/re2.h>

#include <algorithm>

#include "exec/engines/database_engine.h"
#include "exec/engines/table_sources.h"
#include "exec/statements/insertion.h"
#include "exec/statements/partitions.h"
#include "exec/statements/postgres/names.h"
#include "exec/statements/postgres/statements.h"
#include "exec/statements/statements.h"
#include "exec/statements/table_creation.h"
#include "exec/statements/view_query.h"

namespace howdah {

/// A table that is modelled on a replica is no replica of the same rows, so `{uuid}` is expanded anew for it.
static std::optional<Replication> with_own_uuid(std::optional<Replication> model) {
    if (model) {
        RE2::Replace(&model->path, "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "{uuid}");
    }
    return model;
}

/// As in ClickHouse, a MergeTree keeps the keys of the table that it is modelled on, unless it gives its own.
static ast::Storage inherit_storage(ast::Storage own, const ast::Storage& model) {
    if (!own.engine) {
        own.engine = model.engine;
        own.engine_arguments = model.engine_arguments;
        own.settings.insert(own.settings.begin(), model.settings.begin(), model.settings.end());
    }
    own.checks = model.checks;
    if (own.engine && own.engine->text.ends_with("MergeTree")) {
        own.indexes = model.indexes;
        own.projections = model.projections;
        own.ttl = own.ttl.empty() ? model.ttl : own.ttl;
        if (!own.order_by && !own.primary_key) {
            own.order_by = model.order_by;
            own.primary_key = model.primary_key;
            own.sample_by = own.sample_by ? own.sample_by : model.sample_by;
        }
        own.partition_by = own.partition_by ? own.partition_by : model.partition_by;
    }
    return own;
}

static std::vector<ColumnDefinition> columns_of_all(ast::TableReference table, StatementContext& context) {
    return result_columns(
        context.bind(*ast::make_select({ast::make_expression(ast::Star())}, std::move(table))).schema());
}

static TableDefinition define_table(const ast::CreateTable& create, const std::optional<BoundQuery>& query,
                                    StatementContext& context) {
    TableDefinition definition{.columns = declared_columns(create.columns), .comment = create.comment};
    declare_storage(definition, create.storage);
    if (create.as_table && !context.transaction.snapshot().find_table(*create.as_table, context.query.database)) {
        // `system.numbers` and its like are known only to queries.
        definition.columns = columns_of_all({.source = *create.as_table}, context);
    } else if (create.as_table) {
        const TablePtr model = holder_of(context.transaction.snapshot(), context.table(*create.as_table));
        definition.comment = create.comment.empty() ? model->definition.comment : create.comment;
        definition.columns = model->definition.columns;
        if (!definition.storage.engine) {
            definition.replication = with_own_uuid(model->definition.replication);
        }
        definition.storage = inherit_storage(definition.storage, model->definition.storage);
        for (ColumnDefinition& column : definition.columns) {
            column.ttl = definition.is_merge_tree() ? column.ttl : nullptr;
            if (model->definition.is_postgres) {  // Its defaults have another meaning, and may draw from sequences.
                column = {.name = column.name, .type = column.type, .comment = column.comment};
            }
        }
    } else if (query && definition.columns.empty()) {
        definition.columns = result_columns(query->schema());
    } else if (definition.columns.empty()) {
        // A Merge table takes the columns of its members.
        const ast::TableFunction members{{"merge"}, definition.storage.engine_arguments};
        definition.columns = columns_of_all({.source = members}, context);
    }
    if (create.temporary && !definition.storage.engine && !create.storage.order_by && !create.storage.partition_by) {
        definition.storage.engine = ast::Name{.text = "Memory"};
    }
    if (!definition.storage.engine) {
        definition.storage.engine = ast::Name{.text = "MergeTree"};
    }
    complete_definition(definition);
    return definition;
}

/// Declared columns are filled by name if the query has all its names among them, and otherwise by position.
static std::vector<std::size_t> columns_to_fill(const Table& table, const BoundQuery& query) {
    const auto& columns = table.definition.columns;
    const bool by_name = std::ranges::all_of(query.names, [&](const std::string& name) {
        return std::ranges::count(columns, name, &ColumnDefinition::name);
    });
    if (by_name) {
        return filled_columns(table, query);
    }
    std::vector<std::size_t> listed = listed_columns(table.definition, {});
    if (query.names.size() != listed.size()) {
        throw Error(SqlState::syntax_error, "the query gives {} columns, but the table has {}", query.names.size(),
                    listed.size());
    }
    return listed;
}

static ast::TableName temporary_name(const ast::TableName& name, StatementContext& context) {
    const Database& database = context.transaction.open_temporary_database();
    if (name.database && name.database->text != database.name) {
        throw Error(SqlState::invalid_table_definition, "a temporary table cannot be created in a database")
            .at(name.database->offset);
    }
    return {ast::Name{database.name, true}, name.table};
}

static bool is_plain(const ast::DatabaseEngine& engine) {
    const bool has_plain_name = engine.name.text == "Atomic" || engine.name.text == "Ordinary";
    if (has_plain_name && (!engine.arguments.empty() || !engine.settings.empty())) {
        throw Error(SqlState::feature_not_supported, "database engine {} takes no arguments or settings",
                    engine.name.text)
            .at(engine.name.offset);
    }
    return has_plain_name;
}

Outcome run(const ast::CreateDatabase& create, StatementContext& context) {
    Transaction& transaction = context.transaction;
    const bool has_engine = create.engine && !is_plain(*create.engine);
    DatabaseEngine* engine = has_engine ? &DatabaseEngine::named(create.engine->name) : nullptr;
    const DatabasePtr database = transaction.create_database(create.name.text, create.if_not_exists);
    if (!database) {
        context.client->notice(
            Error(SqlState::duplicate_database, "database \"{}\" already exists, skipping", create.name.text));
        return {.tag = "CREATE DATABASE"};
    }
    if (create.engine && engine != nullptr) {
        transaction.set_engine(*database, engine->create(*create.engine, *database, transaction));
    }
    if (create.owner || !create.comment.empty()) {
        const ObjectId owner = postgres::new_owner({create.owner}, true, context);
        transaction.alter_database(*transaction.snapshot().database({database->name, true}), [&](Database& changed) {
            changed.owner = owner;
            changed.comment = create.comment;
        });
    }
    return {.tag = "CREATE DATABASE"};
}

Outcome run(const ast::CreateTable& create, StatementContext& context) {
    if (postgres::makes_postgres_table(create, context)) {
        return postgres::create_table(create, context);
    }
    ClaimedName name(context, create.temporary ? temporary_name(create.table, context) : create.table,
                     create.if_not_exists, create.or_replace);
    if (name.is_kept()) {
        return {.tag = "CREATE TABLE"};
    }
    // Bound first, so that OR REPLACE can read the table that it replaces.
    std::optional<BoundQuery> query;
    if (create.as_query) {
        query = context.bind(*create.as_query);
    }
    const TablePtr table = name.create(define_table(create, query, context));
    if (create.clone) {
        const ast::AlterCommand attach{.kind = ast::AlterCommand::Kind::attach_partition,
                                       .partition = ast::Partition{.kind = ast::Partition::Kind::all},
                                       .other_table = create.as_table};
        run_partition_command(attach, context.transaction.lock_table(table->id, LockMode::rewrite), context);
    }
    if (!query || create.empty) {
        return {.tag = "CREATE TABLE"};
    }
    Insertion insertion(context, table, columns_to_fill(*table, *query));
    insertion.add_query(std::move(*query), context.query);
    return {.tag = fmt::format("SELECT {}", insertion.finish())};
}

}  // namespace howdah
