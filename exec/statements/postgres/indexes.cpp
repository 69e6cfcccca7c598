// CREATE INDEX, and the keys that indexes and constraints share.
#include <algorithm>

#include "catalog/postgres/relations.h"
#include "core/postgres_types.h"
#include "exec/engines/columns.h"
#include "exec/rows/validation.h"
#include "exec/statements/postgres/constraints.h"
#include "exec/statements/postgres/names.h"
#include "exec/statements/postgres/statements.h"
#include "exec/statements/postgres/stored_expressions.h"
#include "exec/statements/postgres/table_storage.h"
#include "sql/printer.h"

namespace howdah::postgres {
namespace {

constexpr std::size_t max_index_columns = 32;

std::string chosen_name(const TableKey& key, const Table& table, const Database& schema, StatementContext& context) {
    const bool is_primary = key.kind == TableKey::Kind::primary_key;
    std::vector<std::string> columns;
    columns.reserve(key.keys.size() + key.included.size());
    for (const IndexKey& element : key.keys) {
        const std::string name = element.expression ? postgres_column_name(*element.expression)
                                                    : table.definition.columns[element.column].name;
        columns.push_back(name == "?column?" ? "expr" : name);
    }
    for (const std::size_t column : key.included) {
        columns.push_back(table.definition.columns[column].name);
    }
    columns.resize(is_primary ? 0 : columns.size());
    return choose_name(table.name, columns,
                       is_primary            ? "pkey"
                       : key.is_constraint() ? "key"
                                             : "idx",
                       [&](const std::string& name) { return is_name_taken(schema, name, context); });
}

IndexKey declared_element(const ddl::IndexElement& element, const TableDefinition& table, StatementContext& context) {
    IndexKey key{.descending = element.descending,
                 .nulls_first = element.nulls_first.value_or(element.descending),
                 .operator_class = element.operator_class};
    if (const auto* identifier = element.expression->as<ast::Identifier>()) {
        key.column = column_position(table, identifier->parts.back());
    } else {
        key.expression = stored_form(element.expression, table, context);
        require_immutable(*key.expression, table, "index expression");
    }
    if (!key.operator_class.empty() && !key.operator_class.ends_with("_ops")) {
        throw Error(SqlState::undefined_object, "operator class \"{}\" does not exist", key.operator_class);
    }
    return key;
}

void require_method(const ddl::CreateIndex& create) {
    if (std::ranges::count(index_methods, create.method, &IndexMethod::name) == 0) {
        throw Error(SqlState::undefined_object, "access method \"{}\" does not exist", create.method);
    }
    if (create.unique && create.method != "btree") {
        throw Error(SqlState::feature_not_supported, "access method \"{}\" does not support unique indexes",
                    create.method);
    }
}

void require_indexable(const Table& table) {
    if (!table.format) {
        throw Error(SqlState::wrong_object_type, "cannot create index on {} \"{}\"", noun_of(table), table.name);
    }
    if (!table.definition.is_postgres) {
        throw Error(SqlState::feature_not_supported, "CREATE INDEX on ClickHouse table \"{}\" needs a TYPE", table.name)
            .with_hint("Add a skip index, as in CREATE INDEX name ON table (column) TYPE minmax.");
    }
}

}  // namespace

void add_key(TableKey key, const Table& table, StatementContext& context) {
    if (key.keys.size() + key.included.size() > max_index_columns) {
        throw Error(SqlState::program_limit_exceeded, "cannot use more than {} columns in an index", max_index_columns);
    }
    for (const IndexKey& element : key.keys) {
        if (!element.expression && travels_as(table.definition.columns[element.column].type) == Oid::json) {
            throw Error(SqlState::undefined_object, "data type json has no default operator class");
        }
    }
    const DatabasePtr schema = context.transaction.snapshot().database_of(table);
    key.name = key.name.empty() ? chosen_name(key, table, *schema, context) : key.name;
    claim_name(*schema, {key.name}, false, context);
    TableDefinition definition = table.definition;
    key.number = key.number == 0 ? new_member_number(definition.constraints) : key.number;
    definition.constraints.keys.push_back(key);
    validate_key(store_table(table, std::move(definition), context), key, context);
}

void drop_key(const TableKey& key, const Table& table, bool cascade, StatementContext& context) {
    drop_references(
        table.id, [&](const ForeignKey& foreign) { return foreign.referenced_key == key.number; },
        key.is_constraint() ? fmt::format("constraint {} on table {}", key.name, table.name) : "index " + key.name,
        cascade, context);
    TableDefinition definition = lock_again(table.id, context)->definition;
    std::erase_if(definition.constraints.keys, [&](const TableKey& other) { return other.number == key.number; });
    store_table(table, std::move(definition), context);
}

void rename_key(const TableKey& key, const ast::Name& name, const Table& table, StatementContext& context) {
    claim_name(*context.transaction.snapshot().database_of(table), {clipped(name), true, name.offset}, false, context);
    TableDefinition definition = table.definition;
    std::ranges::find(definition.constraints.keys, key.number, &TableKey::number)->name = clipped(name);
    store_table(table, std::move(definition), context);
}

std::pair<TablePtr, const TableKey*> lock_index(const ast::TableName& name, bool if_exists, StatementContext& context) {
    const Snapshot snapshot = context.transaction.snapshot();
    std::vector<DatabasePtr> schemas = snapshot.searched_schemas(context.query.database);
    schemas.insert(schemas.begin(), snapshot.temporary_database());
    for (const DatabasePtr& schema :
         name.database ? std::vector{snapshot.find_holder(*name.database, context.query.database)} : schemas) {
        if (const TablePtr table = schema ? find_indexed_table(snapshot, *schema, clipped(name.table)) : nullptr) {
            context.transaction.require(Privilege::alter, *table);
            TablePtr locked = lock_again(table->id, context);
            const std::vector<TableKey>& keys = locked->definition.constraints.keys;
            if (const auto key = std::ranges::find(keys, clipped(name.table), &TableKey::name); key != keys.end()) {
                return {std::move(locked), &*key};
            }
        }
    }
    if (!if_exists) {
        throw Error(SqlState::undefined_object, "index \"{}\" does not exist", name.table.text).at(name.table.offset);
    }
    context.notice_missing("index", name.table);
    return {};
}

Outcome run(const ddl::CreateIndex& create, StatementContext& context) {
    const TablePtr table = lock_relation(create.table, Privilege::alter, false, context);
    const TableDefinition& definition = table->definition;
    require_indexable(*table);
    require_method(create);
    TableKey key{.kind = create.unique ? TableKey::Kind::unique_index : TableKey::Kind::index,
                 .predicate = stored_form(create.predicate, definition, context),
                 .nulls_are_distinct = create.nulls_are_distinct,
                 .method = create.method};
    key.name = create.name ? clipped(*create.name) : "";
    for (const ddl::IndexElement& element : create.elements) {
        key.keys.push_back(declared_element(element, definition, context));
    }
    for (const ast::Name& name : create.included) {
        key.included.push_back(column_position(definition, name));
    }
    if (key.predicate) {
        bind_stored_condition(*key.predicate, definition);
        require_immutable(*key.predicate, definition, "index predicate");
    }
    if (!create.name ||
        claim_name(*context.transaction.snapshot().database_of(*table), {key.name}, create.if_not_exists, context)) {
        add_key(std::move(key), *table, context);
    }
    return {.tag = "CREATE INDEX"};
}

}  // namespace howdah::postgres
