// The relations about tables, views and their columns. Expressions are kept as SQL text, where PostgreSQL has trees.
// A sorting key allows duplicates, so it is shown as an option of its table, and never as an index or a constraint.
#include <fmt/core.h>

#include <set>

#include "catalog/postgres/relations.h"
#include "core/hash.h"
#include "sql/printer.h"

namespace howdah::postgres {
namespace {

constexpr ObjectId pg_class_oid = 1259;
constexpr std::uint64_t page_bytes = 8192;
/// OIDs that are derived and not stored have this bit.
constexpr ObjectId derived_oid = 1 << 30;

/// The OID of a table's default or constraint, from its position among them.
ObjectId member_oid(const Table& table, std::size_t position) {
    return derived_oid | (table.id * 4096 + position) % derived_oid;
}

/// A table's engine is shown as its access method.
ObjectId engine_oid(const TableDefinition& definition) {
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

Value options_of(const ast::Storage& storage) {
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
    return options.empty() ? Value() : Value::list(std::move(options));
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
                  {"relpersistence", definition.durable ? "p" : "u"},
                  {"relkind", relation.kind()},
                  {"relnatts", definition.columns.size()},
                  {"relchecks", definition.storage.checks.size()},
                  {"relhasrules", !definition.view_query.empty()},
                  {"relispopulated", true},
                  {"relreplident", relation.kind() == "v" ? "n" : "d"},
                  {"relacl", access_list(scene, relation)},
                  {"reloptions", options_of(definition.storage)}});
    }
}

void pg_am(const Scene& scene, Rows& rows) {
    std::set<ObjectId> listed = {no_object};
    for (const Relation& relation : scene.relations()) {
        const TableDefinition& definition = relation.table->definition;
        if (listed.insert(engine_oid(definition)).second) {
            rows.add({{"oid", engine_oid(definition)}, {"amname", definition.storage.engine->text}, {"amtype", "t"}});
        }
    }
}

void pg_attribute(const Scene& scene, Rows& rows) {
    for (const Relation& relation : scene.relations()) {
        int position = 0;
        for (const ColumnDefinition& column : relation.table->definition.columns) {
            const Oid type = travels_as(column.type);
            const TypeStorage storage = storage_of(type);
            rows.add({{"attrelid", relation.table->id},
                      {"attname", column.name},
                      {"atttypid", type},
                      {"attstattarget", -1},
                      {"attlen", type_size(type)},
                      {"attnum", ++position},
                      {"attndims", element_of(type).has_value()},
                      {"attcacheoff", -1},
                      {"atttypmod", type_modifier(column.type)},
                      {"attbyval", storage.by_value},
                      {"attalign", storage.alignment},
                      {"attstorage", storage.strategy},
                      {"attnotnull", !column.type.is_nullable()},
                      {"atthasdef", column.default_expression != nullptr},
                      {"attgenerated", is_generated(column) ? "s" : ""},
                      {"attislocal", true},
                      {"attcollation", storage.collation}});
        }
    }
}

void pg_attrdef(const Scene& scene, Rows& rows) {
    for (const Relation& relation : scene.relations()) {
        const Table& table = *relation.table;
        for (std::size_t position = 1; position <= table.definition.columns.size(); ++position) {
            if (const ast::ExpressionPtr& expression = table.definition.columns[position - 1].default_expression) {
                rows.add({{"oid", member_oid(table, position)},
                          {"adrelid", table.id},
                          {"adnum", position},
                          {"adbin", to_sql(*expression)}});
            }
        }
    }
}

void pg_constraint(const Scene& scene, Rows& rows) {
    for (const Relation& relation : scene.relations()) {
        std::size_t position = 0;
        for (const ast::CheckDeclaration& check : relation.table->definition.storage.checks) {
            rows.add({{"oid", member_oid(*relation.table, ++position)},
                      {"conname", check.name.text},
                      {"connamespace", relation.schema},
                      {"contype", "c"},
                      {"convalidated", true},
                      {"conrelid", relation.table->id},
                      {"confupdtype", " "},
                      {"confdeltype", " "},
                      {"confmatchtype", " "},
                      {"conislocal", true},
                      {"conbin", fmt::format("CHECK ({})", to_sql(*check.condition))}});
        }
    }
}

void pg_description(const Scene& scene, Rows& rows) {
    for (const Relation& relation : scene.relations()) {
        auto add = [&, position = 0](const std::string& comment) mutable {
            if (!comment.empty()) {
                rows.add({{"objoid", relation.table->id},
                          {"classoid", pg_class_oid},
                          {"objsubid", position},
                          {"description", comment}});
            }
            ++position;
        };
        add(relation.table->definition.comment);
        for (const ColumnDefinition& column : relation.table->definition.columns) {
            add(column.comment);
        }
    }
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
                      {"ev_action", table.definition.view_query}});
        }
    }
}

void pg_depend(const Scene& scene, Rows& rows) {
    for (const Relation& relation : scene.relations()) {
        for (const ObjectId needed : relation.table->depends_on) {
            rows.add({{"classid", pg_class_oid},
                      {"objid", relation.table->id},
                      {"refclassid", pg_class_oid},
                      {"refobjid", needed},
                      {"deptype", "n"}});
        }
    }
}

std::vector<Relation> of_kind(const Scene& scene, std::string_view kind) {
    std::vector<Relation> relations = scene.relations();
    std::erase_if(relations, [&](const Relation& relation) { return relation.kind() != kind; });
    return relations;
}

void pg_tables(const Scene& scene, Rows& rows) {
    for (const Relation& relation : of_kind(scene, "r")) {
        rows.add({{"schemaname", relation.schema_name},
                  {"tablename", relation.table->name},
                  {"tableowner", relation.owner->name},
                  {"hasindexes", false},
                  {"hasrules", false},
                  {"hastriggers", false},
                  {"rowsecurity", false}});
    }
}

void pg_views(const Scene& scene, Rows& rows) {
    for (const Relation& relation : of_kind(scene, "v")) {
        rows.add({{"schemaname", relation.schema_name},
                  {"viewname", relation.table->name},
                  {"viewowner", relation.owner->name},
                  {"definition", relation.table->definition.view_query}});
    }
}

void pg_matviews(const Scene& scene, Rows& rows) {
    for (const Relation& relation : of_kind(scene, "m")) {
        rows.add({{"schemaname", relation.schema_name},
                  {"matviewname", relation.table->name},
                  {"matviewowner", relation.owner->name},
                  {"hasindexes", false},
                  {"ispopulated", true},
                  {"definition", relation.table->definition.view_query}});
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

}  // namespace

bool is_generated(const ColumnDefinition& column) {
    return column.default_kind == ast::DefaultKind::materialized || column.default_kind == ast::DefaultKind::alias;
}

std::vector<Filler> table_fillers() {
    return {{"pg_am", pg_am},
            {"pg_attrdef", pg_attrdef},
            {"pg_attribute", pg_attribute},
            {"pg_class", pg_class},
            {"pg_constraint", pg_constraint},
            {"pg_depend", pg_depend},
            {"pg_description", pg_description},
            {"pg_matviews", pg_matviews},
            {"pg_rewrite", pg_rewrite},
            {"pg_stat_all_tables", pg_stat_user_tables},
            {"pg_stat_user_tables", pg_stat_user_tables},
            {"pg_tables", pg_tables},
            {"pg_views", pg_views}};
}

}  // namespace howdah::postgres
