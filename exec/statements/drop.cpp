// DROP, RENAME and TRUNCATE.
#include "exec/statements/statements.h"

namespace howdah {

static void notice_missing(StatementContext& context, std::string_view kind, const ast::Name& name) {
    context.client->notice(
        Error(SqlState::successful_completion, "{} \"{}\" does not exist, skipping", kind, name.text));
}

Outcome run(const ast::DropDatabase& drop, StatementContext& context) {
    const Snapshot snapshot = context.transaction.snapshot();
    if (drop.if_exists && !snapshot.find_database(drop.name)) {
        notice_missing(context, "database", drop.name);
    } else {
        context.transaction.drop_database(*snapshot.database(drop.name));
    }
    return {.tag = "DROP DATABASE"};
}

Outcome run(const ast::DropTable& drop, StatementContext& context) {
    Transaction& transaction = context.transaction;
    for (const ast::TableName& name : drop.tables) {
        const TablePtr table = drop.if_exists
                                   ? transaction.lock_table_if_exists(name, context.query.database, LockMode::define)
                                   : transaction.lock_table(name, context.query.database, LockMode::define);
        if (!table) {
            notice_missing(context, drop.view ? "view" : "table", name.table);
        } else if (drop.view && table->definition.kind == TableKind::table) {
            throw Error(SqlState::wrong_object_type, "\"{}\" is not a view", table->name)
                .with_hint("Use DROP TABLE to remove a table.")
                .at(name.table.offset);
        } else {
            transaction.drop_table(*table);
        }
    }
    return {.tag = drop.view ? "DROP VIEW" : "DROP TABLE"};
}

Outcome run(const ast::Rename& rename, StatementContext& context) {
    Transaction& transaction = context.transaction;
    for (const auto& [from, to] : rename.pairs) {
        const TablePtr table = transaction.lock_table(from, context.query.database, LockMode::define);
        transaction.rename_table(*table, *transaction.snapshot().database_of(to, context.query.database),
                                 to.table.text);
    }
    return {.tag = "ALTER TABLE"};
}

Outcome run(const ast::Truncate& truncate, StatementContext& context) {
    Transaction& transaction = context.transaction;
    for (const ast::TableName& name : truncate.tables) {
        if (truncate.if_exists && !transaction.snapshot().find_table(name, context.query.database)) {
            notice_missing(context, "table", name.table);
            continue;
        }
        const TablePtr table = context.lock_rows(name, LockMode::rewrite);
        transaction.drop_parts(*table, transaction.snapshot().parts(*table));
    }
    return {.tag = "TRUNCATE TABLE"};
}

}  // namespace howdah
