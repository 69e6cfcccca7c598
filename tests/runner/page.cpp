#include "tests/runner/page.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <stdexcept>

#include "core/ascii.h"
#include "tests/runner/test_cluster.h"
#include "tests/runner/text.h"

namespace howdah::testing {
namespace {

std::string replaced(std::string text, const char* pattern, const char* replacement = "") {
    RE2::GlobalReplace(&text, pattern, replacement);
    return text;
}

std::string without_code_blocks(std::string text) {
    return replaced(std::move(text), "(?s)```.*?```");
}

bool has_heading(const std::filesystem::path& page, const std::string& anchor) {
    return std::ranges::any_of(lines_of(without_code_blocks(read_file(page))), [&](const std::string& line) {
        return line.starts_with('#') && replaced(replaced(ascii_lower(line), R"(^#+ |[^\w -])"), " ", "-") == anchor;
    });
}

void check_links(const std::filesystem::path& page) {
    const std::string prose = replaced(without_code_blocks(read_file(page)), "`[^`\n]*`");
    const RE2 local_link(R"(\]\(([^:#) ]*)(?:#([^) ]*))?\))");
    re2::StringPiece rest = prose;
    std::string file;
    std::string anchor;
    while (RE2::FindAndConsume(&rest, local_link, &file, &anchor)) {
        const std::filesystem::path target = file.empty() ? page : page.parent_path() / file;
        if (!exists(target) || (!anchor.empty() && !has_heading(target, anchor))) {
            throw std::runtime_error(fmt::format("the link to {}#{} leads nowhere", file, anchor));
        }
    }
}

struct Example {
    std::string sql;
    /// What psql must print. If it is empty, the SQL must only succeed.
    std::string shown;
};

std::vector<Example> examples_in(const std::string& text) {
    const RE2 blocks("(?s)```sql\n(.*?)```(?:\n\n```text\n(.*?)```)?");
    std::vector<Example> examples;
    re2::StringPiece rest = text;
    Example example;
    while (RE2::FindAndConsume(&rest, blocks, &example.sql, &example.shown)) {
        examples.push_back(example);
    }
    return examples;
}

/// Without the spaces that an editor would drop, and the place in the script that psql puts before a message.
std::string plain(std::string output) {
    return replaced(replaced(std::move(output), R"((?m) +$|^psql:\S+ )"), R"(\n+$)");
}

/// They share one session, whose working directory is `folder`.
void run_examples(const std::vector<Example>& examples, const TestServer& server, const ScratchFolder& folder) {
    constexpr std::string_view mark = "END-OF-EXAMPLE\n";
    std::string script = fmt::format("\\cd '{}'\n", folder.path().string());
    for (const Example& example : examples) {
        script += fmt::format("\\set ON_ERROR_STOP {}\n{}\\echo {}", example.shown.empty(), example.sql, mark);
    }
    const Outcome psql = run_to_end(
        {"psql", "--no-psqlrc", "--quiet", "--file", folder.write("examples.sql", script), server.connection_string()});
    const std::vector<std::string> outputs = split(psql.output, mark);
    for (std::size_t index = 0; index < examples.size(); ++index) {
        const auto& [sql, shown] = examples[index];
        const bool has_ended = index + 1 < outputs.size();
        if (!has_ended || (!shown.empty() && plain(outputs[index]) != plain(shown))) {
            throw std::runtime_error(fmt::format("{}The page shows:\n{}psql printed:\n{}", sql, shown, outputs[index]));
        }
    }
}

}  // namespace

void check_page(const std::filesystem::path& page) {
    check_links(page);
    const std::string text = read_file(page);
    // The cluster of `./dev cluster` has the shape of this one of the tests.
    const std::vector<Example> examples = examples_in(replaced(text, R"((CLUSTER |\()main\b)", R"(\1two_by_two)"));
    if (examples.empty()) {
        return;
    }
    const ScratchFolder folder;
    if (std::ranges::any_of(examples, [](const Example& one) { return RE2::PartialMatch(one.sql, "ON CLUSTER"); })) {
        run_examples(examples, TestCluster().node(1), folder);
    } else {
        const std::string settings = fmt::format("[backup_disks]\nbackups = '{}'\n", folder.path().string());
        run_examples(examples, TestServer({"--config", folder.write("howdah.toml", settings)}), folder);
    }
}

}  // namespace howdah::testing
