// CREATE, DROP and SYSTEM RELOAD of dictionaries.
#include <algorithm>
#include <array>

#include "core/ascii.h"
#include "exec/binder/binder.h"
#include "exec/dictionaries/dictionary_cache.h"
#include "exec/engines/columns.h"
#include "exec/statements/statements.h"
#include "exec/statements/table_creation.h"
#include "exec/statements/view_query.h"
#include "sql/parser.h"
#include "sql/printer.h"

namespace howdah {
namespace {

/// A word or a constant, as text. Nothing if the clause lacks the option.
std::optional<std::string> option_of(const ast::DictionaryClause& clause, std::string_view name,
                                     StatementContext& context) {
    for (const auto& [option, value] : clause.options) {
        if (!equal_ignoring_case(option.text, name)) {
            continue;
        }
        if (const auto* word = value->as<ast::Identifier>()) {
            return word->parts[0].text;
        }
        const Vector text = context.evaluate(
            make_cast(bind_expression(*value, {}, context.query), TypeId::string, CastMode::convert, {}));
        return std::string(text.string_at(0));
    }
    return std::nullopt;
}

void require_own_server(const ast::DictionaryClause& source, StatementContext& context) {
    if (!equal_ignoring_case(source.name.text, "clickhouse")) {
        throw Error(SqlState::feature_not_supported, "a dictionary's source {} is not supported", source.name.text)
            .with_hint("Load the rows into a table, and use SOURCE(CLICKHOUSE(TABLE 'name')).")
            .at(source.name.offset);
    }
    // The others say how to connect, or only save work.
    constexpr std::array known = {"db",   "table", "where",    "query",  "host",
                                  "port", "user",  "password", "secure", "invalidate_query"};
    for (const auto& [option, value] : source.options) {
        if (std::ranges::count(known, ascii_lower(option.text)) == 0) {
            throw Error(SqlState::feature_not_supported, "a dictionary's source with {} is not supported", option.text)
                .at(option.offset);
        }
    }
    if (const auto host = option_of(source, "host", context); host && *host != "localhost" && *host != "127.0.0.1") {
        throw Error(SqlState::feature_not_supported, "a dictionary's source on another server is not supported");
    }
}

std::string source_query(const ast::CreateDictionary& create, const std::string& own_database,
                         StatementContext& context) {
    const bool is_empty = equal_ignoring_case(create.source.name.text, "null");
    std::string columns;
    for (const ast::ColumnDeclaration& column : create.columns) {
        const std::string name = quote_identifier(column.name.text);
        const bool is_computed = column.default_kind == ast::DefaultKind::alias;
        columns +=
            (columns.empty() ? "" : ", ") +
            (is_empty ? "NULL AS " + name : (is_computed ? to_sql(*column.default_expression) + " AS " + name : name));
    }
    if (is_empty) {
        return fmt::format("SELECT {} LIMIT 0", columns);
    }
    require_own_server(create.source, context);
    const auto option = [&](std::string_view name) { return option_of(create.source, name, context).value_or(""); };
    if (option("table").empty() == option("query").empty() || (!option("query").empty() && !option("where").empty())) {
        throw Error(SqlState::invalid_object_definition,
                    "a dictionary's source needs either QUERY, or TABLE and perhaps WHERE")
            .at(create.source.name.offset);
    }
    std::string query = option("query");
    if (query.empty()) {
        query = fmt::format("SELECT {} FROM {}{}{}", columns, quote_identifier(option("table")),
                            option("where").empty() ? "" : " WHERE ", option("where"));
    }
    return to_sql(*qualify_tables(*parse_query(query), option("db").empty() ? own_database : option("db")));
}

/// The layouts differ only in how ClickHouse spends memory, but for ranges and for DIRECT, which keeps nothing.
std::string layout_of(const ast::CreateDictionary& create) {
    constexpr std::array<std::string_view, 8> known = {"flat",         "hashed", "sparse_hashed", "hashed_array",
                                                       "range_hashed", "cache",  "ssd_cache",     "direct"};
    constexpr std::string_view complex = "complex_key_";
    std::string layout = ascii_lower(create.layout.name.text);
    if (std::ranges::count(known, layout.substr(layout.starts_with(complex) ? complex.size() : 0)) == 0) {
        throw Error(SqlState::feature_not_supported, "a dictionary's layout {} is not supported",
                    create.layout.name.text)
            .at(create.layout.name.offset);
    }
    if (layout.ends_with("range_hashed") == create.range.empty()) {
        throw Error(SqlState::invalid_object_definition, "RANGE and the layout RANGE_HASHED each need the other")
            .at(create.layout.name.offset);
    }
    return layout;
}

DictionaryOptions options_of(const ast::CreateDictionary& create, const TableDefinition& definition,
                             StatementContext& context) {
    const auto column = [&](const ast::Name& name) -> const ColumnDefinition& {
        return definition.columns[column_position(definition, name)];
    };
    DictionaryOptions options{
        .layout = layout_of(create), .min_lifetime = create.min_lifetime, .max_lifetime = create.max_lifetime};
    if (!create.range.empty()) {
        const Type type = column(create.range[0]).type.bare();
        if (type != column(create.range[1]).type.bare() || type.is_float() ||
            !(type.is_number() || type.is_date() || type.is_date_time() || type.is_enum())) {
            throw Error(SqlState::datatype_mismatch,
                        "the ends of a range must be integers, decimals, dates or times of one type")
                .at(create.range[0].offset);
        }
        options.range_start = column(create.range[0]).name;
        options.range_end = column(create.range[1]).name;
        options.prefers_last_range = option_of(create.layout, "range_lookup_strategy", context) == "max";
    }
    if (create.parent) {
        if (create.primary_key.size() != 1 || !create.range.empty() ||
            !column(create.primary_key[0]).type.is_integer() || !column(*create.parent).type.is_integer()) {
            throw Error(SqlState::datatype_mismatch,
                        "a hierarchy needs one integer key, an integer parent and no ranges")
                .at(create.parent->offset);
        }
        options.parent = create.parent->text;
    }
    return options;
}

TablePtr require_dictionary(TablePtr table) {
    if (!is_dictionary(table->definition)) {
        throw Error(SqlState::wrong_object_type, "\"{}\" is not a dictionary", table->name);
    }
    return table;
}

}  // namespace

Outcome run(const ast::CreateDictionary& create, StatementContext& context) {
    if (const TablePtr replaced = context.transaction.snapshot().find_table(create.dictionary, context.query.database);
        replaced && create.or_replace) {
        require_dictionary(replaced);
    }
    if (ClaimedName name(context, create.dictionary, create.if_not_exists, create.or_replace); !name.is_kept()) {
        std::vector<ast::ColumnDeclaration> columns = create.columns;
        for (ast::ColumnDeclaration& column : columns) {
            if (column.default_kind == ast::DefaultKind::alias) {
                column = {.name = column.name, .type = column.type};
            }
        }
        TableDefinition definition{
            .kind = TableKind::view, .columns = declared_columns(columns), .comment = create.comment};
        for (std::size_t column = 0; column < definition.columns.size(); ++column) {
            if (!columns_of(*bind_default(definition, column)).empty()) {
                throw Error(SqlState::invalid_object_definition, "the default of \"{}\" cannot read other attributes",
                            definition.columns[column].name);
            }
        }
        ast::Expressions key;
        for (const ast::Name& column : create.primary_key) {
            key.push_back(ast::make_identifier({definition.columns[column_position(definition, column)].name}));
        }
        definition.storage = {.primary_key = ast::make_call("tuple", key),
                              .settings = options_of(create, definition, context).stored()};
        definition.view_query =
            source_query(create, context.transaction.snapshot().holder_name(name.database()).text, context);
        name.create(std::move(definition));
    }
    return {.tag = "CREATE DICTIONARY"};
}

Outcome run(const ast::DropDictionary& drop, StatementContext& context) {
    if (drop.if_exists && !context.transaction.snapshot().find_table(drop.dictionary, context.query.database)) {
        context.notice_missing("dictionary", drop.dictionary.table);
    } else {
        context.transaction.drop_table(*require_dictionary(
            context.transaction.lock_table(drop.dictionary, context.query.database, LockMode::define)));
    }
    return {.tag = "DROP DICTIONARY"};
}

Outcome run(const ast::ReloadDictionaries& reload, StatementContext& context) {
    if (reload.dictionary) {
        reload_dictionary(context.transaction, require_dictionary(context.table(*reload.dictionary)));
        return {.tag = "SYSTEM"};
    }
    for (const TablePtr& dictionary : all_dictionaries(context.transaction)) {
        if (is_loaded(dictionary)) {
            reload_dictionary(context.transaction, dictionary);
        }
    }
    return {.tag = "SYSTEM"};
}

}  // namespace howdah
