#include <algorithm>

#include "exec/binder/clauses/writes.h"
#include "exec/engines/columns.h"
#include "exec/format_options.h"
#include "exec/planner/shared_rows.h"
#include "exec/rows/row_table.h"
#include "exec/statements/deduplication.h"
#include "exec/statements/insert_into_file.h"
#include "exec/statements/insert_source.h"
#include "exec/statements/insertion.h"
#include "exec/statements/plain_insert.h"
#include "exec/statements/returning.h"
#include "exec/statements/statements.h"
#include "exec/statements/values.h"
#include "formats/bad_rows.h"
#include "formats/formats.h"

namespace howdah {

struct InsertTarget {
    const ast::Insert& statement;
    const TablePtr& table;
    Insertion& insertion;
};

static void insert_from(const ast::ValueRows& values, const InsertTarget& target, StatementContext& context) {
    Insertion& insertion = target.insertion;
    if (has_row_ids(*target.table)) {
        choose_meaning_of_values(values, target.statement, context.query);
    }
    InputRows rows = evaluate_values(values, insertion.schema(), context);
    if (!context.describe_only()) {
        insertion.add_rows(std::move(rows));
    }
}

static void insert_from(const ast::QueryPtr& select, const InsertTarget& target, StatementContext& context) {
    Insertion& insertion = target.insertion;
    const Schema& columns = insertion.schema();
    std::vector<Type> types(columns.size());
    std::ranges::transform(columns, types.begin(), &NamedType::type);
    BoundQuery query = has_row_ids(*target.table)
                           ? bind_for_row_table(select, types, target.statement, target.table, context)
                           : context.bind(*select, types);
    if (query.results.size() != columns.size()) {
        throw Error(SqlState::syntax_error, "the query gives {} columns, but the insert has {}", query.results.size(),
                    columns.size())
            .at(select->offset);
    }
    for (std::size_t column = 0; column < columns.size(); ++column) {
        try {
            bind_cast(query.results[column]->type, types[column], CastMode::assign, context.query.settings);
        } catch (Error& error) {
            throw error.within(fmt::format("column \"{}\"", columns[column].name));
        }
    }
    if (!context.describe_only()) {
        insertion.add_query(std::move(query), context.query);
    }
}

static void insert_from(const ast::FormattedData& data, const InsertTarget& target, StatementContext& context) {
    Insertion& insertion = target.insertion;
    const FormatOptions options = format_options_for(context.query.settings);
    const auto format = open_input_format(data.format.text, insertion.schema(), options);
    if (context.describe_only()) {
        return;
    }
    BadRows bad_rows(options);
    insertion.add_formatted(SkippingInput(*format, bad_rows), stream_of_data(data, insertion.schema().size(), context));
    if (const std::optional<Error> report = bad_rows.report()) {
        context.client->notice(*report);
    }
}

std::optional<std::string_view> inline_data(const ast::FormattedData& data, std::string_view sql) {
    const std::string_view text = sql.substr(std::min(data.data_offset, sql.size()));
    return text.find_first_not_of(" \t\r\n;") == std::string_view::npos ? std::nullopt : std::optional(text);
}

/// RETURNING and ON CONFLICT are bound apart from the rows, and can read a table of WITH only in a subquery.
static bool has_later_subquery(const ast::Insert& insert) {
    ast::Expressions parts = insert.clauses.returning;
    if (insert.on_conflict) {
        parts.push_back(insert.on_conflict->where);
        std::ranges::transform(insert.on_conflict->assignments, std::back_inserter(parts), &ast::Assignment::value);
    }
    return std::ranges::any_of(parts, holds_subquery);
}

Outcome run(const ast::Insert& insert, StatementContext& context) {
    context.apply(insert.settings);
    const TablePtr table = context.lock_rows(insert.table, LockMode::insert);
    refuse_refreshed_view(*table);
    if (const std::optional<std::uint64_t> rows = insert_plain_values(insert, table, context)) {
        return {.tag = "INSERT 0 " + std::to_string(*rows)};
    }
    if (!insert.clauses.common_tables.empty() && has_later_subquery(insert) && !context.query.shared_tables) {
        context.query.shared_tables = std::make_shared<SharedTables>();
    }
    Returning returning(table, insert.clauses, context);
    const auto fill = [&](Insertion& insertion) {
        if (insert.on_conflict) {
            insertion.resolve_conflicts_by(insert);
        }
        insertion.observe([&](const Chunk& rows) { returning.add(rows); });
        const InsertTarget target{insert, table, insertion};
        if (insert.clauses.common_tables.empty() || std::holds_alternative<ast::FormattedData>(insert.source)) {
            std::visit([&](const auto& source) { insert_from(source, target, context); }, insert.source);
        } else {
            insert_from(source_with_common_tables(insert), target, context);
        }
    };
    const std::uint64_t rows =
        insert_once(context, table, inserted_columns(insert, *table, context.query.settings), fill);
    return returning.finish(fmt::format("INSERT 0 {}", rows));
}

}  // namespace howdah
