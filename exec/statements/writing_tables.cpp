#include "exec/statements/writing_tables.h"

#include <algorithm>

#include "exec/engines/table_sources.h"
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

/// Makes `outcome` a table, and gives the query that reads it.
ast::QueryPtr offer_as_table(Outcome outcome, const ast::CommonTable& table, bool is_postgres, QueryContext& context) {
    const std::string name = "rows of " + table.name.text;
    auto source = std::make_shared<TableSource>();
    source->name = name;
    source->is_postgres = is_postgres;
    source->columns = outcome.columns.value_or(Schema());
    source->parts = [columns = source->columns, rows = outcome.rows.value_or(Chunk())] {
        return parts_holding(columns, rows);
    };
    context.open_table = [source, written = table.name.text, others = std::move(context.open_table)](
                             std::string_view database, std::string_view wanted,
                             bool quoted) -> std::shared_ptr<const TableSource> {
        if (wanted != source->name) {
            return others(database, wanted, quoted);
        }
        if (source->columns.empty()) {
            throw Error(SqlState::feature_not_supported, "WITH query \"{}\" does not have a RETURNING clause", written);
        }
        return source;
    };
    return ast::make_select({ast::make_expression(ast::Star{}, table.name.offset)},
                            {.source = make_table_name("", name, true), .offset = table.name.offset});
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
    CommonTables done;
    for (ast::CommonTable table : *common_tables_of(statement)) {
        if (const auto write = std::exchange(table.write, nullptr)) {
            const auto& target =
                std::get<ast::TableName>(std::get<ast::Select>(table.query->terms[0].body).from->source);
            const bool is_postgres = context.table(target)->definition.is_postgres;
            table.query =
                offer_as_table(run_statement(with_common_tables(*write, done), context), table, is_postgres, query);
        }
        done.push_back(std::move(table));
    }
    return with_common_tables(std::move(statement), std::move(done));
}

}  // namespace howdah
