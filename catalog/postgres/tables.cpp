// The relations about tables, views and their columns. Expressions are kept as SQL text, where PostgreSQL has trees.
// A sorting key allows duplicates, so it is shown as an option of its table, and never as an index or a constraint.
#include <fmt/core.h>

#include <set>

#include "catalog/postgres/relations.h"
#include "core/hash.h"
#include "sql/printer.h"

namespace howdah::postgres {
namespace {

constexpr ObjectId heap_method = 2;
constexpr std::uint64_t page_bytes = 8192;
/// A table's engine is shown as its access method.
ObjectId engine_oid(const TableDefinition& definition) {
    if (definition.is_postgres) {
        return definition.layout ? heap_method : no_object;
    }
    return definition.storage.engine ? derived_oid | hash_bytes(definition.storage.engine->text) % derived_oid
                                     : no_object;
}

struct Extent {
    std::uint64_t rows = 0;
    std::uint64_t bytes = 0;
};

Extent extent_of(const Scene& scene, const Table& table) {
    Extent extent;
    for (const StoredPartPtr& part : table.format ? scene.snapshot.parts(table) : StoredParts()) {
        extent.rows += part->row_count;
        extent.bytes += part->bytes;
    }
    return extent;
}

/// CREATE refuses each of these, so a dump cannot bring such a table back as a Postgres-style one.
Value options_of(const TableDefinition& table) {
    const ast::Storage& storage = table.storage;
    Value::List options;
    const auto add = [&](std::string_view name, std::string_view value) {
        options.push_back(Value::string(fmt::format("{}={}", name, value)));
    };
    if (!storage.engine_arguments.empty()) {
        add("engine_arguments", "(" + to_sql(storage.engine_arguments) + ")");
    }
    for (const auto& [name, key] : {std::pair{"partition_by", storage.partition_by},
                                    {"primary_key", storage.primary_key},
                                    {"order_by", storage.order_by}}) {
        if (key) {
            add(name, to_sql(*key));
        }
    }
    if (!storage.ttl.empty()) {
        add("ttl", to_sql(storage.ttl));
    }
    for (const ast::Setting& setting : storage.settings) {
        add(setting.name.text, setting.value.value_or("DEFAULT"));
    }
    if (options.empty() && !table.is_postgres && table.kind != TableKind::system && table.engine() != "View") {
        add("engine", table.engine());
    }
    return options.empty() ? Value() : Value::list(std::move(options));
}

/// PostgreSQL keeps them by triggers at both ends, and psql looks for them only in a table that has triggers.
bool has_foreign_keys(const Scene& scene, const Table& table) {
    const auto has_own = [](const TablePtr& other) { return !other->definition.constraints.foreign_keys.empty(); };
    return !table.definition.constraints.foreign_keys.empty() ||
           (table.format && std::ranges::any_of(scene.snapshot.needing(table.id), has_own));
}

void pg_class(const Scene& scene, Rows& rows) {
    for (const Relation& relation : scene.relations()) {
        const Table& table = *relation.table;
        const TableDefinition& definition = table.definition;
        const Extent extent = extent_of(scene, table);
        rows.add({{"oid", table.id},
                  {"relname", table.name},
                  {"relnamespace", relation.schema},
                  {"relowner", relation.owner->id},
                  {"relam", engine_oid(definition)},
                  {"relfilenode", table.format ? table.id : no_object},
                  {"relpages", (extent.bytes + page_bytes - 1) / page_bytes},
                  {"reltuples", Value::real(table.format ? static_cast<double>(extent.rows) : -1)},
                  {"relpersistence", table.is_temporary   ? "t"
                                     : definition.durable ? "p"
                                                          : "u"},
                  {"relhasindex", !definition.constraints.keys.empty()},
                  {"relhastriggers", has_foreign_keys(scene, table)},
                  {"relkind", relation.kind()},
                  {"relnatts", definition.columns.size()},
                  {"relchecks", definition.storage.checks.size() + definition.constraints.checks.size()},
                  {"relhasrules", !definition.view_query.empty()},
                  {"relispopulated", definition.is_populated},
                  {"relreplident", relation.kind() == "v" || definition.sequence ? "n" : "d"},
                  {"relacl", access_list(scene, relation)},
                  {"reloptions", options_of(definition)}});
    }
    for (const auto& [relation, key, oid] : scene.indexes()) {
        rows.add({{"oid", oid},
                  {"relname", key->name},
                  {"relnamespace", relation.schema},
                  {"relowner", relation.owner->id},
                  {"relam", index_method_oid(key->method)},
                  {"relpersistence", relation.table->is_temporary ? "t" : "p"},
                  {"relkind", "i"},
                  {"relnatts", key->keys.size() + key->included.size()},
                  {"relispopulated", true},
                  {"relreplident", "n"}});
    }
}

void pg_am(const Scene& scene, Rows& rows) {
    rows.add({{"oid", heap_method}, {"amname", "heap"}, {"amtype", "t"}});
    for (const auto& [name, oid] : index_methods) {
        rows.add({{"oid", oid}, {"amname", name}, {"amtype", "i"}});
    }
    std::set<ObjectId> listed = {no_object, heap_method};
    for (const Relation& relation : scene.relations()) {
        const TableDefinition& definition = relation.table->definition;
        if (listed.insert(engine_oid(definition)).second) {
            rows.add({{"oid", engine_oid(definition)}, {"amname", definition.storage.engine->text}, {"amtype", "t"}});
        }
    }
}

void add_attribute(ObjectId relation, std::size_t position, const ColumnDefinition& column, Rows& rows) {
    const Oid type = travels_as(column.type);
    const TypeStorage storage = storage_of(type);
    rows.add({{"attrelid", relation},
              {"attname", column.name},
              {"atttypid", type},
              {"attstattarget", -1},
              {"attlen", type_size(type)},
              {"attnum", position},
              {"attndims", element_of(type).has_value()},
              {"attcacheoff", -1},
              {"atttypmod", type_modifier(column.type)},
              {"attbyval", storage.by_value},
              {"attalign", storage.alignment},
              {"attstorage", storage.strategy},
              {"attnotnull", !column.type.is_nullable()},
              {"atthasdef", column.default_expression && column.identity == Identity::none},
              {"attidentity", column.identity == Identity::none     ? ""
                              : column.identity == Identity::always ? "a"
                                                                    : "d"},
              {"attgenerated", is_generated(column) ? "s" : ""},
              {"attislocal", true},
              {"attcollation", storage.collation}});
}

void pg_attribute(const Scene& scene, Rows& rows) {
    for (const Relation& relation : scene.relations()) {
        std::size_t position = 0;
        for (const ColumnDefinition& column : relation.table->definition.columns) {
            add_attribute(relation.table->id, ++position, column, rows);
        }
    }
    for (const auto& [relation, key, oid] : scene.indexes()) {
        const std::vector<ColumnDefinition>& columns = relation.table->definition.columns;
        std::size_t position = 0;
        const auto add = [&](const std::string& name, const Type& type) {
            add_attribute(oid, ++position, {name, type.nullable()}, rows);
        };
        for (const IndexKey& element : key->keys) {
            element.expression ? add("expr", TypeId::string)
                               : add(columns[element.column].name, columns[element.column].type);
        }
        for (const std::size_t column : key->included) {
            add(columns[column].name, columns[column].type);
        }
    }
}

void pg_attrdef(const Scene& scene, Rows& rows) {
    for (const Relation& relation : scene.relations()) {
        const Table& table = *relation.table;
        for (std::size_t position = 1; position <= table.definition.columns.size(); ++position) {
            if (const auto value = scene.text().default_of(table.definition.columns[position - 1], table.definition)) {
                rows.add({{"oid", member_oid(table, position)},
                          {"adrelid", table.id},
                          {"adnum", position},
                          {"adbin", *value}});
            }
        }
    }
}

/// pg_dump takes the last character for a semicolon.
std::string definition_of(const Scene& scene, const Table& view) {
    return view.definition.view_query.empty() ? "" : " " + scene.text().view_query(view) + ";";
}

void pg_rewrite(const Scene& scene, Rows& rows) {
    for (const Relation& relation : scene.relations()) {
        if (const Table& table = *relation.table; !table.definition.view_query.empty()) {
            rows.add({{"oid", member_oid(table, 0)},
                      {"rulename", "_RETURN"},
                      {"ev_class", table.id},
                      {"ev_type", "1"},
                      {"ev_enabled", "O"},
                      {"is_instead", true},
                      {"ev_qual", "<>"},
                      {"ev_action", definition_of(scene, table)}});
        }
    }
}

void pg_tables(const Scene& scene, Rows& rows) {
    for (const Relation& relation : scene.relations("r")) {
        rows.add({{"schemaname", relation.schema_name},
                  {"tablename", relation.table->name},
                  {"tableowner", relation.owner->name},
                  {"hasindexes", !relation.table->definition.constraints.keys.empty()},
                  {"hasrules", false},
                  {"hastriggers", false},
                  {"rowsecurity", false}});
    }
}

void pg_views(const Scene& scene, Rows& rows) {
    for (const Relation& relation : scene.relations("v")) {
        rows.add({{"schemaname", relation.schema_name},
                  {"viewname", relation.table->name},
                  {"viewowner", relation.owner->name},
                  {"definition", definition_of(scene, *relation.table)}});
    }
}

void pg_matviews(const Scene& scene, Rows& rows) {
    for (const Relation& relation : scene.relations("m")) {
        rows.add({{"schemaname", relation.schema_name},
                  {"matviewname", relation.table->name},
                  {"matviewowner", relation.owner->name},
                  {"hasindexes", !relation.table->definition.constraints.keys.empty()},
                  {"ispopulated", relation.table->definition.is_populated},
                  {"definition", definition_of(scene, *relation.table)}});
    }
}

/// Of the statistics, only the count of rows is known. The others are NULL.
void pg_stat_user_tables(const Scene& scene, Rows& rows) {
    for (const Relation& relation : scene.relations()) {
        if (const Table& table = *relation.table; table.format) {
            rows.add({{"relid", table.id},
                      {"schemaname", relation.schema_name},
                      {"relname", table.name},
                      {"n_live_tup", extent_of(scene, table).rows}});
        }
    }
}

void pg_statio_all_tables(const Scene& scene, Rows& rows) {
    for (const Relation& relation : scene.relations()) {
        if (const Table& table = *relation.table; table.format) {
            rows.add({{"relid", table.id}, {"schemaname", relation.schema_name}, {"relname", table.name}});
        }
    }
}

}  // namespace

bool is_generated(const ColumnDefinition& column) {
    return column.default_kind == ast::DefaultKind::materialized || column.default_kind == ast::DefaultKind::alias;
}

std::vector<Filler> table_fillers() {
    return {{"pg_am", pg_am},
            {"pg_attrdef", pg_attrdef},
            {"pg_attribute", pg_attribute},
            {"pg_class", pg_class},
            {"pg_matviews", pg_matviews},
            {"pg_rewrite", pg_rewrite},
            {"pg_stat_all_tables", pg_stat_user_tables},
            {"pg_stat_user_tables", pg_stat_user_tables},
            {"pg_statio_all_tables", pg_statio_all_tables},
            {"pg_tables", pg_tables},
            {"pg_views", pg_views}};
}

}  // namespace howdah::postgres
