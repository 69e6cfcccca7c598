#pragma once
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tests/runner/test_server.h"

namespace howdah::testing {

/// Cells as test files write them: `NULL`, `(empty)`, `\t` and `\n`.
using Row = std::vector<std::string>;

struct Answer {
    /// The SQLSTATE, message, detail and hint of a refusal.
    std::optional<std::string> error;
    Row names;
    Row types;
    std::vector<Row> rows;
};

class SqlClient {
public:
    virtual ~SqlClient() = default;
    /// Throws on a lost connection or an internal error, which no test may expect.
    virtual Answer run(const std::string& sql) = 0;
};

std::unique_ptr<SqlClient> connect_by_postgres(const TestServer& server);
std::unique_ptr<SqlClient> connect_by_postgres(const std::string& connection_string);
std::unique_ptr<SqlClient> connect_by_http(const TestServer& server);

}  // namespace howdah::testing
