#include "exec/statements/writing_tables.h"

#include <algorithm>

#include "exec/engines/table_sources.h"
#include "exec/planner/shared_rows.h"
#include "exec/statements/statements.h"

namespace howdah {
namespace {

using CommonTables = std::vector<ast::CommonTable>;

bool is_recursive(const ast::Statement& statement) {
    return std::visit(
        [](const auto& node) {
            if constexpr (requires { node.clauses.recursive; }) {
                return node.clauses.recursive;
            } else if constexpr (std::is_same_v<decltype(node), const ast::SelectStatement&>) {
                return node.query->recursive;
            }
            return false;
        },
        statement.node);
}

/// Null if the statement cannot have a WITH.
const CommonTables* common_tables_of(const ast::Statement& statement) {
    return std::visit(
        [](const auto& node) -> const CommonTables* {
            if constexpr (requires { node.clauses.common_tables; }) {
                return &node.clauses.common_tables;
            } else if constexpr (std::is_same_v<decltype(node), const ast::SelectStatement&>) {
                return &node.query->common_tables;
            }
            return nullptr;
        },
        statement.node);
}

ast::Statement with_common_tables(ast::Statement statement, CommonTables tables, bool recursive) {
    std::visit(
        [&](auto& node) {
            if constexpr (requires { node.clauses.common_tables; }) {
                node.clauses.common_tables = std::move(tables);
                node.clauses.recursive = recursive;
            } else if constexpr (std::is_same_v<decltype(node), ast::SelectStatement&>) {
                ast::Query query = *node.query;
                query.common_tables = std::move(tables);
                node.query = ast::make_query(std::move(query));
            }
        },
        statement.node);
    return statement;
}

/// Null without RETURNING.
std::shared_ptr<SharedRows> returned_rows(Outcome outcome) {
    if (!outcome.columns) {
        return nullptr;
    }
    BoundQuery query;
    Chunk none;
    for (const NamedType& column : *outcome.columns) {
        query.results.push_back(make_column(query.results.size(), column.type, column.name));
        query.names.push_back(column.name);
        none.columns.push_back(Vector::defaults(column.type, 0));
    }
    const bool has_rows = outcome.rows && outcome.rows->rows > 0;
    query.plan.node = RowsNode{query.results, std::make_shared<const Chunk>(has_rows ? *outcome.rows : none)};
    return std::make_shared<SharedRows>(std::move(query));
}

/// FOR UPDATE takes its rows as it is bound, which must be before a later write changes them.
void lock_rows_of_last(const CommonTables& tables, bool recursive, StatementContext& context) {
    const ast::CommonTable& last = tables.back();
    if (const auto* select = std::get_if<ast::Select>(&last.query->terms[0].body);
        select != nullptr && !select->locking.empty()) {
        ast::Query reader =
            *ast::make_select({ast::make_expression(ast::Star{}, last.name.offset)},
                              {.source = ast::TableName{.table = last.name}, .offset = last.name.offset});
        reader.common_tables = tables;
        reader.recursive = recursive;
        context.bind(reader);
    }
}

}  // namespace

bool has_writing_tables(const ast::Statement& statement) {
    const CommonTables* tables = common_tables_of(statement);
    return tables != nullptr &&
           std::ranges::any_of(*tables, [](const ast::CommonTable& table) { return table.write != nullptr; });
}

ast::Statement run_writing_tables(ast::Statement statement, StatementContext& context) {
    QueryContext& query = context.query;
    query.open_table = [&context, before = context.transaction.snapshot()](std::string_view database,
                                                                           std::string_view name, bool quoted) {
        const TablePtr table = before.table(make_table_name(database, name, quoted), context.query.database);
        return open_source(context.transaction, before, table, {context.query.database, &context.query.settings});
    };
    query.shared_tables = std::make_shared<SharedTables>();
    const bool recursive = is_recursive(statement);
    CommonTables done;
    for (ast::CommonTable table : *common_tables_of(statement)) {
        if (const auto write = std::exchange(table.write, nullptr)) {
            Outcome outcome = run_statement(with_common_tables(*write, done, recursive), context);
            query.shared_tables->rows[table.query] = returned_rows(std::move(outcome));
        }
        done.push_back(std::move(table));
        lock_rows_of_last(done, recursive, context);
    }
    return with_common_tables(std::move(statement), std::move(done), recursive);
}

}  // namespace howdah
