// Keeps the registry's examples and docs/functions.md true. With HOWDAH_UPDATE_DOCS=1 it writes that page anew.
#include <doctest/doctest.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "core/text.h"
#include "exec/aggregates/aggregate.h"
#include "exec/functions/registry.h"
#include "exec/session.h"

namespace howdah {
namespace {

constexpr std::string_view tables_begin = "<!-- The rest of this page is generated from the function registry. -->\n";

struct SilentClient : Client {
    void notice(const Error& /*notice*/) override {}
    void begin_input(std::size_t /*columns*/) override {}
    std::optional<std::string_view> read_input() override { return std::nullopt; }
    void begin_output(std::size_t /*columns*/) override {}
    void write_output(std::string_view /*row*/) override {}
    void end_output() override {}
};

std::string value_of(Session& session, const std::string& expression) {
    SilentClient client;
    const Chunk row = session.execute(session.parse("SELECT " + expression).at(0), {}, client)->next().value();
    session.finish_batch();
    const Vector text = to_text(row.columns.at(0), {});
    return text.is_null(0) ? "NULL" : std::string(text.string_at(0));
}

/// The build folder, in which tests run, is inside the source tree.
Path manual_path() {
    Path folder = std::filesystem::current_path();
    while (!std::filesystem::exists(folder / "docs/functions.md") && folder.has_relative_path()) {
        folder = folder.parent_path();
    }
    return folder / "docs/functions.md";
}

std::string manual_tables() {
    std::string page;
    std::string category;
    for (const FunctionEntry& entry : function_registry().entries()) {
        if (std::exchange(category, entry.category) != entry.category) {
            page += fmt::format("\n## {}\n\n| Function | What it gives | Example |\n| --- | --- | --- |\n", category);
        }
        std::string aliases;
        for (const std::string& alias : entry.aliases) {
            aliases += fmt::format("{} `{}`", aliases.empty() ? "<br>also" : ",", alias);
        }
        page += fmt::format("| `{}({})`{} | {} | `{}` → `{}` |\n", entry.name, entry.takes, aliases, entry.summary,
                            entry.example.sql, entry.example.result);
    }
    page +=
        "\n## Aggregates\n\nExamples run over `numbers(4)`. See also [combinators](aggregates.md).\n\n| Function | "
        "What it gives | Example |\n| --- | --- | --- |\n";
    for (const auto& [name, summary, example, result] : describe_aggregates()) {
        page += fmt::format("| `{}` | {} | `{}` → `{}` |\n", name, summary, example, result);
    }
    return page;
}

}  // namespace

TEST_CASE("every function's example gives the result that it states") {
    const Path folder = std::filesystem::temp_directory_path() / fmt::format("howdah_examples_{}", getpid());
    {
        Engine engine(folder);
        Session session(engine, "default", "default", {});
        for (const FunctionEntry& entry : function_registry().entries()) {
            CAPTURE(entry.example.sql);
            CHECK(value_of(session, entry.example.sql) == entry.example.result);
        }
        for (const AggregateDescription& aggregate : describe_aggregates()) {
            CAPTURE(aggregate.example);
            CHECK(value_of(session, fmt::format("{} FROM numbers(4)", aggregate.example)) == aggregate.example_result);
        }
    }
    std::filesystem::remove_all(folder);
}

TEST_CASE("the manual lists the functions as the registry has them") {
    const Path path = manual_path();
    const std::string page = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
    REQUIRE(page.find(tables_begin) != std::string::npos);
    const std::string expected = page.substr(0, page.find(tables_begin) + tables_begin.size()) + manual_tables();
    if (std::getenv("HOWDAH_UPDATE_DOCS") != nullptr) {
        std::ofstream(path) << expected;
        return;
    }
    const bool is_current = page == expected;
    CHECK_MESSAGE(is_current, "Run this test with HOWDAH_UPDATE_DOCS=1 to bring docs/functions.md up to date.");
}

}  // namespace howdah
