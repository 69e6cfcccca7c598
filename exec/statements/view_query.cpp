#include "exec/statements/view_query.h"

#include <algorithm>

#include "exec/binder/binder.h"
#include "exec/engines/columns.h"
#include "exec/engines/table_sources.h"
#include "exec/statements/input_columns.h"
#include "exec/statements/table_creation.h"
#include "sql/parser.h"
#include "sql/printer.h"
#include "sql/rewrite.h"

namespace howdah {
namespace {

const ast::TableName* leftmost_table(const ast::QueryTerm& term, std::vector<const ast::CommonTable*> visible);

/// `visible` are the common tables of the queries around this one, innermost last.
const ast::TableName* leftmost_table(const ast::Query& query, std::vector<const ast::CommonTable*> visible) {
    for (const ast::CommonTable& table : query.common_tables) {
        visible.push_back(&table);
    }
    const ast::TableName* first = leftmost_table(query.terms[0], visible);
    for (const ast::QueryTerm& term : std::span(query.terms).subspan(1)) {
        const ast::TableName* other = leftmost_table(term, visible);
        if (first == nullptr || other == nullptr || to_sql(*other) != to_sql(*first)) {
            throw Error(SqlState::feature_not_supported,
                        "a materialized view cannot be fed through a UNION of different tables")
                .with_hint("Create a view for each branch, all TO one table.")
                .at(query.offset);
        }
    }
    return first;
}

const ast::TableName* leftmost_table(const ast::QueryTerm& term, std::vector<const ast::CommonTable*> visible) {
    const auto* select = std::get_if<ast::Select>(&term.body);
    if (select == nullptr) {
        return leftmost_table(*std::get<ast::QueryPtr>(term.body), std::move(visible));
    }
    if (!select->from) {
        return nullptr;
    }
    if (const auto* inner = std::get_if<ast::QueryPtr>(&select->from->source)) {
        return leftmost_table(**inner, std::move(visible));
    }
    const auto* name = std::get_if<ast::TableName>(&select->from->source);
    while (name != nullptr && !name->database && !visible.empty()) {
        const ast::CommonTable& table = *visible.back();
        visible.pop_back();
        if (table.name.text == name->table.text) {
            return leftmost_table(*table.query, std::move(visible));
        }
    }
    return name;
}

}  // namespace

ast::QueryPtr qualify_tables(const ast::Query& query, const std::string& database, const Snapshot* snapshot) {
    const auto qualify = [&](ast::TableReference& table) {
        auto& name = std::get<ast::TableName>(table.source);
        const TablePtr found = snapshot != nullptr ? snapshot->find_table(name, database) : nullptr;
        if (found && !found->is_temporary) {
            name.database = snapshot->holder_name(*snapshot->database_of(*found));
        } else if (!name.database) {
            name.database = ast::Name{.text = database, .offset = name.table.offset};
        }
    };
    return ast::rewrite(query, {.table = qualify});
}

bool has_query_parameters(const ast::Query& query) {
    bool found = false;
    const auto look = [&](const ast::Expression& part) { found = found || ast::as_call(part, "queryParameter"); };
    ast::rewrite(query, {.expression = look});
    return found;
}

const ast::TableName* source_name(const ast::Query& query) {
    return leftmost_table(query, {});
}

void prepare_for_view(QueryContext& query_context, const StatementContext& statement, const Database& database) {
    query_context.database = database.name;
    query_context.user = statement.query.user;
    query_context.transaction = statement.query.transaction;
    query_context.cancellation = statement.query.cancellation;
    query_context.open_table = [&](std::string_view in_database, std::string_view table, bool quoted) {
        return statement.query.open_table(in_database.empty() ? query_context.database : in_database, table, quoted);
    };
}

void substitute_source(QueryContext& query_context, const ast::Query& query, const TableDefinition& table,
                       const Chunk& rows) {
    const ast::TableName& name = *source_name(query);
    auto source = std::make_shared<TableSource>(
        TableSource{.database = name.database->text, .name = name.table.text, .engine = "Values"});
    set_columns(*source, table);
    source->parts = [parts = parts_holding(table.schema(), rows)] { return parts; };
    query_context.open_table = [source, open_other = std::move(query_context.open_table)](
                                   std::string_view database, std::string_view other, bool quoted) {
        return database == source->database && other == source->name ? source : open_other(database, other, quoted);
    };
}

std::vector<std::size_t> filled_columns(const Table& target, const BoundQuery& query) {
    ast::Names names;
    for (const auto& [name, type] : query.schema()) {
        names.push_back({.text = name});
        const auto position = find_column_position(target.definition, names.back());
        if (!position) {
            throw Error(SqlState::undefined_column, "column \"{}\" of the view's query does not exist in \"{}\"", name,
                        target.name)
                .with_hint("A view fills its target by column name: give the column an alias with AS.");
        }
        bind_cast(type, target.definition.columns[*position].type, CastMode::assign, Settings());
    }
    return listed_columns(target.definition, names, true);
}

void drop_later_columns(BoundQuery& query, const Table& view, const Table& target) {
    for (std::size_t column = query.names.size(); column-- > 0;) {
        const ast::Name name{.text = query.names[column]};
        if (!find_column_position(view.definition, name) && !find_column_position(target.definition, name)) {
            query.names.erase(query.names.begin() + column);
            query.results.erase(query.results.begin() + column);
        }
    }
    if (query.names.empty()) {
        throw Error(SqlState::undefined_column, "its query would fill no column of \"{}\"", target.name);
    }
}

static void check_view(const Table& view, bool is_new, const Snapshot& snapshot, const StatementContext& context) {
    const TablePtr source = snapshot.find_table(view.definition.view_source);
    const TablePtr target = snapshot.find_table(view.format ? view.id : view.definition.view_target);
    if (!source || !target) {
        return;
    }
    const ast::QueryPtr query = parse_query(view.definition.view_query);
    QueryContext query_context;
    prepare_for_view(query_context, context, *snapshot.database_of(view));
    substitute_source(query_context, *query, source->definition, {});
    try {
        BoundQuery bound = bind_query(*query, query_context);
        if (!is_new) {
            drop_later_columns(bound, view, *target);
        }
        filled_columns(*target, bound);
    } catch (const Error& error) {
        throw within_view(error, view).with_hint("First change the view's target, or its query with MODIFY QUERY.");
    }
}

void check_dependent_views(const Table& table, bool has_new_query, StatementContext& context) {
    const Snapshot snapshot = context.transaction.snapshot();
    if (table.definition.kind == TableKind::materialized_view) {
        check_view(table, has_new_query, snapshot, context);
    }
    for (const TablePtr& view : snapshot.dependents(table)) {
        check_view(*view, false, snapshot, context);
    }
}

Error within_view(const Error& error, const Table& view) {
    return Error(error.state(), "materialized view \"{}\": {}", view.name, error.message())
        .with_detail("{}", error.detail())
        .with_hint("{}", error.hint());
}

}  // namespace howdah
