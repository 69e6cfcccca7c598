// The relations about the indexes and the sequences of Postgres-style tables.
#include <fmt/format.h>

#include <set>

#include "catalog/catalog.h"
#include "catalog/postgres/relations.h"
#include "catalog/sequences.h"
#include "catalog/transaction.h"
#include "core/hash.h"

namespace howdah::postgres {
namespace {

/// Howdah's indexes need no operator classes: each method has one default, and each that is named is listed.
ObjectId operator_class_oid(const TableKey& key, const IndexKey& element) {
    return derived_oid | hash_bytes(key.method + " " + element.operator_class) % derived_oid;
}

template <typename Describe>
Value for_each_key(const TableKey& key, Describe describe) {
    Value::List numbers(key.keys.size());
    std::ranges::transform(key.keys, numbers.begin(),
                           [&](const IndexKey& element) { return Value::integer(describe(element)); });
    return Value::list(std::move(numbers));
}

Value column_numbers(const TableKey& key) {
    Value::List numbers =
        for_each_key(key, [](const IndexKey& one) { return one.expression ? 0 : one.column + 1; }).as_list();
    for (const std::size_t column : key.included) {
        numbers.push_back(Value::integer(column + 1));
    }
    return Value::list(std::move(numbers));
}

Value expressions_of(const TableKey& key, const TableDefinition& table, const SqlText& text) {
    std::vector<std::string> expressions;
    for (const IndexKey& element : key.keys) {
        if (element.expression) {
            expressions.push_back(text.expression(*element.expression, table));
        }
    }
    return expressions.empty() ? Value() : Value::string(fmt::to_string(fmt::join(expressions, ", ")));
}

void pg_index(const Scene& scene, Rows& rows) {
    for (const auto& [relation, key, oid] : scene.indexes()) {
        const TableDefinition& table = relation.table->definition;
        const auto collation = [&](const IndexKey& element) {
            return element.expression ? no_object
                                      : storage_of(travels_as(table.columns[element.column].type)).collation;
        };
        rows.add(
            {{"indexrelid", oid},
             {"indrelid", relation.table->id},
             {"indnatts", key->keys.size() + key->included.size()},
             {"indnkeyatts", key->keys.size()},
             {"indisunique", key->is_unique()},
             {"indnullsnotdistinct", !key->nulls_are_distinct},
             {"indisprimary", key->kind == TableKey::Kind::primary_key},
             {"indimmediate", key->deferral == Deferral::not_deferrable},
             {"indisvalid", true},
             {"indisready", true},
             {"indislive", true},
             {"indkey", column_numbers(*key)},
             {"indcollation", for_each_key(*key, collation)},
             {"indclass", for_each_key(*key, std::bind_front(operator_class_oid, *key))},
             {"indoption",
              for_each_key(*key,
                           [](const IndexKey& one) { return (one.descending ? 1 : 0) | (one.nulls_first ? 2 : 0); })},
             {"indexprs", expressions_of(*key, table, scene.text())},
             {"indpred", key->predicate ? Value::string(scene.text().expression(*key->predicate, table)) : Value()}});
    }
}

void pg_opclass(const Scene& scene, Rows& rows) {
    std::set<ObjectId> listed;
    for (const Index& index : scene.indexes()) {
        for (const IndexKey& element : index.key->keys) {
            if (const ObjectId oid = operator_class_oid(*index.key, element); listed.insert(oid).second) {
                rows.add({{"oid", oid},
                          {"opcmethod", index_method_oid(index.key->method)},
                          {"opcname", element.operator_class.empty() ? "default_ops" : element.operator_class},
                          {"opcnamespace", pg_catalog_schema},
                          {"opcowner", default_user},
                          {"opcdefault", element.operator_class.empty()}});
            }
        }
    }
}

void pg_indexes(const Scene& scene, Rows& rows) {
    for (const auto& [relation, key, oid] : scene.indexes()) {
        rows.add({{"schemaname", relation.schema_name},
                  {"tablename", relation.table->name},
                  {"indexname", key->name},
                  {"indexdef", scene.text().index(*key, *relation.table)}});
    }
}

/// Of the statistics, none is kept.
void pg_stat_user_indexes(const Scene& scene, Rows& rows) {
    for (const auto& [relation, key, oid] : scene.indexes()) {
        rows.add({{"relid", relation.table->id},
                  {"indexrelid", oid},
                  {"schemaname", relation.schema_name},
                  {"relname", relation.table->name},
                  {"indexrelname", key->name}});
    }
}

Oid type_of(const SequenceDefinition& sequence) {
    return travels_as(Type::integer(true, sequence.bytes));
}

void pg_sequence(const Scene& scene, Rows& rows) {
    for (const Relation& relation : scene.relations("S")) {
        const SequenceDefinition& sequence = relation.table->definition.sequence.value();
        rows.add({{"seqrelid", relation.table->id},
                  {"seqtypid", type_of(sequence)},
                  {"seqstart", sequence.start},
                  {"seqincrement", sequence.increment},
                  {"seqmax", sequence.maximum},
                  {"seqmin", sequence.minimum},
                  {"seqcache", sequence.cache},
                  {"seqcycle", sequence.cycles}});
    }
}

void pg_sequences(const Scene& scene, Rows& rows) {
    for (const Relation& relation : scene.relations("S")) {
        const SequenceDefinition& sequence = relation.table->definition.sequence.value();
        const SequenceValue value = scene.transaction.catalog().sequences().value(*relation.table);
        rows.add({{"schemaname", relation.schema_name},
                  {"sequencename", relation.table->name},
                  {"sequenceowner", relation.owner->name},
                  {"data_type", type_of(sequence)},
                  {"start_value", sequence.start},
                  {"min_value", sequence.minimum},
                  {"max_value", sequence.maximum},
                  {"increment_by", sequence.increment},
                  {"cycle", sequence.cycles},
                  {"cache_size", sequence.cache},
                  {"last_value", value.is_called ? Value::integer(value.last) : Value()}});
    }
}

/// As in PostgreSQL, without those of identity columns.
void sequences(const Scene& scene, Rows& rows) {
    for (const Relation& relation : scene.relations("S")) {
        const SequenceDefinition& sequence = relation.table->definition.sequence.value();
        const auto is_its_identity = [&](const ColumnDefinition& column) {
            return column.owned_sequence == relation.table->id && column.identity != Identity::none;
        };
        if (std::ranges::any_of(scene.snapshot.needing(relation.table->id), [&](const TablePtr& table) {
                return std::ranges::any_of(table->definition.columns, is_its_identity);
            })) {
            continue;
        }
        rows.add({{"sequence_catalog", scene.viewer.database},
                  {"sequence_schema", relation.schema_name},
                  {"sequence_name", relation.table->name},
                  {"data_type", format_type(type_of(sequence))},
                  {"numeric_precision", 8 * sequence.bytes},
                  {"numeric_precision_radix", 2},
                  {"numeric_scale", 0},
                  {"start_value", std::to_string(sequence.start)},
                  {"minimum_value", std::to_string(sequence.minimum)},
                  {"maximum_value", std::to_string(sequence.maximum)},
                  {"increment", std::to_string(sequence.increment)},
                  {"cycle_option", yes_or_no(sequence.cycles)}});
    }
}

}  // namespace

std::vector<Index> Scene::indexes() const {
    std::vector<Index> all;
    for (const Relation& each : relations()) {
        for (const TableKey& key : each.table->definition.constraints.keys) {
            all.push_back({each, &key, index_oid(*each.table, key)});
        }
    }
    return all;
}

ObjectId index_method_oid(std::string_view method) {
    return std::ranges::find(index_methods, method, &IndexMethod::name)->oid;
}

std::vector<Filler> index_fillers() {
    return {{"pg_index", pg_index},
            {"pg_indexes", pg_indexes},
            {"pg_opclass", pg_opclass},
            {"pg_sequence", pg_sequence},
            {"pg_sequences", pg_sequences},
            {"pg_stat_all_indexes", pg_stat_user_indexes},
            {"pg_stat_user_indexes", pg_stat_user_indexes},
            {"sequences", sequences}};
}

}  // namespace howdah::postgres
