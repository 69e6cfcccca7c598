// The SQL standard's views of schemas, tables and columns.
#include <fmt/format.h>

#include "catalog/postgres/relations.h"

namespace howdah::postgres {
namespace {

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
        default: return number_if(oid == Oid::numeric && type.precision() > 0, type.precision());
    }
}

void schemata(const Scene& scene, Rows& rows) {
    for (const auto& [id, name, holder] : scene.schemas()) {
        rows.add({{"catalog_name", scene.viewer.database},
                  {"schema_name", name},
                  {"schema_owner", scene.owner(holder->owner)->name}});
    }
}

/// The standard knows neither sequences as relations, nor materialized views that REFRESH fills.
std::vector<Relation> standard_relations(const Scene& scene) {
    std::vector<Relation> relations = scene.relations();
    std::erase_if(relations, [](const Relation& relation) {
        return relation.kind() == "S" || (relation.kind() == "m" && relation.table->definition.is_postgres);
    });
    return relations;
}

Value datetime_precision(const Type& type) {
    constexpr int microseconds = 6;
    if (type.id() == TypeId::time || type.id() == TypeId::postgres_interval) {
        return Value::integer(type.time_precision().value_or(microseconds));
    }
    return number_if(type.is_date() || type.is_date_time(), type.time_precision().value_or(type.scale()));
}

/// The schema and the name of a type, as pg_type has them.
std::pair<std::string_view, std::string> underlying_type(const Scene& scene, const Type& type) {
    const bool is_array = type.id() == TypeId::array;
    if (const DeclaredName* declared = (is_array ? type.element() : type).declared_name()) {
        const ObjectPtr stored = scene.snapshot.find_object(static_cast<ObjectId>(declared->oid));
        const ObjectPtr holder = stored ? scene.snapshot.find_object(stored->parent) : nullptr;
        return {holder ? scene.schema(std::static_pointer_cast<const Database>(holder)).name : "public",
                (is_array ? "_" : "") + declared->name};
    }
    return {"pg_catalog", type_name(travels_as(type))};
}

void tables(const Scene& scene, Rows& rows) {
    for (const Relation& relation : standard_relations(scene)) {
        rows.add({{"table_catalog", scene.viewer.database},
                  {"table_schema", relation.schema_name},
                  {"table_name", relation.table->name},
                  {"table_type", relation.table->is_temporary ? "LOCAL TEMPORARY"
                                 : relation.kind() == "r"     ? "BASE TABLE"
                                                              : "VIEW"},
                  {"is_insertable_into", yes_or_no(relation.table->definition.kind == TableKind::table)},
                  {"is_typed", "NO"}});
    }
}

void add_column(const Scene& scene, const Relation& relation, std::size_t position, Rows& rows) {
    const ColumnDefinition& column = relation.table->definition.columns[position - 1];
    const Type& type = column.type;
    const Oid oid = travels_as(type);
    const Value precision = numeric_precision(type);
    const std::optional<std::string> value = scene.text().default_of(column, relation.table->definition);
    const Value expression = value ? Value::string(*value) : Value();
    const auto [udt_schema, udt_name] = underlying_type(scene, type);
    const TablePtr counter =
        column.identity != Identity::none ? scene.snapshot.find_table(column.owned_sequence) : nullptr;
    const SequenceDefinition sequence = counter ? counter->definition.sequence.value() : SequenceDefinition();
    const auto of_identity = [&](const auto& said) { return counter ? Value::string(fmt::to_string(said)) : Value(); };
    rows.add({{"table_catalog", scene.viewer.database},
              {"table_schema", relation.schema_name},
              {"table_name", relation.table->name},
              {"column_name", column.name},
              {"ordinal_position", position},
              {"column_default", is_generated(column) ? Value() : expression},
              {"is_nullable", yes_or_no(type.is_nullable())},
              {"data_type", element_of(oid)                   ? "ARRAY"
                            : type.declared_name() != nullptr ? "USER-DEFINED"
                                                              : format_type(oid)},
              {"character_maximum_length", number_if(type.max_length() > 0, type.max_length())},
              {"numeric_precision", precision},
              {"numeric_precision_radix",
               number_if(!precision.is_null() || oid == Oid::numeric, oid == Oid::numeric ? 10 : 2)},
              {"numeric_scale", number_if(!precision.is_null() && !type.is_float(), type.scale())},
              {"datetime_precision", datetime_precision(type)},
              {"udt_catalog", scene.viewer.database},
              {"udt_schema", udt_schema},
              {"udt_name", udt_name},
              {"dtd_identifier", std::to_string(position)},
              {"is_self_referencing", "NO"},
              {"is_identity", yes_or_no(counter != nullptr)},
              {"identity_generation", of_identity(column.identity == Identity::always ? "ALWAYS" : "BY DEFAULT")},
              {"identity_start", of_identity(sequence.start)},
              {"identity_increment", of_identity(sequence.increment)},
              {"identity_maximum", of_identity(sequence.maximum)},
              {"identity_minimum", of_identity(sequence.minimum)},
              {"identity_cycle", yes_or_no(sequence.cycles)},
              {"is_generated", is_generated(column) ? "ALWAYS" : "NEVER"},
              {"generation_expression", is_generated(column) ? expression : Value()},
              {"is_updatable", yes_or_no(relation.table->definition.kind == TableKind::table)}});
}

void columns(const Scene& scene, Rows& rows) {
    for (const Relation& relation : standard_relations(scene)) {
        for (std::size_t position = 1; position <= relation.table->definition.columns.size(); ++position) {
            add_column(scene, relation, position, rows);
        }
    }
}

void views(const Scene& scene, Rows& rows) {
    for (const Relation& relation : standard_relations(scene)) {
        if (relation.kind() != "r") {
            rows.add({{"table_catalog", scene.viewer.database},
                      {"table_schema", relation.schema_name},
                      {"table_name", relation.table->name},
                      {"view_definition",
                       relation.table->system != nullptr ? "" : " " + scene.text().view_query(*relation.table) + ";"},
                      {"check_option", "NONE"},
                      {"is_updatable", "NO"},
                      {"is_insertable_into", "NO"}});
        }
    }
}

}  // namespace

std::vector<Filler> information_schema_fillers() {
    return {{"columns", columns}, {"schemata", schemata}, {"tables", tables}, {"views", views}};
}

}  // namespace howdah::postgres
