// SQL: a choice of how backslashes read, then the text. What is parsed must print, and parse back to the same.
#include "sql/parser.h"
#include "sql/printer.h"
#include "tests/fuzz/target.h"

namespace howdah::fuzz {
namespace {

/// Empty for a statement that is never printed.
std::string printed(const ast::Statement& statement) {
    if (const auto* select = statement.as<ast::SelectStatement>()) {
        return to_sql(*select->query);
    }
    if (const auto* table = statement.as<ast::CreateTable>()) {
        return table->postgres && table->columns.empty() ? "" : to_sql(*table);
    }
    if (const auto* view = statement.as<ast::CreateView>()) {
        return to_sql(*view);
    }
    const auto* database = statement.as<ast::CreateDatabase>();
    return database != nullptr ? to_sql(*database) : "";
}

void require_round_trip(const std::string& sql, ParserOptions options) {
    std::string again;
    try {
        again = printed(parse_statement(sql, options));
    } catch (const Error& error) {
        again = error.state() == SqlState::statement_too_complex ? sql : error.message();
    }
    if (again != sql) {
        throw Error(SqlState::internal_error, "what is printed as\n  {}\nreads back as\n  {}", sql, again);
    }
}

}  // namespace

std::vector<std::string> make_seeds() {
    std::vector<std::string> seeds = statements_of_tests();
    for (std::string& seed : seeds) {
        seed.insert(0, choices({seed.size() % 2}));
    }
    return seeds;
}

void try_input(std::string_view input) {
    const bool is_standard = take_choice(input, 2) == 1;
    for (const ast::Statement& statement : parse_statements(input, {.standard_conforming_strings = is_standard})) {
        if (const std::string sql = printed(statement); !sql.empty()) {
            require_round_trip(sql, {.standard_conforming_strings = !is_standard});
        }
    }
}

}  // namespace howdah::fuzz
