// The relations that take in objects of every kind: comments and dependencies. And extensions.
#include "catalog/postgres/extensions.h"
#include "catalog/postgres/relations.h"

namespace howdah::postgres {
namespace {

// The OIDs of the relations that list each kind.
constexpr ObjectId type_class = 1247;
constexpr ObjectId relation_class = 1259;
constexpr ObjectId database_class = 1262;
constexpr ObjectId default_class = 2604;
constexpr ObjectId constraint_class = 2606;
constexpr ObjectId schema_class = 2615;
constexpr ObjectId rule_class = 2618;
constexpr ObjectId extension_class = 3079;

/// That of `plpgsql`.
constexpr ObjectId built_in_extension = 13'000;

struct Address {
    ObjectId kind = no_object;
    ObjectId oid = no_object;
    std::size_t column = 0;  // Counts from 1.
};

void describe(Rows& rows, const Address& object, const std::string& comment) {
    if (!comment.empty()) {
        rows.add(
            {{"objoid", object.oid}, {"classoid", object.kind}, {"objsubid", object.column}, {"description", comment}});
    }
}

void pg_description(const Scene& scene, Rows& rows) {
    for (const Relation& relation : scene.relations()) {
        Address address{relation_class, relation.table->id};
        describe(rows, address, relation.table->definition.comment);
        for (const ColumnDefinition& column : relation.table->definition.columns) {
            ++address.column;
            describe(rows, address, column.comment);
        }
    }
    for (const Constraint& constraint : scene.constraints()) {
        describe(rows, {constraint_class, constraint.oid}, constraint.comment);
    }
    for (const Index& index : scene.indexes()) {
        describe(rows, {relation_class, index.oid}, index.key->is_constraint() ? "" : index.key->comment);
    }
    for (const Namespace& schema : scene.schemas()) {
        // pg_dump takes any other comment on `public` for one that it must restore.
        describe(rows, {schema_class, schema.oid},
                 schema.oid == public_schema ? "standard public schema" : schema.holder->comment);
        for (const EnumTypePtr& type : scene.snapshot.types(*schema.holder)) {
            describe(rows, {type_class, type->id}, type->comment);
        }
    }
}

void pg_shdescription(const Scene& scene, Rows& rows) {
    for (const DatabasePtr& database : scene.snapshot.databases()) {
        if (!database->comment.empty()) {
            rows.add({{"objoid", database->id}, {"classoid", database_class}, {"description", database->comment}});
        }
    }
}

/// `how` is `n` if only CASCADE drops the object with what it needs, `a` if it goes unasked, `i` if it is a part,
/// and `e` if it belongs to an extension.
void depend(Rows& rows, const Address& object, const Address& needed, std::string_view how) {
    rows.add({{"classid", object.kind},
              {"objid", object.oid},
              {"objsubid", object.column},
              {"refclassid", needed.kind},
              {"refobjid", needed.oid},
              {"refobjsubid", needed.column},
              {"deptype", how}});
}

void add_column_dependencies(const Table& table, Rows& rows) {
    Address address{relation_class, table.id};
    for (const ColumnDefinition& column : table.definition.columns) {
        ++address.column;
        const Type& scalar = column.type.id() == TypeId::array ? column.type.element() : column.type;
        if (const DeclaredName* declared = scalar.declared_name()) {
            depend(rows, address, {type_class, static_cast<ObjectId>(declared->oid)}, "n");
        }
        if (column.owned_sequence != no_object) {
            depend(rows, {relation_class, column.owned_sequence}, address,
                   column.identity != Identity::none ? "i" : "a");
        }
        if (!table.definition.is_postgres || !column.default_expression || column.identity != Identity::none) {
            continue;
        }
        const Address value{default_class, member_oid(table, address.column)};
        depend(rows, value, address, is_generated(column) ? "i" : "a");
        for (const ObjectId sequence : sequences_used(column.default_expression)) {
            depend(rows, value, {relation_class, sequence}, "n");
        }
    }
}

void add_view_dependencies(const Scene& scene, const Table& view, Rows& rows) {
    const Address rule{rule_class, member_oid(view, 0)};
    const bool is_fed = view.definition.view_source != no_object;
    for (const ObjectId needed : view.depends_on) {
        depend(rows, is_fed ? Address{relation_class, view.id} : rule,
               {scene.snapshot.find_table(needed) || is_fed ? relation_class : type_class, needed}, "n");
    }
    if (!is_fed) {
        depend(rows, rule, {relation_class, view.id}, "i");
    }
}

void pg_depend(const Scene& scene, Rows& rows) {
    // pg_dump leaves out what belongs to a built-in extension, and so leaves out the schema `system`.
    depend(rows, {schema_class, system_schema}, {extension_class, built_in_extension}, "e");
    for (const Relation& relation : scene.relations()) {
        if (relation.schema == system_schema) {
            depend(rows, {relation_class, relation.table->id}, {extension_class, built_in_extension}, "e");
        }
        add_column_dependencies(*relation.table, rows);
        if (!relation.table->definition.view_query.empty()) {
            add_view_dependencies(scene, *relation.table, rows);
        }
    }
    for (const auto& [relation, key, oid] : scene.indexes()) {
        const Table& table = *relation.table;
        depend(rows, {relation_class, oid},
               key->is_constraint() ? Address{constraint_class, constraint_oid(table, *key)}
                                    : Address{relation_class, table.id},
               key->is_constraint() ? "i" : "a");
    }
    for (const Constraint& constraint : scene.constraints()) {
        const Address address{constraint_class, constraint.oid};
        for (const std::size_t column : constraint.columns) {
            depend(rows, address, {relation_class, constraint.relation.table->id, column + 1}, "a");
        }
        if (const ForeignKey* key = constraint.foreign_key) {
            for (const std::size_t column : key->referenced_columns) {
                depend(rows, address, {relation_class, key->referenced_table, column + 1}, "n");
            }
            const TablePtr referenced = scene.snapshot.find_table(key->referenced_table);
            depend(rows, address, {relation_class, index_oid(*referenced, {key->referenced_key})}, "n");
        }
    }
}

bool is_installed_here(const Scene& scene, const Extension& extension) {
    return is_installed(extension.name, *scene.snapshot.database({scene.viewer.database, true}));
}

void pg_extension(const Scene& scene, Rows& rows) {
    ObjectId oid = derived_oid;
    for (const Extension& extension : extensions) {
        const bool is_built_in = extension.name == "plpgsql";
        if (++oid; is_installed_here(scene, extension)) {
            rows.add({{"oid", is_built_in ? built_in_extension : oid},
                      {"extname", extension.name},
                      {"extowner", default_user},
                      {"extnamespace", is_built_in ? pg_catalog_schema : public_schema},
                      {"extrelocatable", !is_built_in},
                      {"extversion", extension.version}});
        }
    }
}

void pg_available_extensions(const Scene& scene, Rows& rows) {
    for (const Extension& extension : extensions) {
        rows.add({{"name", extension.name},
                  {"default_version", extension.version},
                  {"installed_version",
                   is_installed_here(scene, extension) ? Value::string(std::string(extension.version)) : Value()},
                  {"comment", extension.description}});
    }
}

}  // namespace

std::vector<Filler> object_fillers() {
    return {{"pg_available_extensions", pg_available_extensions},
            {"pg_depend", pg_depend},
            {"pg_description", pg_description},
            {"pg_extension", pg_extension},
            {"pg_shdescription", pg_shdescription}};
}

}  // namespace howdah::postgres
