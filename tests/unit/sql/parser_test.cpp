#include "sql/parser.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <array>
#include <random>

#include "core/error.h"
#include "sql/lexer.h"
#include "sql/printer.h"

namespace howdah {
namespace {

Error error_of(const std::string& sql) {
    try {
        parse_statements(sql);
    } catch (const Error& error) {
        return error;
    }
    return {SqlState::successful_completion, "no error"};
}

std::string repeated(std::string_view text, std::size_t count) {
    std::string all;
    for (std::size_t i = 0; i < count; ++i) {
        all += text;
    }
    return all;
}

constexpr auto queries = std::to_array<std::string_view>({
    "SELECT a + b * -c, -(1), - -a, (-1).1, NOT a = b, a NOT BETWEEN 1 AND 2, x IS NOT NULL, a || b || c FROM t",
    "SELECT (1,), (), [1, [2]][2], (t).name, t.1.2, CAST(a AS Enum8('it''s' = -1)), b::timestamp(3) with time zone[]",
    "SELECT `from`, \"two words\", `a\\`b`, 'back\\\\slash', 'line\\nend', $1, quantile(0.5)(DISTINCT x) AS `all`",
    "SELECT CASE a WHEN 1 THEN 2 END, INTERVAL '1 day 2 hours', EXTRACT(HOUR FROM t), (x, y) -> x + y, a ? b : c",
    "SELECT position('a' IN s), substring(s FROM 2 FOR 3), trim(LEADING 'x' FROM s), count(*) FILTER (WHERE a)",
    "WITH 1 AS one, t (a) AS (SELECT 1) SELECT DISTINCT t.* FROM t FINAL ANY LEFT JOIN u AS v USING (a), numbers(3) n "
    "LEFT ARRAY JOIN xs AS x PREWHERE a WHERE b IN (1) AND EXISTS (SELECT 1) GROUP BY a, b HAVING c "
    "ORDER BY a DESC NULLS FIRST LIMIT 1, 2 BY a LIMIT 3 OFFSET 4 SETTINGS a = 'b', c = 1",
    "(SELECT 1 SETTINGS a = 1 UNION ALL SELECT 2) UNION (SELECT 3 LIMIT 1) ORDER BY 1",
});

TEST_CASE("printed queries parse back to the same text under either string option") {
    for (const std::string_view sql : queries) {
        const std::string printed = to_sql(*parse_query(sql));
        CAPTURE(printed);
        CHECK(to_sql(*parse_query(printed)) == printed);
        CHECK(to_sql(*parse_query(printed, {.standard_conforming_strings = true})) == printed);
    }
}

TEST_CASE("printed definitions parse back to themselves in both layouts") {
    const std::string table =
        "CREATE TABLE IF NOT EXISTS db.`my table` (`id` UInt32 NOT NULL DEFAULT 1 + 2 COMMENT 'key', `twice` ALIAS id "
        "* 2) "
        "ENGINE = ReplacingMergeTree(id) PARTITION BY id % 2 PRIMARY KEY id ORDER BY (id, f(id)) "
        "SETTINGS index_granularity = 8192 COMMENT 'all of it'";
    const std::string view = "CREATE MATERIALIZED VIEW v ENGINE = Memory POPULATE AS SELECT count() AS n FROM t";
    const auto reprint = [](const std::string& sql, SqlLayout layout) {
        const ast::Statement statement = parse_statement(sql);
        const auto* create = statement.as<ast::CreateTable>();
        return create ? to_sql(*create, layout) : to_sql(*statement.as<ast::CreateView>(), layout);
    };
    for (const std::string& sql : {table, view}) {
        CHECK(reprint(reprint(sql, SqlLayout::multi_line), SqlLayout::one_line) == sql);
    }
}

TEST_CASE("a query with tokens dropped or swapped is refused in place, or else prints and parses back") {
    std::mt19937 random(1);
    for (int round = 0; round < 20'000; ++round) {
        const std::string_view sql = queries[random() % queries.size()];
        std::vector<std::string_view> tokens;
        for (Token token = scan_token(sql, 0, {}); token.kind != TokenKind::end;
             token = scan_token(sql, token.end(), {})) {
            tokens.push_back(token.text);
        }
        const std::string_view other = round % 2 == 0 ? "" : tokens[random() % tokens.size()];
        tokens[random() % tokens.size()] = other;
        const std::string changed = fmt::format("{}", fmt::join(tokens, " "));
        CAPTURE(changed);
        ast::QueryPtr query;
        try {
            query = parse_query(changed);
        } catch (const Error& error) {
            REQUIRE(error.state() != SqlState::internal_error);
            REQUIRE(error.offset().value_or(changed.size() + 1) <= changed.size());
            continue;
        }
        const std::string printed = to_sql(*query);
        CAPTURE(printed);
        CHECK(to_sql(*parse_query(printed)) == printed);
    }
}

TEST_CASE("an error points at the byte where the text goes wrong") {
    CHECK(error_of("SELECT 1 +; SELECT 2").offset() == 10);
    CHECK(error_of("SELECT a FROM t WHERE").offset() == 21);
    CHECK(error_of("SELECT 1; SELECT 'open").offset() == 17);
    CHECK(error_of("SELECT CAST(1, 'Array(')").offset() == 15);
}

TEST_CASE("every kind of nesting stops at the limit") {
    constexpr std::size_t count = 100'000;
    for (const std::string& sql :
         {"SELECT " + repeated("(", count), "SELECT " + repeated("f([", count), "SELECT " + repeated("NOT ", count),
          "SELECT " + repeated("- ", count), "SELECT 1" + repeated(" + 1", count),
          "SELECT a" + repeated("::Int8", count), "SELECT a" + repeated("[1]", count),
          "SELECT " + repeated("CASE WHEN ", count), repeated("(", count), repeated("SELECT * FROM (", count),
          repeated("WITH t AS (", count), "SELECT 1 FROM " + repeated("(", count),
          "SELECT 1 FROM t" + repeated(", t", count), "SELECT 1::" + repeated("Array(", count),
          "SELECT 1::int" + repeated("[]", count), "SELECT " + repeated("x -> ", count),
          "SELECT " + repeated("a ? b : ", count), "SELECT a" + repeated(".a", count)}) {
        CAPTURE(sql.substr(0, 40));
        CHECK(error_of(sql).state() == SqlState::statement_too_complex);
    }
}

TEST_CASE("long chains and lists stay flat") {
    constexpr std::size_t count = 20'000;
    CHECK(parse_expression("a" + repeated(" OR a = 1 AND b", count))->height == 4);
    CHECK(parse_expression("a IN (0" + repeated(", 1", count) + ")")->height == 3);
    CHECK(parse_query("SELECT 1" + repeated(" UNION ALL SELECT 1", count))->terms.size() == count + 1);
}

TEST_CASE("the data after INSERT ... FORMAT is left unread") {
    const std::string sql = "SELECT $2; INSERT INTO t FORMAT CSV \n'unclosed,1;2\n";
    const std::vector<ast::Statement> statements = parse_statements(sql);
    REQUIRE(statements.size() == 2);
    CHECK(statements[0].parameter_count == 2);
    CHECK(statements[1].parameter_count == 0);
    const auto& data = std::get<ast::FormattedData>(statements[1].as<ast::Insert>()->source);
    CHECK(sql.substr(data.data_offset) == "'unclosed,1;2\n");
}

TEST_CASE("both syntaxes of COPY give the same options") {
    const auto options = [](std::string_view sql) { return to_sql(parse_statement(sql).as<ast::Copy>()->options); };
    CHECK(options("COPY t FROM STDIN WITH CSV HEADER DELIMITER AS ';' FORCE NOT NULL a, b") ==
          options("COPY t FROM STDIN (FORMAT CSV, HEADER, DELIMITER ';', FORCE_NOT_NULL (a, b))"));
}

}  // namespace
}  // namespace howdah
