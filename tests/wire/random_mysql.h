#pragma once
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "tests/runner/test_mysql.h"

namespace howdah::testing {

/// The columns of each table of the source's database `shop`, with their data types.
struct MySqlColumn {
    std::string name;
    std::string type;
};
using MySqlTables = std::map<std::string, std::vector<MySqlColumn>>;
MySqlTables tables_of(const TestMySql& source);

/// Makes up work for the database `shop`, all of which a copy can follow. Some statements fail on the source.
class RandomMySqlWork {
public:
    explicit RandomMySqlWork(std::uint64_t seed) : random_(seed) {}

    /// Makes the database. The balances of its table `account` add up to 0 after every transaction.
    static std::string setup();
    /// Writes and schema changes, which start from these tables.
    std::string next(MySqlTables tables);

    std::size_t below(std::size_t bound) { return random_() % bound; }

private:
    std::string value(const std::string& type, bool is_default = false);
    std::string declaration(const std::string& type);
    std::string create_table();
    std::string write(const std::string& table);
    std::string write_linked();
    std::string change_columns(const std::string& table);
    std::string change_table(const std::string& table);
    std::string transaction();
    std::string any_table();

    std::mt19937_64 random_;
    MySqlTables tables_;
    std::size_t names_ = 0;
};

}  // namespace howdah::testing
