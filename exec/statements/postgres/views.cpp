#include "exec/statements/postgres/views.h"

#include <algorithm>
#include <numeric>

#include "catalog/login.h"
#include "exec/binder/meaning.h"
#include "exec/statements/insertion.h"
#include "exec/statements/postgres/names.h"
#include "exec/statements/postgres/statements.h"
#include "exec/statements/postgres/table_storage.h"
#include "exec/statements/postgres/view_columns.h"
#include "exec/statements/postgres/view_names.h"
#include "exec/statements/table_creation.h"
#include "exec/statements/view_query.h"
#include "sql/parser.h"
#include "sql/printer.h"

namespace howdah::postgres {
namespace {

/// A view keeps the columns that `*` found when it was made.
ast::Query with_stars_expanded(ast::Query query, StatementContext& context) {
    for (ast::QueryTerm& term : query.terms) {
        auto* select = std::get_if<ast::Select>(&term.body);
        for (const ast::ExpressionPtr& item : select ? std::exchange(select->columns, {}) : ast::Expressions()) {
            const auto* star = item->as<ast::Star>();
            if (star == nullptr || !star->changes.empty()) {
                select->columns.push_back(item);
                continue;
            }
            const ast::Select only_star{.columns = {item}, .from = select->from, .joins = select->joins};
            const ast::Query alone{
                query.common_tables, query.recursive, query.named_expressions, {{.body = only_star}}};
            for (const std::string& column : context.bind(alone).names) {
                ast::Names parts = star->qualifier;
                parts.push_back({column, true});
                const ast::ExpressionPtr identifier = ast::make_expression(ast::Identifier{std::move(parts)});
                select->columns.push_back(
                    column == ast::lower_case(column) ? identifier : ast::with_alias(identifier, column, true));
            }
        }
    }
    return query;
}

TableDefinition define_view(const ast::CreateView& create, StatementContext& context) {
    const Dialect dialect = context.query.settings.dialect;
    TableDefinition view{.kind = create.materialized ? TableKind::materialized_view : TableKind::view,
                         .comment = create.comment,
                         .is_postgres = true,
                         .is_populated = create.with_data};
    if (!create.materialized) {
        context.query.settings.dialect = Dialect::postgres;
    }
    ast::Names names = create.column_names;
    for (ast::Name& name : names) {
        name.text = name.quoted ? name.text : ast::lower_case(name.text);
    }
    view.columns = columns_for(context.bind(*create.query).schema(), names);
    ast::Query query = *with_full_names(with_stars_expanded(*create.query, context), view.needs, context);
    if (create.materialized && dialect != Dialect::automatic) {
        query.settings.push_back({{"dialect"}, dialect == Dialect::postgres ? "postgres" : "clickhouse"});
    }
    view.view_query = to_sql(query);
    for (const ColumnDefinition& column : view.columns) {
        if (const DeclaredName* declared = enum_of(column.type)) {
            view.needs.push_back(static_cast<ObjectId>(declared->oid));
        }
    }
    view.definer = create.security == ast::SqlSecurity::invoker ? no_object : context.transaction.login().user().id;
    (create.materialized ? complete_table : complete_definition)(view);
    return view;
}

void fill(const TablePtr& view, StatementContext& context) {
    context.transaction.run_as(view->definition.owner, [&] {
        QueryContext query_context;
        BoundQuery query = bind_stored_query(*parse_query(view->definition.view_query), *view, query_context, context);
        std::vector<std::size_t> columns(view->definition.columns.size());
        std::iota(columns.begin(), columns.end(), 0);
        Insertion insertion(context, view, std::move(columns));
        insertion.add_query(std::move(query), query_context);
        insertion.finish();
    });
}

bool reaches(const Snapshot& snapshot, const std::vector<ObjectId>& needs, ObjectId view) {
    return std::ranges::any_of(needs, [&](ObjectId id) {
        const TablePtr table = snapshot.find_table(id);
        return id == view ||
               (table && !table->definition.view_query.empty() && reaches(snapshot, table->definition.needs, view));
    });
}

/// The view keeps its OID, and with it its grants and its readers, so it must keep its columns too.
void replace_view(const Table& old, TableDefinition view, StatementContext& context) {
    require_kind(old, TableKind::view);
    const std::vector<ColumnDefinition>& kept = old.definition.columns;
    const auto is_kept = [](const auto& was, const auto& is) { return was.name == is.name && travels_alike(was, is); };
    if (std::ranges::mismatch(kept, view.columns, is_kept).in1 != kept.end()) {
        throw Error(SqlState::invalid_table_definition, "cannot drop, rename or retype columns of view \"{}\"",
                    old.name);
    }
    if (reaches(context.transaction.snapshot(), view.needs, old.id)) {
        throw Error(SqlState::invalid_object_definition, "view \"{}\" would read itself", old.name);
    }
    view.comment = view.comment.empty() ? old.definition.comment : view.comment;
    context.transaction.alter_table(old, std::move(view));
    require_fitting_views(old, "cannot add a column that would change another view", context);
}

}  // namespace

bool makes_postgres_view(const ast::CreateView& create, StatementContext& context) {
    if (create.materialized) {
        return !create.to && !create.storage.engine && !create.storage.order_by && !create.populate &&
               create.columns.empty();
    }
    const bool has_own_rights = create.definer || create.security == ast::SqlSecurity::none;
    return create.columns.empty() && !has_own_rights && !has_query_parameters(*create.query) &&
           (create.temporary || binder::has_postgres_meaning(*create.query, context.query));
}

void create_view(const ast::CreateView& create, StatementContext& context) {
    Transaction& transaction = context.transaction;
    TableDefinition view = define_view(create, context);
    const bool is_temporary = create.temporary || std::ranges::any_of(view.needs, [&](ObjectId id) {
                                  return transaction.snapshot().find_object(id)->is_temporary;
                              });
    if (is_temporary && create.materialized) {
        throw Error(SqlState::feature_not_supported, "materialized views must not use temporary tables or views");
    }
    const DatabasePtr schema = schema_to_create_in(create.view, is_temporary, context);
    ast::Name name = create.view.table;
    name.text = name.quoted ? name.text : ast::lower_case(name.text);
    if (const TablePtr old =
            create.or_replace && !create.materialized ? transaction.lock_name(*schema, name.text) : nullptr) {
        transaction.require(Privilege::drop, *old);
        replace_view(*lock_again(old->id, context), std::move(view), context);
    } else if (claim_name(*schema, name, create.if_not_exists, context)) {
        const TablePtr made = transaction.create_table(*schema, name.text, std::move(view));
        if (create.materialized && create.with_data) {
            fill(lock_again(made->id, context), context);
        }
    }
}

Outcome run(const ddl::Refresh& refresh, StatementContext& context) {
    Transaction& transaction = context.transaction;
    TablePtr view = lock_relation(refresh.view, Privilege::alter, false, context);
    require_kind(*view, TableKind::materialized_view);
    if (!view->definition.is_postgres) {
        throw Error(SqlState::wrong_object_type, "materialized view \"{}\" is fed by inserts", view->name)
            .with_detail("It has ENGINE or TO, so it needs no REFRESH.");
    }
    transaction.drop_parts(*view, transaction.snapshot().parts(*view));
    if (view->definition.is_populated != refresh.with_data) {
        TableDefinition definition = view->definition;
        definition.is_populated = refresh.with_data;
        view = transaction.alter_table(*view, std::move(definition));
    }
    if (refresh.with_data) {
        fill(view, context);
    }
    return {.tag = "REFRESH MATERIALIZED VIEW"};
}

}  // namespace howdah::postgres
