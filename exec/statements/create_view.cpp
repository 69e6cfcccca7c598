// CREATE VIEW and CREATE MATERIALIZED VIEW.
#include <algorithm>

#include "catalog/login.h"
#include "exec/binder/binder.h"
#include "exec/engines/columns.h"
#include "exec/engines/table_sources.h"
#include "exec/statements/insertion.h"
#include "exec/statements/postgres/view_names.h"
#include "exec/statements/postgres/views.h"
#include "exec/statements/statements.h"
#include "exec/statements/table_creation.h"
#include "exec/statements/view_query.h"
#include "exec/statements/view_settings.h"
#include "sql/printer.h"

namespace howdah {

/// Whether rows that are inserted into `from` reach `to`.
static bool flows_into(const Snapshot& snapshot, const Table& from, const Table& to) {
    return from.id == to.id || std::ranges::any_of(snapshot.views_fed_by(from), [&](const TablePtr& view) {
               const TablePtr next = view->format ? view : snapshot.find_table(view->definition.view_target);
               return next && flows_into(snapshot, *next, to);
           });
}

static void refuse_cycle(const Table& source, const Table& target, StatementContext& context) {
    if (flows_into(context.transaction.snapshot(), target, source)) {
        throw Error(SqlState::invalid_object_definition, "the view would make a cycle that feeds \"{}\" from itself",
                    source.name);
    }
}

static ObjectId declared_definer(const ast::CreateView& create, StatementContext& context) {
    Transaction& transaction = context.transaction;
    if (create.security == ast::SqlSecurity::invoker && create.materialized) {
        throw Error(SqlState::feature_not_supported, "a materialized view cannot have SQL SECURITY INVOKER");
    }
    if (create.security == ast::SqlSecurity::unspecified || create.security == ast::SqlSecurity::invoker) {
        return no_object;
    }
    const ObjectId creator = transaction.login().user().id;
    const ObjectId definer = create.definer ? transaction.snapshot().role(*create.definer)->id : creator;
    if (definer != creator || create.security == ast::SqlSecurity::none) {
        transaction.rights().require_superuser("give a view other rights than your own");
    }
    return definer;
}

static ast::QueryPtr select_from(ast::Expressions columns, ast::QueryPtr query, ast::Names names = {}) {
    return ast::make_select(
        std::move(columns),
        {.source = std::move(query), .alias = ast::Name{"source"}, .column_aliases = std::move(names)});
}

/// The query, with its results under the names that the view lists.
static ast::QueryPtr with_listed_names(const ast::CreateView& create, ast::QueryPtr query, StatementContext& context) {
    if (create.column_names.empty()) {
        return query;
    }
    if (const std::size_t results = context.bind(*query).names.size(); results != create.column_names.size()) {
        throw Error(SqlState::syntax_error, "the view names {} columns, but its query gives {}",
                    create.column_names.size(), results)
            .at(create.column_names[0].offset);
    }
    return select_from({ast::make_expression(ast::Star())}, std::move(query), create.column_names);
}

/// The results that `columns` name, converted to their types.
static ast::QueryPtr converted_to(const std::vector<ColumnDefinition>& columns, const ast::Query& query) {
    ast::Expressions results;
    for (const ColumnDefinition& column : columns) {
        if (column.default_kind != ast::DefaultKind::none) {
            throw Error(SqlState::feature_not_supported, "a view's column cannot be {}",
                        default_keyword(column.default_kind))
                .with_hint("Compute \"{}\" in the query.", column.name);
        }
        const ast::ExpressionPtr type = ast::make_literal(ast::LiteralKind::string, column.type.name());
        results.push_back(
            ast::with_alias(ast::make_call("CAST", {ast::make_identifier({column.name}), type}), column.name));
    }
    return select_from(std::move(results), std::make_shared<const ast::Query>(query));
}

static void create_plain_view(const ast::CreateView& create, const ast::Query& query, ClaimedName& name,
                              StatementContext& context) {
    if (has_query_parameters(query)) {
        // Its columns are known only once a reader gives the values.
        name.create({.kind = TableKind::view,
                     .comment = create.comment,
                     .view_query = text_of_plain_view(query, context.query),
                     .definer = declared_definer(create, context)});
        return;
    }
    context.query.open_table = [&, open = std::move(context.query.open_table)](std::string_view database,
                                                                               std::string_view table, bool quoted) {
        auto source = open(database, table, quoted);
        if (source->database == name.database().name && source->name == create.view.table.text) {
            throw Error(SqlState::invalid_object_definition, "view \"{}\" would read itself", source->name);
        }
        return source;
    };
    const Schema results = context.bind(query).schema();
    TableDefinition definition{.kind = TableKind::view,
                               .columns = result_columns(results),
                               .comment = create.comment,
                               .view_query = text_of_plain_view(query, context.query),
                               .definer = declared_definer(create, context)};
    if (!create.columns.empty()) {
        definition.columns = declared_columns(create.columns);
    }
    if (definition.schema() != results && !create.columns.empty()) {
        const ast::QueryPtr converted = converted_to(definition.columns, query);
        context.bind(*converted);
        definition.view_query = text_of_plain_view(*converted, context.query);
    }
    definition.needs = postgres::postgres_tables_in(query, context);
    complete_definition(definition);
    name.create(std::move(definition));
}

static TablePtr lock_source(const ast::Query& query, StatementContext& context) {
    const ast::TableName* name = source_name(query);
    if (name == nullptr) {
        throw Error(SqlState::invalid_object_definition, "a materialized view must select from a table")
            .at(query.offset);
    }
    return context.lock_rows(*name, LockMode::define);
}

static TableDefinition define_materialized_view(const ast::CreateView& create, const Table& source,
                                                const BoundQuery& query, StatementContext& context) {
    TableDefinition definition{
        .kind = TableKind::materialized_view,
        .columns = create.columns.empty() ? result_columns(query.schema()) : declared_columns(create.columns),
        .comment = create.comment,
        .view_source = source.id,
        .definer = declared_definer(create, context)};
    if (create.to) {
        const TablePtr target = context.lock_rows(*create.to, LockMode::insert);
        refuse_cycle(source, *target, context);
        definition.view_target = target->id;
    } else {
        declare_storage(definition, create.storage);
        definition.storage.engine = definition.storage.engine.value_or(ast::Name{.text = "MergeTree"});
    }
    complete_definition(definition);
    return definition;
}

static void create_materialized_view(const ast::CreateView& create, const ast::Query& query, ClaimedName& name,
                                     StatementContext& context) {
    if (!create.to && !create.storage.engine && !create.storage.order_by) {
        throw Error(SqlState::feature_not_supported,
                    "a materialized view without ENGINE or TO takes neither POPULATE nor types")
            .with_hint("Add ENGINE = MergeTree ORDER BY (columns), for a view that each insert feeds.")
            .at(create.view.table.offset);
    }
    // The lock keeps inserts out until commit: each is either among the rows that POPULATE reads, or feeds the view.
    const TablePtr source = lock_source(query, context);
    if (source->definition.is_postgres) {
        context.client->notice(Error(SqlState::warning,
                                     R"(materialized view "{}" misses the updates and deletes of table "{}")",
                                     create.view.table.text, source->name)
                                   .with_detail("Only inserts feed a view that has ENGINE or TO.")
                                   .with_hint("Without either, REFRESH MATERIALIZED VIEW computes it anew."));
    }
    QueryContext query_context;
    prepare_for_view(query_context, context, name.database());
    BoundQuery bound = bind_query(query, query_context);

    TableDefinition definition = define_materialized_view(create, *source, bound, context);
    definition.view_query = to_sql(query);
    const TablePtr view = name.create(std::move(definition));
    const TablePtr target = holder_of(context.transaction.snapshot(), view);
    check_dependent_views(*view, true, context);
    if (create.populate) {
        Insertion insertion(context, target, filled_columns(*target, bound));
        insertion.add_query(std::move(bound), query_context);
        insertion.finish();
    }
}

TablePtr modify_view_query(const TablePtr& view, const ast::Query& new_query, StatementContext& context) {
    if (view->definition.kind != TableKind::materialized_view) {
        throw Error(SqlState::wrong_object_type, "\"{}\" is not a materialized view", view->name)
            .with_hint("Use CREATE OR REPLACE VIEW to change a plain view.");
    }
    const ast::QueryPtr query = qualify_tables(new_query, context.query.database);
    const TablePtr source = lock_source(*query, context);
    refuse_cycle(*source, *holder_of(context.transaction.snapshot(), view), context);
    TableDefinition definition = view->definition;
    definition.view_source = source->id;
    definition.view_query = to_sql(*query);
    if (definition.view_target != no_object) {
        QueryContext query_context;
        prepare_for_view(query_context, context, *context.transaction.snapshot().database_of(*view));
        definition.columns = result_columns(bind_query(*query, query_context).schema());
    }
    return context.transaction.alter_table(*view, std::move(definition));
}

Outcome run(const ast::CreateView& create, StatementContext& context) {
    if (!context.query.parameters.empty()) {
        throw Error(SqlState::feature_not_supported, "a view cannot be defined with parameters");
    }
    if (postgres::makes_postgres_view(create, context)) {
        postgres::create_view(create, context);
    } else if (create.temporary || !create.with_data) {
        throw Error(SqlState::feature_not_supported, "this view can be neither TEMPORARY nor made WITH NO DATA");
    } else if (ClaimedName name(context, create.view, create.if_not_exists, create.or_replace); !name.is_kept()) {
        const Snapshot snapshot = context.transaction.snapshot();
        const ast::QueryPtr query =
            qualify_tables(*with_listed_names(create, create.query, context), context.query.database, &snapshot);
        (create.materialized ? create_materialized_view : create_plain_view)(create, *query, name, context);
    }
    return {.tag = create.materialized ? "CREATE MATERIALIZED VIEW" : "CREATE VIEW"};
}

}  // namespace howdah
