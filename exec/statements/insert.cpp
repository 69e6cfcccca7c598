#include <algorithm>

#include "exec/engines/columns.h"
#include "exec/format_options.h"
#include "exec/statements/deduplication.h"
#include "exec/statements/insertion.h"
#include "exec/statements/statements.h"
#include "exec/statements/values.h"
#include "formats/formats.h"

namespace howdah {

static void insert_from(const ast::ValueRows& values, Insertion& insertion, StatementContext& context) {
    InputRows rows = evaluate_values(values, insertion.schema(), context);
    if (!context.describe_only()) {
        insertion.add_rows(std::move(rows));
    }
}

static void insert_from(const ast::QueryPtr& select, Insertion& insertion, StatementContext& context) {
    const Schema& columns = insertion.schema();
    std::vector<Type> types(columns.size());
    std::ranges::transform(columns, types.begin(), &NamedType::type);
    BoundQuery query = context.bind(*select, types);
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

static void insert_from(const ast::FormattedData& data, Insertion& insertion, StatementContext& context) {
    const auto format =
        open_input_format(data.format.text, insertion.schema(), format_options_for(context.query.settings));
    if (context.describe_only()) {
        return;
    }
    if (std::optional<std::string_view> text = inline_data(data, context.sql)) {
        insertion.add_formatted(*format, [&] { return std::exchange(text, std::nullopt); });
    } else {
        context.client->begin_input(insertion.schema().size());
        insertion.add_formatted(*format, [&] { return context.client->read_input(); });
    }
}

std::optional<std::string_view> inline_data(const ast::FormattedData& data, std::string_view sql) {
    const std::string_view text = sql.substr(std::min(data.data_offset, sql.size()));
    return text.find_first_not_of(" \t\r\n;") == std::string_view::npos ? std::nullopt : std::optional(text);
}

Outcome run(const ast::Insert& insert, StatementContext& context) {
    context.apply(insert.settings);
    const TablePtr table = context.lock_rows(insert.table, LockMode::insert);
    std::vector<std::size_t> listed =
        listed_columns(table->definition, insert.columns, context.query.settings.insert_allow_materialized_columns);
    for (const ast::Name& name : insert.except) {
        std::erase(listed, column_position(table->definition, name));
    }
    if (listed.empty()) {
        throw Error(SqlState::syntax_error, "EXCEPT leaves no column to insert").at(insert.except[0].offset);
    }
    const std::uint64_t rows = insert_once(context, table, listed, [&](Insertion& insertion) {
        std::visit([&](const auto& source) { insert_from(source, insertion, context); }, insert.source);
    });
    return {.tag = fmt::format("INSERT 0 {}", rows)};
}

}  // namespace howdah
