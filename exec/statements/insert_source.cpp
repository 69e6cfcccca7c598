#include "exec/statements/insert_source.h"

#include <algorithm>
#include <numeric>

#include "exec/binder/meaning.h"
#include "exec/engines/columns.h"
#include "exec/statements/input_columns.h"
#include "exec/statements/row_update.h"

namespace howdah {

static void require_insertable(const ColumnDefinition& column, const ast::Insert& insert) {
    require_assignable(column, insert.overrides_identity, "insert a non-DEFAULT value into");
}

/// Unlike ClickHouse, PostgreSQL counts generated columns too.
static std::vector<std::size_t> row_table_columns(const ast::Insert& insert, const TableDefinition& table) {
    if (!insert.columns.empty() || std::holds_alternative<ast::FormattedData>(insert.source)) {
        return listed_columns(table, insert.columns, true);
    }
    std::vector<std::size_t> all(table.columns.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
}

ast::QueryPtr source_with_common_tables(const ast::Insert& insert) {
    ast::Query query{.common_tables = insert.clauses.common_tables, .recursive = insert.clauses.recursive};
    if (const auto* values = std::get_if<ast::ValueRows>(&insert.source)) {
        for (const ast::Expressions& row : values->rows) {
            query.terms.push_back({.body = ast::Select{.columns = row}});
        }
    } else {
        query.terms.push_back({.body = std::get<ast::QueryPtr>(insert.source)});
    }
    return ast::make_query(std::move(query));
}

std::vector<std::size_t> inserted_columns(const ast::Insert& insert, const Table& table, const Settings& settings) {
    const TableDefinition& definition = table.definition;
    const auto* values = std::get_if<ast::ValueRows>(&insert.source);
    if (values != nullptr && values->rows[0].empty()) {
        return {};
    }
    std::vector<std::size_t> listed =
        has_row_ids(table) ? row_table_columns(insert, definition)
                           : listed_columns(definition, insert.columns, settings.insert_allow_materialized_columns);
    for (const ast::Name& name : insert.except) {
        std::erase(listed, column_position(definition, name));
    }
    if (listed.empty() && !insert.except.empty()) {
        throw Error(SqlState::syntax_error, "EXCEPT leaves no column to insert").at(insert.except[0].offset);
    }
    if (values == nullptr || !has_row_ids(table)) {
        return listed;
    }
    if (insert.columns.empty()) {
        listed.resize(std::min(listed.size(), values->rows[0].size()));
    }
    for (const ast::Expressions& row : values->rows) {
        for (std::size_t i = 0; i < std::min(row.size(), listed.size()); ++i) {
            if (row[i]->as<ast::DefaultValue>() == nullptr) {
                require_insertable(definition.columns[listed[i]], insert);
            }
        }
    }
    return listed;
}

/// Whether the column is one of a table or a file, and not computed.
static bool is_stored(ColumnId column, const Plan& plan) {
    const auto* rows = std::get_if<RowsNode>(&plan.node);
    if (std::holds_alternative<ScanNode>(plan.node) || (rows != nullptr && rows->external)) {
        return columns_given(plan).contains(column);
    }
    return std::ranges::any_of(plan.inputs, [&](const Plan& input) { return is_stored(column, input); });
}

static bool holds_bytes(const Type& given, const Type& column) {
    return given.id() == TypeId::array && column.id() == TypeId::array
               ? holds_bytes(given.element(), column.element())
               : given.is_string() && column.id() == TypeId::bytea;
}

BoundQuery bind_for_row_table(const ast::QueryPtr& select, std::span<const Type> types, const ast::Insert& insert,
                              const TablePtr& table, StatementContext& context) {
    Settings& settings = context.query.settings;
    if (write_means_postgres({ast::make_expression(ast::Subquery{select})}, {insert.clauses}, context.query)) {
        settings = binder::with_postgres_meaning(std::move(settings));
    }
    BoundQuery query = context.bind(*select, types);
    for (std::size_t i = 0; i < std::min(types.size(), query.results.size()); ++i) {
        // The strings of a file or a ClickHouse table are bytes, and not PostgreSQL's text for them.
        if (ExpressionPointer& result = query.results[i]; !binder::means_postgres(settings) &&
                                                          holds_bytes(result->type, types[i]) && result->is_column() &&
                                                          is_stored(result->column, query.plan)) {
            result = make_cast(result, types[i].nullable(result->type.is_nullable()), CastMode::assign, settings);
        }
    }
    settings.dialect = Dialect::postgres;
    const RowTablePtr rows = row_table_of(table);
    const std::vector<std::size_t> listed = inserted_columns(insert, *table, context.query.settings);
    const std::size_t given = query.results.size();
    for (std::size_t i = 0; i < listed.size(); ++i) {
        if (i < given) {
            require_insertable(table->definition.columns[listed[i]], insert);
        } else if (insert.columns.empty()) {
            query.results.push_back(bind_default(rows->input_definition(), listed[i], &context.query));
            query.names.emplace_back();
        }
    }
    return query;
}

void choose_meaning_of_values(const ast::ValueRows& values, const ast::Insert& insert, QueryContext& context) {
    const auto means_postgres = [&](const ast::Expressions& row) {
        return write_means_postgres(row, {insert.clauses}, context);
    };
    if (std::ranges::all_of(values.rows, means_postgres)) {
        context.settings = binder::with_postgres_meaning(std::move(context.settings));
    }
}

}  // namespace howdah
