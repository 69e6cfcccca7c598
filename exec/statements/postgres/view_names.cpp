#include "exec/statements/postgres/view_names.h"

#include "exec/binder/declared_types.h"
#include "exec/statements/postgres/names.h"
#include "sql/parser.h"
#include "sql/printer.h"
#include "sql/rewrite.h"

namespace howdah::postgres {
namespace {

/// Calls `visit` with the id and the name of each table and enum in a query. It may change the name.
ast::QueryPtr visit_names(const ast::Query& query, const Snapshot& snapshot, const std::string& current,
                          const std::function<void(ObjectId, ast::TableName&)>& visit) {
    const auto visit_table = [&](ast::TableReference& reference) {
        auto& name = std::get<ast::TableName>(reference.source);
        const ast::Name written = name.table;
        if (const TablePtr table = snapshot.find_table(name, current); table && table->system != nullptr) {
            name.database = snapshot.holder_name(*snapshot.database_of(*table));
        } else if (table) {
            visit(table->id, name);
            const bool is_renamed = ast::lower_case(name.table.text) != ast::lower_case(written.text);
            reference.alias = reference.alias || !is_renamed ? reference.alias : written;
        }
    };
    const auto visit_cast = [&](ast::Expression& expression) {
        ast::change_type_name(expression, [&](ast::TypeName& written) {
            if (const EnumTypePtr type = binder::find_enum(written.name, snapshot, current)) {
                ast::TableName name;
                visit(type->id, name);
                written.name = name.database ? name.database->text + "." + name.table.text : written.name;
            }
        });
    };
    return ast::rewrite(query, {visit_table, visit_cast});
}

/// A database's name alone would pass to a schema of that name, so it is followed by `.public` where that can be read.
ast::TableName full_name(ObjectId id, const Snapshot& snapshot) {
    const ObjectPtr object = snapshot.find_object(id);
    const DatabasePtr holder = object->is_temporary
                                   ? snapshot.temporary_database()
                                   : std::static_pointer_cast<const Database>(snapshot.find_object(object->parent));
    ast::Name place = snapshot.holder_name(*holder);
    if (!object->is_temporary && holder->has_public_schema && place.text.find('.') == std::string::npos) {
        place.text += ".public";
    }
    return {std::move(place), {object->name, true}};
}

}  // namespace

ast::QueryPtr with_full_names(const ast::Query& query, std::vector<ObjectId>& needs, StatementContext& context) {
    const Snapshot snapshot = context.transaction.snapshot();
    return visit_names(query, snapshot, context.query.database, [&](ObjectId id, ast::TableName& name) {
        needs.push_back(id);
        name = full_name(id, snapshot);
    });
}

std::vector<ObjectId> postgres_tables_in(const ast::Query& query, StatementContext& context) {
    const Snapshot snapshot = context.transaction.snapshot();
    std::vector<ObjectId> tables;
    visit_names(query, snapshot, context.query.database, [&](ObjectId id, ast::TableName& /*name*/) {
        if (const TablePtr table = snapshot.find_table(id); table && table->definition.is_postgres) {
            tables.push_back(id);
        }
    });
    return tables;
}

void repoint_views(ObjectId moved, const Snapshot& before, StatementContext& context) {
    const Snapshot now = context.transaction.snapshot();
    for (const TablePtr& dependent : now.needing(moved)) {
        if (dependent->definition.view_query.empty()) {
            continue;
        }
        TableDefinition view = lock_again(dependent->id, context)->definition;
        const auto repoint = [&](ObjectId id, ast::TableName& name) { name = id == moved ? full_name(id, now) : name; };
        view.view_query = to_sql(*visit_names(*parse_query(view.view_query), before, context.query.database, repoint));
        context.transaction.alter_table(*dependent, std::move(view));
    }
}

void repoint_views_into(const Database& holder, const Snapshot& before, StatementContext& context) {
    for (const TablePtr& table : before.tables(holder)) {
        repoint_views(table->id, before, context);
    }
    for (const EnumTypePtr& type : before.types(holder)) {
        repoint_views(type->id, before, context);
    }
    for (const DatabasePtr& schema : holder.is_schema() ? std::vector<DatabasePtr>() : before.schemas(holder)) {
        repoint_views_into(*schema, before, context);
    }
}

}  // namespace howdah::postgres
