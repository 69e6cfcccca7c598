#include "exec/statements/view_query.h"

#include <algorithm>

#include "exec/binder/binder.h"
#include "exec/engines/columns.h"
#include "exec/engines/table_sources.h"
#include "exec/statements/input_columns.h"
#include "exec/statements/table_creation.h"
#include "sql/parser.h"
#include "sql/printer.h"

namespace howdah {
namespace {

/// Changes a copy of a tree in place, copying each shared node on the way down.
class Qualifier {
public:
    explicit Qualifier(const std::string& database) : database_(database) {}

    bool found_parameters() const { return found_parameters_; }

    void visit(ast::QueryPtr& pointer) {
        ast::Query query = *pointer;
        const std::size_t outer_names = common_tables_.size();
        for (ast::CommonTable& table : query.common_tables) {
            if (query.recursive) {
                common_tables_.push_back(table.name.text);
            }
            visit(table.query);
            common_tables_.push_back(table.name.text);
        }
        visit(query.named_expressions);
        for (ast::QueryTerm& term : query.terms) {
            std::visit([this](auto& body) { visit(body); }, term.body);
        }
        common_tables_.resize(outer_names);
        pointer = std::make_shared<const ast::Query>(std::move(query));
    }

private:
    void visit(ast::Select& select) {
        if (select.from) {
            visit(*select.from);
        }
        for (auto& step : select.joins) {
            if (auto* join = std::get_if<ast::Join>(&step)) {
                visit(join->table);
                visit(join->on);
            } else {
                visit(std::get<ast::ArrayJoin>(step).arrays);
            }
        }
        for (ast::Expressions* list : {&select.columns, &select.group_by, &select.limit_by}) {
            visit(*list);
        }
        for (ast::ExpressionPtr* clause : {&select.prewhere, &select.where, &select.having, &select.qualify}) {
            visit(*clause);
        }
        for (ast::OrderItem& item : select.order_by) {
            visit(item.expression);
        }
    }

    void visit(ast::TableReference& table) {
        if (auto* query = std::get_if<ast::QueryPtr>(&table.source)) {
            visit(*query);
        } else if (auto* function = std::get_if<ast::TableFunction>(&table.source)) {
            visit(function->arguments);
        } else if (auto* name = std::get_if<ast::TableName>(&table.source);
                   name != nullptr && !name->database && std::ranges::count(common_tables_, name->table.text) == 0) {
            name->database = ast::Name{.text = database_, .offset = name->table.offset};
        }
    }

    void visit(ast::Expressions& list) {
        for (ast::ExpressionPtr& expression : list) {
            visit(expression);
        }
    }

    void visit(ast::ExpressionPtr& pointer) {
        if (!pointer) {
            return;
        }
        ast::Expression expression = *pointer;
        if (auto* subquery = std::get_if<ast::Subquery>(&expression.node)) {
            visit(subquery->query);
        } else if (auto* call = std::get_if<ast::Call>(&expression.node)) {
            found_parameters_ |= call->name == "queryParameter";
            visit(call->arguments);
        } else if (auto* cast = std::get_if<ast::Cast>(&expression.node)) {
            visit(cast->operand);
        } else if (auto* lambda = std::get_if<ast::Lambda>(&expression.node)) {
            visit(lambda->body);
        }
        pointer = std::make_shared<const ast::Expression>(std::move(expression));
    }

    const std::string& database_;
    bool found_parameters_ = false;
    std::vector<std::string> common_tables_;  // Those in scope.
};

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

ast::QueryPtr qualify_tables(const ast::Query& query, const std::string& database) {
    auto copy = std::make_shared<const ast::Query>(query);
    Qualifier(database).visit(copy);
    return copy;
}

bool has_query_parameters(const ast::Query& query) {
    auto copy = std::make_shared<const ast::Query>(query);
    const std::string any_database;
    Qualifier qualifier(any_database);
    qualifier.visit(copy);
    return qualifier.found_parameters();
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
