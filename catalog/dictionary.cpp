#include "catalog/dictionary.h"

#include <fmt/format.h>

#include <algorithm>

#include "sql/printer.h"

namespace howdah {

bool is_dictionary(const TableDefinition& definition) {
    return definition.kind == TableKind::view && definition.storage.primary_key;
}

DictionaryOptions DictionaryOptions::of(const TableDefinition& dictionary) {
    const auto value = [&](std::size_t index) { return dictionary.storage.settings.at(index).value.value_or(""); };
    return {value(0), std::stoull(value(1)), std::stoull(value(2)), value(3), value(4), value(5), value(6) == "max"};
}

ast::Settings DictionaryOptions::stored() const {
    return {{{"layout"}, layout},
            {{"min_lifetime"}, std::to_string(min_lifetime)},
            {{"max_lifetime"}, std::to_string(max_lifetime)},
            {{"range_start"}, range_start},
            {{"range_end"}, range_end},
            {{"parent"}, parent},
            {{"range_lookup_strategy"}, prefers_last_range ? "max" : "min"}};
}

std::string create_dictionary_statement(const ast::TableName& name, const TableDefinition& dictionary) {
    const DictionaryOptions options = DictionaryOptions::of(dictionary);
    std::vector<std::string> attributes;
    attributes.reserve(dictionary.columns.size());
    for (const ColumnDefinition& column : dictionary.columns) {
        attributes.push_back(
            fmt::format("{} {}{}{}", quote_identifier(column.name), column.type.name(),
                        column.default_expression ? " DEFAULT " + to_sql(*column.default_expression) : "",
                        column.name == options.parent ? " HIERARCHICAL" : ""));
    }
    std::string sql = fmt::format(
        "CREATE DICTIONARY {} ({}) PRIMARY KEY {} SOURCE(CLICKHOUSE(QUERY {})) LIFETIME(MIN {} MAX {}) LAYOUT({}({}))",
        to_sql(name), fmt::join(attributes, ", "), to_sql(ast::key_elements(dictionary.storage.primary_key)),
        quote_string(dictionary.view_query), options.min_lifetime, options.max_lifetime, options.layout,
        options.prefers_last_range ? "RANGE_LOOKUP_STRATEGY 'max'" : "");
    if (!options.range_start.empty()) {
        sql += fmt::format(" RANGE(MIN {} MAX {})", quote_identifier(options.range_start),
                           quote_identifier(options.range_end));
    }
    return dictionary.comment.empty() ? sql : sql + " COMMENT " + quote_string(dictionary.comment);
}

}  // namespace howdah
