// The forms of SHOW that stand for a query of a system table.
#include "sql/grammar.h"
#include "sql/parser.h"
#include "sql/printer.h"

namespace howdah::grammar {
namespace {

/// `select`, which ends in a condition, narrowed by the pattern that may follow.
std::string by_name(TokenCursor& in, std::string select) {
    in.refuse({"WHERE", "LIMIT"}, "SHOW with");
    if (const std::optional<ast::NamePattern> like = name_pattern(in)) {
        select += fmt::format(" AND name {}{} {}", like->negated ? "NOT " : "", like->ignore_case ? "ILIKE" : "LIKE",
                              quote_string(like->pattern));
    }
    return select + " ORDER BY name";
}

/// The condition for the database that FROM names, or else for `known`, or else for the current one.
std::string in_database(TokenCursor& in, std::optional<ast::Name> known = std::nullopt) {
    if (in.accept_any({"FROM", "IN"})) {
        known = in.expect_name("a database name");
    }
    return "database = " + (known ? quote_string(known->text) : "currentDatabase()");
}

std::string columns_query(TokenCursor& in) {
    if (!in.accept("IN")) {
        in.expect("FROM");
    }
    const ast::TableName table = table_name(in);
    const std::string database = in_database(in, table.database);
    return by_name(in, fmt::format(R"(
        SELECT name AS field, type,
               if(startsWith(type, 'Nullable(') OR startsWith(type, 'LowCardinality(Nullable('), 'YES', 'NO') AS "null",
               trim(concat(if(is_in_primary_key, 'PRI', ''), if(is_in_sorting_key, ' SOR', ''))) AS key,
               nullIf(default_expression, '') AS "default", '' AS extra
        FROM system.columns WHERE table = {} AND {})",
                                   quote_string(table.table.text), database));
}

std::optional<std::string> listing_query(TokenCursor& in) {
    for (const auto& [phrase, query] :
         {std::pair{"PROCESSLIST", "SELECT * FROM system.processes ORDER BY elapsed DESC"},
          {"MERGES", "SELECT * FROM system.merges ORDER BY elapsed DESC"},
          {"CLUSTERS", "SELECT DISTINCT cluster FROM system.clusters ORDER BY cluster"}}) {
        if (in.accept(phrase)) {
            return query;
        }
    }
    for (const auto& [phrase, select] :
         {std::pair{"SETTINGS", "SELECT name, type, value FROM system.settings WHERE true"},
          {"CHANGED SETTINGS", "SELECT name, type, value FROM system.settings WHERE changed"},
          {"FUNCTIONS", "SELECT * FROM system.functions WHERE true"},
          {"USERS", "SELECT name FROM system.users WHERE true"},
          {"ROLES", "SELECT name FROM system.roles WHERE true"}}) {
        if (in.accept(phrase)) {
            return by_name(in, select);
        }
    }
    for (const auto& [phrase, select] : {std::pair{"DICTIONARIES", "SELECT name FROM system.dictionaries WHERE "},
                                         {"FULL TABLES", "SELECT name, engine FROM system.tables WHERE "}}) {
        if (in.accept(phrase)) {
            return by_name(in, select + in_database(in));
        }
    }
    if (in.accept("SETTING")) {
        return "SELECT value FROM system.settings WHERE name = " +
               quote_string(in.expect_name("a setting's name").text);
    }
    return in.accept("COLUMNS") ? std::optional(columns_query(in)) : std::nullopt;
}

}  // namespace

std::optional<StatementNode> listing(TokenCursor& in) {
    if (const std::optional<std::string> query = listing_query(in)) {
        return ast::SelectStatement{parse_query(*query)};
    }
    return std::nullopt;
}

}  // namespace howdah::grammar
