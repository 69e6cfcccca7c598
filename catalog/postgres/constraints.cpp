// The relations about constraints, in pg_catalog and in information_schema.
#include <fmt/core.h>

#include "catalog/postgres/relations.h"
#include "sql/printer.h"

namespace howdah::postgres {
namespace {

std::vector<std::size_t> columns_in(const ast::Expression& expression, const TableDefinition& table) {
    std::vector<std::size_t> columns;
    const auto* identifier = expression.as<ast::Identifier>();
    for (std::size_t column = 0; identifier != nullptr && column < table.columns.size(); ++column) {
        if (table.columns[column].name == identifier->parts[0].text) {
            columns.push_back(column);
        }
    }
    for (const ast::ExpressionPtr& child : ast::children(expression)) {
        std::ranges::copy_if(columns_in(*child, table), std::back_inserter(columns),
                             [&](std::size_t column) { return std::ranges::count(columns, column) == 0; });
    }
    return columns;
}

std::vector<std::size_t> columns_in(const TableKey& key) {
    std::vector<std::size_t> columns(key.keys.size());
    std::ranges::transform(key.keys, columns.begin(), &IndexKey::column);
    return columns;
}

void list_constraints(const Relation& relation, const SqlText& text, std::vector<Constraint>& all) {
    const Table& table = *relation.table;
    const TableDefinition& definition = table.definition;
    const auto add = [&](const auto& member, char type, std::vector<std::size_t> columns) -> Constraint& {
        return all.emplace_back(Constraint{relation, constraint_oid(table, member), member.name, member.comment, type,
                                           std::move(columns), text.constraint(member, table)});
    };
    for (const TableKey& key : definition.constraints.keys) {
        if (key.is_constraint()) {
            add(key, key.kind == TableKey::Kind::primary_key ? 'p' : 'u', columns_in(key)).key = &key;
        }
    }
    for (const CheckConstraint& check : definition.constraints.checks) {
        Constraint& added = add(check, 'c', columns_in(*check.condition, definition));
        added.condition = text.expression(*check.condition, definition);
        added.is_validated = check.is_validated;
    }
    for (const ForeignKey& key : definition.constraints.foreign_keys) {
        Constraint& added = add(key, 'f', key.columns);
        added.foreign_key = &key;
        added.is_validated = key.is_validated;
    }
    std::uint32_t number = 0;
    for (const ast::CheckDeclaration& check : definition.storage.checks) {
        const std::string condition = to_sql(*check.condition);
        all.push_back({relation, constraint_oid(table, {++number}), check.name.text, "", 'c',
                       columns_in(*check.condition, definition), "CHECK (" + condition + ")", condition});
    }
}

Deferral deferral_of(const Constraint& constraint) {
    return constraint.key != nullptr           ? constraint.key->deferral
           : constraint.foreign_key != nullptr ? constraint.foreign_key->deferral
                                               : Deferral::not_deferrable;
}

Value column_numbers(const std::vector<std::size_t>& columns) {
    Value::List numbers(columns.size());
    std::ranges::transform(columns, numbers.begin(), [](std::size_t column) { return Value::integer(column + 1); });
    return numbers.empty() ? Value() : Value::list(std::move(numbers));
}

std::string action_letter(ReferentialAction action) {
    return {"arcnd"[static_cast<std::size_t>(action)]};
}

/// The table that a foreign key references, and its key there.
std::pair<Relation, const TableKey*> target_of(const Scene& scene, const ForeignKey& key) {
    const TablePtr table = scene.snapshot.find_table(key.referenced_table);
    const std::vector<TableKey>& keys = table->definition.constraints.keys;
    return {scene.relation(table), &*std::ranges::find(keys, key.referenced_key, &TableKey::number)};
}

void pg_constraint(const Scene& scene, Rows& rows) {
    for (const Constraint& constraint : scene.constraints()) {
        const ForeignKey* foreign = constraint.foreign_key;
        const auto [indexed, key] =
            foreign ? target_of(scene, *foreign) : std::pair(constraint.relation, constraint.key);
        rows.add({{"oid", constraint.oid},
                  {"conname", constraint.name},
                  {"connamespace", constraint.relation.schema},
                  {"contype", std::string(1, constraint.type)},
                  {"condeferrable", deferral_of(constraint) != Deferral::not_deferrable},
                  {"condeferred", deferral_of(constraint) == Deferral::initially_deferred},
                  {"convalidated", constraint.is_validated},
                  {"conrelid", constraint.relation.table->id},
                  {"conindid", key != nullptr ? index_oid(*indexed.table, *key) : no_object},
                  {"confrelid", foreign ? foreign->referenced_table : no_object},
                  {"confupdtype", foreign ? action_letter(foreign->on_update) : " "},
                  {"confdeltype", foreign ? action_letter(foreign->on_delete) : " "},
                  {"confmatchtype", !foreign              ? " "
                                    : foreign->match_full ? "f"
                                                          : "s"},
                  {"conislocal", true},
                  {"connoinherit", constraint.type != 'c'},
                  {"conkey", column_numbers(constraint.columns)},
                  {"confkey", foreign ? column_numbers(foreign->referenced_columns) : Value()},
                  {"conbin", constraint.type == 'c' ? Value::string(constraint.condition) : Value()}});
    }
}

/// The standard's views also list each NOT NULL of a Postgres-style table, as a check.
std::vector<Constraint> with_not_null(const Scene& scene) {
    std::vector<Constraint> all = scene.constraints();
    for (const Relation& relation : scene.relations()) {
        const TableDefinition& table = relation.table->definition;
        for (std::size_t column = 0; table.is_postgres && relation.kind() == "r" && column < table.columns.size();
             ++column) {
            if (!table.columns[column].type.is_nullable()) {
                all.push_back(
                    {.relation = relation,
                     .name = fmt::format("{}_{}_{}_not_null", relation.schema, relation.table->id, column + 1),
                     .condition = table.columns[column].name + " IS NOT NULL"});
            }
        }
    }
    return all;
}

void table_constraints(const Scene& scene, Rows& rows) {
    for (const Constraint& constraint : with_not_null(scene)) {
        const char type = constraint.type;
        rows.add(
            {{"constraint_catalog", scene.viewer.database},
             {"constraint_schema", constraint.relation.schema_name},
             {"constraint_name", constraint.name},
             {"table_catalog", scene.viewer.database},
             {"table_schema", constraint.relation.schema_name},
             {"table_name", constraint.relation.table->name},
             {"constraint_type", type == 'p'   ? "PRIMARY KEY"
                                 : type == 'u' ? "UNIQUE"
                                 : type == 'f' ? "FOREIGN KEY"
                                               : "CHECK"},
             {"is_deferrable", yes_or_no(deferral_of(constraint) != Deferral::not_deferrable)},
             {"initially_deferred", yes_or_no(deferral_of(constraint) == Deferral::initially_deferred)},
             {"enforced", "YES"},
             {"nulls_distinct", type == 'u' ? Value::string(yes_or_no(constraint.key->nulls_are_distinct)) : Value()}});
    }
}

void check_constraints(const Scene& scene, Rows& rows) {
    for (const Constraint& constraint : with_not_null(scene)) {
        const bool is_enclosed = constraint.oid != no_object && constraint.relation.table->definition.is_postgres;
        if (constraint.type == 'c') {
            rows.add({{"constraint_catalog", scene.viewer.database},
                      {"constraint_schema", constraint.relation.schema_name},
                      {"constraint_name", constraint.name},
                      {"check_clause", is_enclosed ? "(" + constraint.condition + ")" : constraint.condition}});
        }
    }
}

Value position_in_target(const Scene& scene, const ForeignKey* key, std::size_t index) {
    if (key == nullptr) {
        return {};
    }
    const std::vector<std::size_t> columns = columns_in(*target_of(scene, *key).second);
    return Value::integer(std::ranges::find(columns, key->referenced_columns[index]) - columns.begin() + 1);
}

void key_column_usage(const Scene& scene, Rows& rows) {
    for (const Constraint& constraint : scene.constraints()) {
        const Relation& relation = constraint.relation;
        for (std::size_t index = 0; constraint.type != 'c' && index < constraint.columns.size(); ++index) {
            rows.add({{"constraint_catalog", scene.viewer.database},
                      {"constraint_schema", relation.schema_name},
                      {"constraint_name", constraint.name},
                      {"table_catalog", scene.viewer.database},
                      {"table_schema", relation.schema_name},
                      {"table_name", relation.table->name},
                      {"column_name", relation.table->definition.columns[constraint.columns[index]].name},
                      {"ordinal_position", index + 1},
                      {"position_in_unique_constraint", position_in_target(scene, constraint.foreign_key, index)}});
        }
    }
}

void constraint_column_usage(const Scene& scene, Rows& rows) {
    for (const Constraint& constraint : scene.constraints()) {
        const ForeignKey* foreign = constraint.foreign_key;
        const Relation used = foreign ? target_of(scene, *foreign).first : constraint.relation;
        for (const std::size_t column : foreign ? foreign->referenced_columns : constraint.columns) {
            rows.add({{"table_catalog", scene.viewer.database},
                      {"table_schema", used.schema_name},
                      {"table_name", used.table->name},
                      {"column_name", used.table->definition.columns[column].name},
                      {"constraint_catalog", scene.viewer.database},
                      {"constraint_schema", constraint.relation.schema_name},
                      {"constraint_name", constraint.name}});
        }
    }
}

void referential_constraints(const Scene& scene, Rows& rows) {
    for (const Constraint& constraint : scene.constraints()) {
        if (const ForeignKey* foreign = constraint.foreign_key) {
            const auto [target, key] = target_of(scene, *foreign);
            rows.add({{"constraint_catalog", scene.viewer.database},
                      {"constraint_schema", constraint.relation.schema_name},
                      {"constraint_name", constraint.name},
                      {"unique_constraint_catalog", scene.viewer.database},
                      {"unique_constraint_schema", target.schema_name},
                      {"unique_constraint_name", key->is_constraint() ? Value::string(key->name) : Value()},
                      {"match_option", foreign->match_full ? "FULL" : "NONE"},
                      {"update_rule", action_text(foreign->on_update)},
                      {"delete_rule", action_text(foreign->on_delete)}});
        }
    }
}

}  // namespace

std::vector<Constraint> Scene::constraints(bool pretty) const {
    std::vector<Constraint> all;
    for (const Relation& each : relations()) {
        list_constraints(each, text(pretty), all);
    }
    return all;
}

std::vector<Filler> constraint_fillers() {
    return {{"check_constraints", check_constraints},
            {"constraint_column_usage", constraint_column_usage},
            {"key_column_usage", key_column_usage},
            {"pg_constraint", pg_constraint},
            {"referential_constraints", referential_constraints},
            {"table_constraints", table_constraints}};
}

}  // namespace howdah::postgres
