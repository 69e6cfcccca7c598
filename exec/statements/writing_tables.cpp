#include "exec/statements/writing_tables.h"

#include <algorithm>

#include "exec/engines/table_sources.h"
#include "exec/planner/shared_rows.h"
#include "exec/statements/statements.h"

namespace howdah {
namespace {

using CommonTables = std::vector<ast::CommonTable>;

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

ast::Statement with_common_tables(ast::Statement statement, CommonTables tables) {
    std::visit(
        [&](auto& node) {
            if constexpr (requires { node.clauses.common_tables; }) {
                node.clauses.common_tables = std::move(tables);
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
    CommonTables done;
    for (ast::CommonTable table : *common_tables_of(statement)) {
        if (const auto write = std::exchange(table.write, nullptr)) {
            Outcome outcome = run_statement(with_common_tables(*write, done), context);
            query.shared_tables->rows[table.query] = returned_rows(std::move(outcome));
        }
        done.push_back(std::move(table));
    }
    return with_common_tables(std::move(statement), std::move(done));
}

}  // namespace howdah
