#include "tests/unit/exec/random_query.h"

#include <fmt/core.h>

#include <map>

namespace howdah {
namespace {

using Forms = std::vector<std::string_view>;

/// A rule's `leaves` name no rule that could lead back to it. `<rule:ab>` limits `@` to the tables a and b.
struct Rule {
    Forms leaves;
    Forms branches;
};

// NOLINTBEGIN(bugprone-suspicious-missing-comma): long forms span two lines.
const std::map<std::string_view, Rule> grammar = {
    {"literal", {{"0", "1", "2", "3", "7", "40", "100", "255", "256", "1000", "4095", "4096", "20000", "-1", "-50"}}},
    {"count", {{"1", "2", "5", "30", "5000"}}},
    {"compare", {{"=", "!=", "<", "<=", ">", ">="}}},
    {"integer_column", {{"@.id", "@.same", "@.run", "@.small", "@.few", "@.signed", "@.maybe", "@.link"}}},
    {"integer",
     {{"<integer_column>"},
      {"(<integer> + <integer>)", "(<integer> - <literal>)", "(<integer_column> * <literal>)", "(<integer> % 7)",
       "intDiv(<integer>, 100)", "length(<text>)", "toMonth(<day>)", "toHour(@.at)", "length(@.list)",
       "if(<condition>, toInt64(<integer>), <literal>)", "ifNull(@.maybe, <literal>)", "abs(@.signed)"}}},
    {"word", {{"''", "'w1'", "'w17'", "'w3'", "'u5'", "'zz'"}}},
    {"text",
     {{"@.word", "@.name", "@.note"},
      {"upper(<text>)", "substring(<text>, 2, 2)", "concat(<text>, <word>)", "toString(<integer>)",
       "if(<condition>, <text>, <word>)", "replaceAll(<text>, '1', '')"}}},
    {"day", {{"@.day", "toDate(@.at)", "toStartOfMonth(@.day)", "(@.day + 40)"}}},
    {"value", {{"<integer>", "<integer>", "<text>", "<day>", "@.price", "@.ratio", "@.list"}}},
    {"key", {{"<integer>", "<integer_column>", "<text>", "<day>"}}},
    {"condition",
     {{"<integer_column> <compare> <literal>", "<integer_column> BETWEEN <literal> AND <literal>",
       "<integer_column> IN (<literal>, <literal>, <literal>)", "@.word <compare> <word>", "@.name LIKE '%12%'",
       "@.note NOT IN ('w1', 'w3')", "@.maybe IS NULL", "@.note IS NOT NULL", "<day> <compare> '2024-02-10'",
       "@.price <compare> <literal>", "has(@.list, 2)"},
      {"<integer> <compare> <integer>", "<text> <compare> <word>", "<text> LIKE 'w1%'", "NOT (<condition>)",
       "(<condition> AND <condition>)", "(<condition> OR <condition>)",
       "((@.small < 50 AND <condition>) OR (@.small < 50 AND <condition>))",
       "@.link IN (SELECT z.id FROM medium AS z WHERE <condition:z>)"}}},
    {"aggregate",
     {{"count()", "count(<value>)", "sum(<integer>)", "sum(<integer_column> + <literal>)", "sum(@.price)", "min(<key>)",
       "max(<key>)", "uniqExact(<key>)", "countIf(<condition>)", "avg(@.ratio)", "argMax(a.word, a.name)"}}},
    {"direction", {{"", "DESC", "NULLS FIRST", "DESC NULLS FIRST"}}},
    {"table", {{"large", "large", "medium", "tiny"}}},
    {"join", {{"JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"}}},
    {"on",
     {{"a.link = b.id", "a.id = b.link", "a.id = b.id AND a.small <compare> b.small", "a.name = b.name",
       "a.maybe = b.id", "a.link = b.link AND a.word = b.word", "a.link + 1 = b.id AND <condition:ab>"}}},
    {"joined", {{"<table> AS a <join> <table> AS b ON <on>"}}},
    {"query",
     {{"SELECT <value> AS x, <value> AS y FROM <table> AS a WHERE <condition> ORDER BY ALL",
       "SELECT <key> AS x, a.id, a.name FROM <table> AS a WHERE <condition> ORDER BY x <direction>, a.id LIMIT <count>",
       "SELECT DISTINCT <key> AS x, <value> AS y FROM <table> AS a WHERE <condition> ORDER BY ALL",
       "SELECT <aggregate> AS x, <aggregate> AS y FROM <table> AS a",
       "SELECT <aggregate> AS x, <aggregate> AS y FROM <table> AS a WHERE <condition>",
       "SELECT <key> AS x, <key> AS y, <aggregate> AS z FROM <table> AS a WHERE <condition> GROUP BY x, y ORDER BY ALL",
       "SELECT <key> AS x, count() AS n FROM <table> AS a GROUP BY x ORDER BY n DESC, x LIMIT <count>",
       "SELECT <key> AS x, a.id FROM <table> AS a WHERE <condition> ORDER BY x, a.id LIMIT 2 BY x",
       "SELECT a.id, sum(a.small) OVER (PARTITION BY <key> ORDER BY a.id) AS x FROM <table> AS a ORDER BY ALL",
       "SELECT id, max(x) OVER (PARTITION BY k ORDER BY id) AS y FROM (SELECT a.id, <key> AS k, "
       "sum(a.signed) OVER (PARTITION BY k ORDER BY a.id) AS x FROM <table> AS a) ORDER BY ALL",
       "SELECT * FROM (SELECT <integer_column> AS x, count() AS n FROM large AS a GROUP BY x UNION ALL "
       "SELECT <integer_column>, 0 FROM medium AS a) WHERE x <compare> <literal> ORDER BY ALL",
       "SELECT <value:ab> AS x, <value:b> AS y FROM <joined> WHERE <condition:ab> ORDER BY ALL",
       "SELECT <key:ab> AS x, <aggregate:ab> AS y FROM <joined> WHERE <condition:a> GROUP BY x ORDER BY ALL",
       "SELECT <aggregate:abc> AS x, count() AS n FROM <joined> <join> <table> AS c ON c.id = b.link "
       "WHERE <condition:c> AND <condition:abc>",
       "SELECT <aggregate:abc> AS x, count() AS n FROM <joined> JOIN <table> AS c ON c.id = a.id AND <condition:c>",
       "SELECT a.id FROM <table> AS a LEFT SEMI JOIN <table> AS b ON <on> JOIN medium AS c ON c.id = a.link "
       "WHERE <condition:c> ORDER BY ALL",
       "SELECT a.id FROM <table> AS a LEFT ANTI JOIN <table> AS b ON <on> WHERE <condition> ORDER BY ALL",
       "SELECT a.id, b.id FROM <table> AS a ASOF LEFT JOIN <table> AS b ON a.small = b.small AND a.link > b.id "
       "WHERE <condition> ORDER BY ALL",
       "SELECT g.x, g.n, b.word FROM (SELECT a.link AS x, <aggregate> AS n FROM large AS a GROUP BY x) AS g "
       "<join> <table> AS b ON g.x = b.id WHERE <condition:b> ORDER BY ALL"}}},
};
// NOLINTEND(bugprone-suspicious-missing-comma)

constexpr std::string_view columns =
    "id UInt32, same UInt8, run UInt16, small UInt8, few Int64, signed Int32, maybe Nullable(Int32), link UInt32, "
    "word String, name String, note Nullable(String), day Date, at DateTime('UTC'), price Decimal(12, 2), "
    "ratio Float64, list Array(UInt8)";

// Each ratio is a multiple of 1/4, so that sums are exact in any order.
constexpr std::string_view values =
    "number, 7, intDiv(number, 300), h % 100, [-50, 1000, 4000000000][h % 3 + 1], toInt64(h % 2001) - 1000, "
    "if(h % 5 = 0, NULL, h % 4500), intDiv(h, 7) % 9000, concat('w', toString(h % 23)), concat('u', toString(number)), "
    "if(h % 3 = 0, NULL, concat('w', toString(h % 7))), toDate('2024-01-01') + h % 90, 1704067200 + number * 311, "
    "toDecimal64(h % 100000, 2) / 100, (h % 64) / 4, range(h % 4)";

}  // namespace

std::vector<std::string> random_query_tables(bool stored) {
    std::vector<std::string> statements;
    for (const auto& [name, rows] : std::map<std::string_view, int>{{"large", 21000}, {"medium", 6000}, {"tiny", 30}}) {
        statements.push_back(fmt::format("CREATE TABLE {} ({}) ENGINE = {}", name, columns,
                                         stored ? "MergeTree PARTITION BY intDiv(id, 8000) ORDER BY id" : "Memory"));
        statements.push_back(fmt::format(
            "INSERT INTO {0} WITH intHash32(number + {1}) AS h SELECT {2} FROM numbers({1})", name, rows, values));
        if (stored) {
            statements.push_back(fmt::format("OPTIMIZE TABLE {} FINAL", name));
        }
    }
    return statements;
}

std::string RandomQuery::next() {
    return expand("<query>", "a", 0) + fmt::format(" SETTINGS join_use_nulls = {}", below(2));
}

std::string RandomQuery::expand(std::string_view form, std::string_view tables, unsigned depth) {
    constexpr unsigned most_depth = 5;
    std::string text;
    for (std::size_t i = 0; i < form.size(); ++i) {
        if (form[i] == '@') {
            text += tables[below(tables.size())];
        } else if (form[i] == '<' && i + 1 < form.size() && form[i + 1] >= 'a') {
            const std::string_view call = form.substr(i + 1, form.find('>', i) - i - 1);
            const std::size_t colon = call.find(':');
            const Rule& rule = grammar.at(call.substr(0, colon));
            const bool branches = !rule.branches.empty() && depth < most_depth && below(2) == 0;
            const Forms& forms = branches ? rule.branches : rule.leaves;
            const std::string_view chosen = forms[below(forms.size())];
            text += expand(chosen, colon == std::string_view::npos ? tables : call.substr(colon + 1), depth + 1);
            i += call.size() + 1;
        } else {
            text += form[i];
        }
    }
    return text;
}

}  // namespace howdah
