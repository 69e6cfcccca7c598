// COPY ... FROM STDIN and COPY ... TO STDOUT.
#include <algorithm>
#include <set>

#include "core/ascii.h"
#include "exec/operators/cursor.h"
#include "exec/planner/planner.h"
#include "exec/rows/row_table.h"
#include "exec/statements/deduplication.h"
#include "exec/statements/insertion.h"
#include "exec/statements/statements.h"
#include "formats/formats.h"

namespace howdah {
namespace {

struct CopyFormat {
    std::string_view name = copy_text_format;
    FormatOptions options;
};

Error unsupported_option(const ast::Setting& option) {
    return Error(SqlState::feature_not_supported, "COPY option {} '{}' is not supported", option.name.text,
                 option.value.value_or(""))
        .at(option.name.offset);
}

/// Whether the option's value is among `yes`. Throws if it is not among `no` either.
bool choose(const ast::Setting& option, std::initializer_list<std::string_view> yes,
            std::initializer_list<std::string_view> no) {
    const std::string value = ascii_lower(option.value.value_or(""));
    if (std::ranges::count(yes, value) + std::ranges::count(no, value) == 0) {
        throw unsupported_option(option);
    }
    return std::ranges::count(yes, value) > 0;
}

void apply_option(const ast::Setting& option, CopyFormat& format) {
    const std::string& name = option.name.text;
    if (name == "format") {
        const std::string_view textual =
            choose(option, {"csv"}, {"text", "binary"}) ? copy_csv_format : copy_text_format;
        format.name = choose(option, {"binary"}, {"text", "csv"}) ? copy_binary_format : textual;
    } else if (name == "header") {
        format.options.header = choose(option, {"true", "on", "1"}, {"false", "off", "0"});
    } else if (name == "delimiter") {
        format.options.delimiter = option.value;
    } else if (name == "null") {
        format.options.null_text = option.value;
    } else if (name == "quote") {
        format.options.quote = option.value;
    } else if (name == "escape") {
        format.options.escape = option.value;
    } else if (name == "encoding") {
        choose(option, {"utf8", "utf-8", "unicode"}, {});
    } else if (name != "freeze") {  // FREEZE is a hint about PostgreSQL's own storage.
        throw unsupported_option(option);
    }
}

CopyFormat format_of(const ast::Copy& copy, const Settings& settings) {
    CopyFormat format{.options = {.zone = settings.time_zone}};
    std::set<std::string_view> seen;
    for (const ast::Setting& option : copy.options) {
        if (!seen.insert(option.name.text).second) {
            throw Error(SqlState::syntax_error, "COPY option {} is given twice", option.name.text)
                .at(option.name.offset);
        }
        apply_option(option, format);
    }
    return format;
}

std::uint64_t copy_from_client(const ast::Copy& copy, StatementContext& context) {
    const TablePtr table = context.lock_rows(std::get<ast::TableName>(copy.subject), LockMode::insert);
    refuse_refreshed_view(*table);
    return insert_once(
        context, table,
        listed_columns(table->definition, copy.columns, context.query.settings.insert_allow_materialized_columns),
        [&](Insertion& insertion) {
            const auto [name, options] = format_of(copy, context.query.settings);
            const auto format = open_input_format(name, insertion.schema(), options);
            context.client->choose_copy_format(name == copy_binary_format);
            context.client->begin_input(insertion.schema().size());
            insertion.add_formatted(*format, [&] { return context.client->read_input(); });
        });
}

ast::QueryPtr query_of(const ast::Copy& copy) {
    if (const auto* query = std::get_if<ast::QueryPtr>(&copy.subject)) {
        return *query;
    }
    ast::Expressions columns(copy.columns.size());
    std::ranges::transform(copy.columns, columns.begin(), ast::make_identifier);
    if (columns.empty()) {
        columns.push_back(ast::make_expression(ast::Star()));
    }
    const auto& table = std::get<ast::TableName>(copy.subject);
    return ast::make_select(std::move(columns), {.source = table, .offset = table.table.offset});
}

std::uint64_t copy_to_client(const ast::Copy& copy, StatementContext& context) {
    BoundQuery query = context.bind(*query_of(copy));
    const Schema columns = query.schema();
    const auto [name, options] = format_of(copy, context.query.settings);
    const auto format = open_output_format(name, columns, options);
    const OperatorPointer plan = plan_query(std::move(query), context.query);

    FormattedRows text;
    const auto send = [&] {
        for (std::size_t row = 0; row < text.row_ends.size(); ++row) {
            context.client->write_output(text.row(row));
        }
        text.clear();
    };
    context.client->choose_copy_format(name == copy_binary_format);
    context.client->begin_output(columns.size());
    format->begin(text);
    std::uint64_t rows = 0;
    for (Cursor cursor(*plan, context.query); const std::optional<Chunk> chunk = cursor.next(); send()) {
        format->write(*chunk, text);
        rows += chunk->rows;
    }
    format->end(text);
    send();
    context.client->end_output();
    return rows;
}

}  // namespace

Outcome run(const ast::Copy& copy, StatementContext& context) {
    if (context.describe_only()) {
        return {};
    }
    const bool is_load = copy.direction == ast::Copy::Direction::from_client;
    return {.tag = fmt::format("COPY {}", is_load ? copy_from_client(copy, context) : copy_to_client(copy, context))};
}

}  // namespace howdah
