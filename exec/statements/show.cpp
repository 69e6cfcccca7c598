// SHOW, DESCRIBE and EXISTS.
#include "catalog/create_statement.h"
#include "core/pretty_type_name.h"
#include "exec/engines/columns.h"
#include "exec/statements/statements.h"
#include "sql/printer.h"

namespace howdah {

template <typename ObjectPointer>
static Outcome list_names(const std::vector<ObjectPointer>& objects, const std::optional<ast::NamePattern>& like,
                          StatementContext& context) {
    std::vector<Value::List> rows;
    for (const ObjectPointer& object : objects) {
        if (context.matches(object->name, like)) {
            rows.push_back({Value::string(object->name)});
        }
    }
    return rows_outcome({{"name", TypeId::string}}, rows);
}

static Outcome statement_outcome(std::string sql) {
    return rows_outcome({{"statement", TypeId::string}}, {{Value::string(std::move(sql))}});
}

static Outcome exists_outcome(bool exists) {
    return rows_outcome({{"result", TypeId::uint8}}, {{Value::integer(exists ? 1 : 0)}});
}

static std::vector<ColumnDefinition> columns_in(const ast::TableReference& subject, StatementContext& context) {
    if (const auto* name = std::get_if<ast::TableName>(&subject.source);
        name != nullptr && context.transaction.snapshot().find_table(*name, context.query.database)) {
        return context.table(*name)->definition.columns;
    }
    std::vector<ColumnDefinition> columns;
    for (auto& [name, type] : context.bind(*ast::make_select({ast::make_expression(ast::Star())}, subject)).schema()) {
        columns.push_back({.name = std::move(name), .type = std::move(type)});
    }
    return columns;
}

Outcome run(const ast::ShowDatabases& show, StatementContext& context) {
    return list_names(context.transaction.snapshot().databases(), show.like, context);
}

Outcome run(const ast::ShowTables& show, StatementContext& context) {
    const Snapshot snapshot = context.transaction.snapshot();
    const DatabasePtr database = show.database ? snapshot.database_of({show.database}, context.query.database)
                                               : snapshot.database({context.query.database, true});
    std::vector<TablePtr> tables = snapshot.tables(*database);
    std::erase_if(tables, [&](const TablePtr& table) {
        return table->definition.sequence || !context.transaction.rights().can_see(*database, *table);
    });
    return list_names(tables, show.like, context);
}

Outcome run(const ast::ShowCreateDatabase& show, StatementContext& context) {
    const DatabasePtr database = context.transaction.snapshot().database(show.name);
    return statement_outcome(to_sql(
        ast::CreateDatabase{.name = {database->name}, .engine = database->engine, .comment = database->comment}));
}

Outcome run(const ast::ShowCreateTable& show, StatementContext& context) {
    const TablePtr table = context.table(show.table);
    return statement_outcome(create_statement(context.transaction.snapshot(), *table, SqlLayout::multi_line));
}

Outcome run(const ast::Describe& describe, StatementContext& context) {
    Schema columns;
    for (const char* name :
         {"name", "type", "default_type", "default_expression", "comment", "codec_expression", "ttl_expression"}) {
        columns.push_back({name, TypeId::string});
    }
    std::vector<Value::List> rows;
    for (const ColumnDefinition& column : columns_in(describe.subject, context)) {
        const ast::ExpressionPtr& initial = column.default_expression;
        rows.push_back({Value::string(column.name), Value::string(pretty_type_name(column.type)),
                        Value::string(std::string(default_keyword(column.default_kind))),
                        Value::string(initial ? to_sql(*initial) : ""), Value::string(column.comment),
                        Value::string(to_sql(column.codecs)), Value::string(column.ttl ? to_sql(*column.ttl) : "")});
    }
    return rows_outcome(std::move(columns), rows);
}

Outcome run(const ast::ExistsDatabase& exists, StatementContext& context) {
    return exists_outcome(context.transaction.snapshot().find_database(exists.name) != nullptr);
}

Outcome run(const ast::ExistsTable& exists, StatementContext& context) {
    return exists_outcome(context.transaction.snapshot().find_table(exists.table, context.query.database) != nullptr);
}

}  // namespace howdah
