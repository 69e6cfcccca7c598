#include "catalog/create_statement.h"

#include "catalog/dictionary.h"
#include "catalog/postgres/sql_text.h"
#include "sql/parser.h"

namespace howdah {
namespace {

ast::TableName full_name(const Snapshot& snapshot, const Table& table) {
    if (table.is_temporary) {
        return {.table = {table.name}};
    }
    return {ast::Name{snapshot.database_of(table)->name}, ast::Name{table.name}};
}

std::vector<ast::ColumnDeclaration> declarations(const TableDefinition& definition) {
    std::vector<ast::ColumnDeclaration> columns;
    columns.reserve(definition.columns.size());
    for (const ColumnDefinition& column : definition.columns) {
        columns.push_back({.name = {column.name},
                           .type = parse_type_name(column.type.name()),
                           .default_kind = column.default_kind,
                           .default_expression = column.default_expression,
                           .comment = column.comment,
                           .codecs = column.codecs,
                           .ttl = column.ttl});
    }
    return columns;
}

}  // namespace

std::string create_statement(const Snapshot& snapshot, const Table& table, SqlLayout layout) {
    const TableDefinition& definition = table.definition;
    if (definition.is_postgres) {
        const DatabasePtr schema = snapshot.database_of(table);
        const ObjectPtr database = snapshot.find_object(schema->database_id());
        return postgres::SqlText(snapshot, database ? database->name : "default").create_statement(table);
    }
    if (is_dictionary(definition)) {
        return create_dictionary_statement(full_name(snapshot, table), definition);
    }
    if (definition.view_query.empty()) {
        return to_sql(ast::CreateTable{.table = full_name(snapshot, table),
                                       .temporary = table.is_temporary,
                                       .columns = declarations(definition),
                                       .storage = definition.written_storage(),
                                       .comment = definition.comment},
                      layout);
    }
    const TablePtr target = snapshot.find_table(definition.view_target);
    const RolePtr definer = snapshot.find_role(definition.definer);
    return to_sql(ast::CreateView{.view = full_name(snapshot, table),
                                  .materialized = definition.kind == TableKind::materialized_view,
                                  .to = target ? std::optional(full_name(snapshot, *target)) : std::nullopt,
                                  .columns = declarations(definition),
                                  .storage = definition.written_storage(),
                                  .query = parse_query(definition.view_query),
                                  .definer = definer ? std::optional(ast::Name{definer->name}) : std::nullopt,
                                  .security = definer ? ast::SqlSecurity::definer : ast::SqlSecurity::unspecified,
                                  .comment = definition.comment},
                  layout);
}

}  // namespace howdah
