#include "tests/runner/quick_start.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <stdexcept>

#include "tests/runner/test_server.h"
#include "tests/runner/text.h"

namespace howdah::testing {
namespace {

std::string without_trailing_space(std::string text) {
    RE2::GlobalReplace(&text, R"((?m) +$)", "");
    RE2::Replace(&text, R"(\n+$)", "");
    return text;
}

}  // namespace

void run_quick_start(const std::filesystem::path& page) {
    std::string sql;
    std::string shown;
    if (!RE2::PartialMatch(read_file(page), "(?s)```sql\n(.*?)```.*?```text\n(.*?)```", &sql, &shown)) {
        throw std::runtime_error("the page has no sql block followed by a text block");
    }
    const TestServer server;
    const ScratchFolder folder;
    const Outcome psql = run_to_end({"psql", "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--file",
                                     folder.write("quick_start.sql", sql), server.connection_string()});
    if (psql.status != 0 || without_trailing_space(psql.output) != without_trailing_space(shown)) {
        throw std::runtime_error(fmt::format("the page shows:\n{}psql printed:\n{}", shown, psql.output));
    }
}

}  // namespace howdah::testing
