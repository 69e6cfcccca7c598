// The SQL standard's views of schemas, tables and columns.
#include "catalog/postgres/relations.h"
#include "sql/printer.h"

namespace howdah::postgres {
namespace {

std::string_view yes_or_no(bool value) {
    return value ? "YES" : "NO";
}

Value number_if(bool applies, std::int64_t number) {
    return applies ? Value::integer(number) : Value();
}

/// In decimal digits for numeric, and in bits for the other numbers.
Value numeric_precision(const Type& type) {
    switch (const Oid oid = travels_as(type)) {
        case Oid::int2:
        case Oid::int4:
        case Oid::int8: return Value::integer(Int128{8} * type_size(oid));
        case Oid::float4: return Value::integer(24);
        case Oid::float8: return Value::integer(53);
        default: return number_if(type.id() == TypeId::decimal, type.precision());
    }
}

void schemata(const Scene& scene, Rows& rows) {
    for (const auto& [id, name] : scene.schemas()) {
        rows.add({{"catalog_name", scene.viewer.database},
                  {"schema_name", name},
                  {"schema_owner", scene.owner(default_user)->name}});
    }
}

void tables(const Scene& scene, Rows& rows) {
    for (const Relation& relation : scene.relations()) {
        rows.add({{"table_catalog", scene.viewer.database},
                  {"table_schema", relation.schema_name},
                  {"table_name", relation.table->name},
                  {"table_type", relation.kind() == "r" ? "BASE TABLE" : "VIEW"},
                  {"is_insertable_into", yes_or_no(relation.table->definition.kind == TableKind::table)},
                  {"is_typed", "NO"}});
    }
}

void add_column(const Scene& scene, const Relation& relation, std::size_t position, Rows& rows) {
    const ColumnDefinition& column = relation.table->definition.columns[position - 1];
    const Type& type = column.type;
    const Oid oid = travels_as(type);
    const Value precision = numeric_precision(type);
    const Value expression = column.default_expression ? Value::string(to_sql(*column.default_expression)) : Value();
    rows.add({{"table_catalog", scene.viewer.database},
              {"table_schema", relation.schema_name},
              {"table_name", relation.table->name},
              {"column_name", column.name},
              {"ordinal_position", position},
              {"column_default", is_generated(column) ? Value() : expression},
              {"is_nullable", yes_or_no(type.is_nullable())},
              {"data_type", element_of(oid) ? "ARRAY" : format_type(oid)},
              {"character_maximum_length", number_if(type.max_length() > 0, type.max_length())},
              {"numeric_precision", precision},
              {"numeric_precision_radix",
               number_if(!precision.is_null() || oid == Oid::numeric, oid == Oid::numeric ? 10 : 2)},
              {"numeric_scale", number_if(!precision.is_null() && !type.is_float(), type.scale())},
              {"datetime_precision", number_if(type.is_date() || type.is_date_time(), type.scale())},
              {"udt_catalog", scene.viewer.database},
              {"udt_schema", "pg_catalog"},
              {"udt_name", type_name(oid)},
              {"dtd_identifier", std::to_string(position)},
              {"is_self_referencing", "NO"},
              {"is_identity", "NO"},
              {"identity_cycle", "NO"},
              {"is_generated", is_generated(column) ? "ALWAYS" : "NEVER"},
              {"generation_expression", is_generated(column) ? expression : Value()},
              {"is_updatable", yes_or_no(relation.table->definition.kind == TableKind::table)}});
}

void columns(const Scene& scene, Rows& rows) {
    for (const Relation& relation : scene.relations()) {
        for (std::size_t position = 1; position <= relation.table->definition.columns.size(); ++position) {
            add_column(scene, relation, position, rows);
        }
    }
}

void views(const Scene& scene, Rows& rows) {
    for (const Relation& relation : scene.relations()) {
        if (relation.kind() != "r") {
            rows.add({{"table_catalog", scene.viewer.database},
                      {"table_schema", relation.schema_name},
                      {"table_name", relation.table->name},
                      {"view_definition", relation.table->definition.view_query},
                      {"check_option", "NONE"},
                      {"is_updatable", "NO"},
                      {"is_insertable_into", "NO"}});
        }
    }
}

void table_constraints(const Scene& scene, Rows& rows) {
    for (const Relation& relation : scene.relations()) {
        for (const ast::CheckDeclaration& check : relation.table->definition.storage.checks) {
            rows.add({{"constraint_catalog", scene.viewer.database},
                      {"constraint_schema", relation.schema_name},
                      {"constraint_name", check.name.text},
                      {"table_catalog", scene.viewer.database},
                      {"table_schema", relation.schema_name},
                      {"table_name", relation.table->name},
                      {"constraint_type", "CHECK"},
                      {"is_deferrable", "NO"},
                      {"initially_deferred", "NO"},
                      {"enforced", "YES"}});
        }
    }
}

void check_constraints(const Scene& scene, Rows& rows) {
    for (const Relation& relation : scene.relations()) {
        for (const ast::CheckDeclaration& check : relation.table->definition.storage.checks) {
            rows.add({{"constraint_catalog", scene.viewer.database},
                      {"constraint_schema", relation.schema_name},
                      {"constraint_name", check.name.text},
                      {"check_clause", to_sql(*check.condition)}});
        }
    }
}

}  // namespace

std::vector<Filler> information_schema_fillers() {
    return {{"check_constraints", check_constraints}, {"columns", columns}, {"schemata", schemata},
            {"table_constraints", table_constraints}, {"tables", tables},   {"views", views}};
}

}  // namespace howdah::postgres
