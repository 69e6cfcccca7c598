#include "tests/wire/random_mysql.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace howdah::testing {
namespace {

struct TypeFamily {
    /// As information_schema names it.
    std::string name;
    std::vector<std::string> declarations;
    std::vector<std::string> values;
    /// The families that ALTER TABLE may turn it into.
    std::vector<std::string> successors;
};

const std::vector<TypeFamily>& families() {
    // clang-format off
    static const std::vector<TypeFamily> all = {
        {"tinyint", {"TINYINT", "TINYINT UNSIGNED", "BOOL"}, {"0", "1", "127", "'7'", "-128"}, {"tinyint", "mediumint", "decimal", "varchar"}},
        {"mediumint", {"MEDIUMINT", "MEDIUMINT UNSIGNED"}, {"0", "8388607", "-8388608", "42"}, {"bigint", "double", "varchar"}},
        {"bigint", {"BIGINT", "BIGINT UNSIGNED"}, {"5", "9223372036854775807", "18446744073709551615", "-9223372036854775808"}, {"bigint", "varchar"}},
        {"decimal", {"DECIMAL(12, 4)", "NUMERIC(30, 10)", "DECIMAL(9, 1)"}, {"0", "-0.5", "1234567.1255", "'99.95'", "-10000000.0001"}, {"decimal", "mediumint", "varchar"}},
        {"double", {"DOUBLE", "REAL"}, {"0", "0.1", "-12345.678", "3e2"}, {"double"}},
        {"bit", {"BIT(3)", "BIT(17)", "BIT(64)"}, {"b'101'", "0", "7", "0x01FFFF"}, {"bigint"}},
        {"year", {"YEAR"}, {"1901", "2155", "'2024'"}, {"mediumint"}},
        {"date", {"DATE"}, {"'1000-01-01'", "'2024-02-29'", "'9999-12-31'"}, {"datetime", "varchar"}},
        {"datetime", {"DATETIME", "DATETIME(1)", "DATETIME(4)", "DATETIME(6)"}, {"'1000-01-01 00:00:00'", "'2024-02-29 21:05:09'", "'9999-12-31 23:59:59'", "NOW(6)"}, {"varchar"}},
        {"timestamp", {"TIMESTAMP", "TIMESTAMP(3)", "TIMESTAMP(5)"}, {"'1970-01-01 00:00:01'", "'2038-01-19 03:14:07'", "NOW(6)"}, {"varchar"}},
        {"time", {"TIME", "TIME(2)", "TIME(3)", "TIME(6)"}, {"'00:00:00'", "'-838:59:59'", "'100:02:03'", "TIME('-00:00:00.25')", "TIME('-12:34:56.789012')"}, {}},
        {"varchar", {"VARCHAR(70)", "VARCHAR(300)", "VARCHAR(70) CHARACTER SET latin1", "VARCHAR(70) CHARSET gbk", "VARCHAR(70) COLLATE utf16_bin"}, {"''", "'it''s'", "'a\\\\b '", "'café'", "'海鸥'", "'🌧'"}, {"varchar", "text", "char"}},
        {"char", {"CHAR(72)", "CHAR(72) CHARSET latin1", "CHAR(72) CHARSET utf32"}, {"''", "'ab  '", "' é€'"}, {"varchar"}},
        {"text", {"TEXT", "TEXT CHARSET cp1251"}, {"('')", "('чайка')", "REPEAT('long ', 300)"}, {"text"}},
        {"binary", {"BINARY(4)"}, {"''", "0x00FF", "'abcd'"}, {"blob"}},
        {"blob", {"BLOB"}, {"('')", "(0x00FF00)", "REPEAT(0xC3, 300)"}, {"blob"}},
        {"enum", {"ENUM('小', 'big', 'a,b')", "ENUM('big', 'a,b', '小', '🌧')"}, {"'小'", "'big'", "'a,b'"}, {"enum", "varchar"}},
        {"set", {"SET('a', 'b', 'é')", "SET('z', 'é', 'b', 'a')"}, {"''", "'a'", "'é,a'", "'b,é'"}, {"set", "varchar"}},
        {"json", {"JSON"}, {"('{}')", R"(CONCAT('{"b": [1, -70000, 2.5, 1e300, null, true], "aa": "é\\n"}'))", "JSON_ARRAY(1.50, 1e-7, 1e15, 18446744073709551615, DATE '2020-01-02', TIME '-01:02:03')"}, {}},
    };
    // clang-format on
    return all;
}

/// MariaDB's JSON is LONGTEXT, and CONVERT TO may make MEDIUMTEXT of TEXT.
const TypeFamily& family_of(const std::string& type) {
    const std::string name = type == "longtext" ? "json" : type == "mediumtext" ? "text" : type;
    const auto found = std::ranges::find(families(), name, &TypeFamily::name);
    if (found == families().end()) {
        throw std::runtime_error("the source has a column of the unexpected type " + type);
    }
    return *found;
}

bool is_random_table(const MySqlTables::value_type& table) {
    return table.first.starts_with('t');
}

constexpr std::size_t ids = 40;

}  // namespace

MySqlTables tables_of(const TestMySql& source) {
    std::istringstream lines(
        source.run("SELECT table_name, column_name, data_type FROM information_schema.columns WHERE table_schema = "
                   "'shop' ORDER BY ordinal_position"));
    MySqlTables tables;
    for (std::string table, column, type; lines >> table >> column >> type;) {
        tables[table].push_back({column, type});
    }
    return tables;
}

std::string RandomMySqlWork::setup() {
    return "CREATE DATABASE shop; USE shop;"
           "CREATE TABLE account (id INT PRIMARY KEY, balance BIGINT NOT NULL);"
           "INSERT INTO account VALUES (0, 0), (1, 0), (2, 0), (3, 0);"
           "CREATE TABLE parent (id INT PRIMARY KEY);"
           "CREATE TABLE child (id INT PRIMARY KEY, up INT, side INT,"
           " FOREIGN KEY (up) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE,"
           " FOREIGN KEY (side) REFERENCES parent (id) ON DELETE SET NULL ON UPDATE SET NULL);"
           "CREATE TABLE leaf (id INT, up INT, PRIMARY KEY (up, id),"
           " FOREIGN KEY (up) REFERENCES child (id) ON DELETE CASCADE ON UPDATE CASCADE);";
}

std::string RandomMySqlWork::next(MySqlTables tables) {
    tables_ = std::move(tables);
    std::erase_if(tables_, std::not_fn(is_random_table));
    std::string sql = "USE shop;\n";
    for (int step = 0; step < 60; ++step) {
        const std::size_t kind = below(30);
        sql += tables_.size() < 3 ? create_table()
               : kind < 3         ? change_columns(any_table())
               : kind < 4         ? change_table(any_table())
               : kind < 14        ? transaction()
                                  : write(any_table());
    }
    return sql;
}

std::string RandomMySqlWork::any_table() {
    return std::next(tables_.begin(), static_cast<std::ptrdiff_t>(below(tables_.size())))->first;
}

std::string RandomMySqlWork::value(const std::string& type, bool is_default) {
    const std::vector<std::string>& values = family_of(type).values;
    const std::string& chosen = values[below(values.size())];
    if (is_default) {
        const bool is_call = chosen.ends_with(')') && !chosen.starts_with('(');
        return is_call ? values[0] : chosen;
    }
    return below(8) == 0 ? "DEFAULT" : chosen;
}

std::string RandomMySqlWork::declaration(const std::string& type) {
    const std::vector<std::string>& declarations = family_of(type).declarations;
    const std::string& chosen = declarations[below(declarations.size())];
    return below(2) == 0 ? chosen + " NULL" : fmt::format("{} NOT NULL DEFAULT {}", chosen, value(type, true));
}

std::string RandomMySqlWork::create_table() {
    const std::string table = fmt::format("t{}", ++names_);
    std::vector<MySqlColumn>& columns = tables_[table] = {{"id", "int"}};
    std::string sql = fmt::format("CREATE TABLE {} (id INT NOT NULL", table);
    for (std::size_t count = below(8); count > 0; --count) {
        const MySqlColumn& column =
            columns.emplace_back(MySqlColumn{fmt::format("c{}", ++names_), families()[below(families().size())].name});
        sql += fmt::format(", {} {} NULL", column.name, family_of(column.type).declarations[0]);
    }
    return sql + ", PRIMARY KEY (id));\n";
}

std::string RandomMySqlWork::write(const std::string& table) {
    std::string assignments;
    for (const MySqlColumn& column : tables_[table]) {
        assignments += column.name == "id" ? "" : fmt::format("{} = {}, ", column.name, value(column.type));
    }
    const std::size_t id = below(ids);
    switch (below(8)) {
        case 0: return fmt::format("DELETE FROM {} WHERE id % 13 = {};\n", table, id % 13);
        case 1: return fmt::format("UPDATE {} SET id = id + 1 WHERE id >= {} ORDER BY id DESC;\n", table, id);
        case 2: return fmt::format("UPDATE {} SET {}id = id WHERE id % 5 = {};\n", table, assignments, id % 5);
        default: return fmt::format("REPLACE INTO {} SET {}id = {};\n", table, assignments, id);
    }
}

std::string RandomMySqlWork::write_linked() {
    constexpr std::size_t keys = 8;
    const std::size_t one = below(keys);
    const std::size_t other = below(keys);
    const std::string_view table = below(2) == 0 ? "parent" : "child";
    switch (below(10)) {
        case 0: return fmt::format("DELETE FROM {} WHERE id = {};\n", table, one);
        case 1:
            return fmt::format("UPDATE {} SET id = id + 1 WHERE id >= {} ORDER BY id DESC;\n", table, one + keys / 2);
        case 2:
        case 3: return fmt::format("REPLACE INTO parent VALUES ({});\n", one);
        case 4:
        case 5:
        case 6: return fmt::format("INSERT INTO child VALUES ({}, {}, {});\n", one, other, below(keys));
        default: return fmt::format("INSERT INTO leaf VALUES ({}, {});\n", one, other);
    }
}

std::string RandomMySqlWork::transaction() {
    const std::size_t amount = below(1000);
    std::string sql =
        fmt::format("BEGIN; UPDATE account SET balance = balance - {} WHERE id = {};\n", amount, below(4));
    sql += write(any_table());
    sql += "SAVEPOINT here;";
    for (int count = 0; count < 4; ++count) {
        sql += write_linked();
    }
    sql += below(6) == 0 ? "ROLLBACK TO here;" : "";
    sql += fmt::format("UPDATE account SET balance = balance + {} WHERE id = {};", amount, below(4));
    return sql + (below(8) == 0 ? "ROLLBACK;\n" : "COMMIT;\n");
}

std::string RandomMySqlWork::change_columns(const std::string& table) {
    std::vector<MySqlColumn>& columns = tables_[table];
    const auto column = columns.begin() + static_cast<std::ptrdiff_t>(below(columns.size()));
    const std::string name = fmt::format("c{}", ++names_);
    const std::string place = below(3) == 0 ? " FIRST" : below(2) == 0 ? " AFTER id" : "";
    std::string clause;
    if (column->name == "id" || below(4) == 0) {
        const std::string& type = families()[below(families().size())].name;
        clause = fmt::format("ADD COLUMN {} {}{}", name, declaration(type), place);
        columns.push_back({name, type});
    } else if (const std::vector<std::string>& successors = family_of(column->type).successors;
               !successors.empty() && below(4) != 0) {
        column->type = successors[below(successors.size())];
        clause =
            fmt::format("CHANGE {} {} {}{}", std::exchange(column->name, name), name, declaration(column->type), place);
    } else {
        clause = "DROP COLUMN " + column->name;
        columns.erase(column);
    }
    return fmt::format("ALTER TABLE {} {};\n", table, clause);
}

std::string RandomMySqlWork::change_table(const std::string& table) {
    const std::string name = fmt::format("t{}", ++names_);
    switch (below(7)) {
        case 0: return fmt::format("TRUNCATE TABLE {};\n", table);
        case 1: tables_.erase(table); return fmt::format("DROP TABLE {};\n", table);
        case 2: return fmt::format("ALTER TABLE {} MODIFY id {} NOT NULL;\n", table, below(2) == 0 ? "INT" : "BIGINT");
        case 3: return fmt::format("ALTER TABLE {} CONVERT TO CHARACTER SET utf8mb4;\n", table);
        case 4:
            return fmt::format(
                "CREATE TABLE {0} LIKE {1}; INSERT INTO {0} SELECT * FROM {1};\nRENAME TABLE {1} TO old, {0} TO {1}; "
                "DROP TABLE old;\n",
                name, table);
        case 5: return "FLUSH BINARY LOGS;\n";
        default:
            tables_[name] = tables_.extract(table).mapped();
            return fmt::format("ALTER TABLE {} RENAME TO {};\n", table, name);
    }
}

}  // namespace howdah::testing
