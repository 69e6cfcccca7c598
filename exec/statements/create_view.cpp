// CREATE VIEW and CREATE MATERIALIZED VIEW.
#include <algorithm>

#include "exec/binder/binder.h"
#include "exec/engines/table_sources.h"
#include "exec/statements/insertion.h"
#include "exec/statements/statements.h"
#include "exec/statements/table_creation.h"
#include "exec/statements/view_query.h"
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
        throw Error(SqlState::invalid_object_definition, "the view would make a cycle that feeds \"{}\" from itself", source.name);
    }
}

/// A plain view runs under its reader's settings, but its outer joins go on filling as they did when it was made.
static std::string text_of_plain_view(ast::Query query, const Settings& settings) {
    const auto is_fill_setting = [](const ast::Setting& setting) { return setting.name.text == "join_use_nulls"; };
    if (to_sql(query).find(" JOIN ") != std::string::npos && std::ranges::none_of(query.settings, is_fill_setting)) {
        query.settings.push_back({{"join_use_nulls"}, settings.join_use_nulls ? "1" : "0"});
    }
    return to_sql(query);
}

static void create_plain_view(const ast::CreateView& create, const ast::Query& query, ClaimedName& name,
                              StatementContext& context) {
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
                               .view_query = text_of_plain_view(query, context.query.settings)};
    if (!create.columns.empty() && TableDefinition{.columns = declared_columns(create.columns)}.schema() != results) {
        throw Error(SqlState::feature_not_supported, "a view's columns cannot differ from those of its query")
            .with_hint("Name and cast them in the query.")
            .at(create.columns[0].name.offset);
    }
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
    TableDefinition definition{.kind = TableKind::materialized_view, .view_source = source.id};
    if (create.to) {
        const TablePtr target = context.lock_rows(*create.to, LockMode::insert);
        refuse_cycle(source, *target, context);
        definition.view_target = target->id;
        definition.columns = result_columns(target->definition.schema());
    } else {
        definition.storage = create.storage;
        definition.storage.engine = create.storage.engine.value_or(ast::Name{.text = "MergeTree"});
        definition.columns = create.columns.empty() ? result_columns(query.schema()) : declared_columns(create.columns);
    }
    complete_definition(definition);
    return definition;
}

static void create_materialized_view(const ast::CreateView& create, const ast::Query& query, ClaimedName& name,
                                     StatementContext& context) {
    if (!create.to && !create.storage.engine && !create.storage.order_by) {
        throw Error(SqlState::feature_not_supported, "a materialized view without ENGINE or TO is not supported")
            .with_hint("Add ENGINE = MergeTree ORDER BY (columns) POPULATE, for a view that each insert feeds.")
            .at(create.view.table.offset);
    }
    // The lock keeps inserts out until commit: each is either among the rows that POPULATE reads, or feeds the view.
    const TablePtr source = lock_source(query, context);
    QueryContext query_context;
    prepare_for_view(query_context, context, name.database());
    BoundQuery bound = bind_query(query, query_context);

    TableDefinition definition = define_materialized_view(create, *source, bound, context);
    definition.view_query = to_sql(query);
    const TablePtr view = name.create(std::move(definition));
    const TablePtr target = holder_of(context.transaction.snapshot(), view);
    check_dependent_views(*view, context);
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
    return context.transaction.alter_table(*view, std::move(definition));
}

Outcome run(const ast::CreateView& create, StatementContext& context) {
    if (!context.query.parameters.empty()) {
        throw Error(SqlState::feature_not_supported, "a view cannot be defined with parameters");
    }
    if (ClaimedName name(context, create.view, create.if_not_exists, create.or_replace); !name.is_kept()) {
        const ast::QueryPtr query = qualify_tables(*create.query, context.query.database);
        (create.materialized ? create_materialized_view : create_plain_view)(create, *query, name, context);
    }
    return {.tag = create.materialized ? "CREATE MATERIALIZED VIEW" : "CREATE VIEW"};
}

}  // namespace howdah
