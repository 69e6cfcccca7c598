#include "server/commands/import_command.h"

#include <unistd.h>

#include <chrono>
#include <cstdio>

#include "exec/files/file_access.h"
#include "exec/session.h"
#include "server/commands/server_target.h"
#include "server/commands/terminal.h"
#include "sql/printer.h"

namespace howdah {
namespace {

using Clock = std::chrono::steady_clock;

/// One line of a terminal, redrawn a few times a second and erased at the end.
class ProgressBar {
public:
    ProgressBar() = default;
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar() { std::fputs(is_shown_ ? "\r\x1B[K" : "", stderr); }

    void show(std::string_view step, std::uint64_t done, std::uint64_t all) {
        constexpr std::uint64_t width = 40;
        if (Clock::now() - drawn_at_ < std::chrono::milliseconds(100) || ::isatty(STDERR_FILENO) == 0) {
            return;
        }
        drawn_at_ = Clock::now();
        is_shown_ = true;
        const std::uint64_t percent = all > 0 ? 100 * std::min(done, all) / all : 0;
        fmt::print(stderr, "\r\x1B[K{:<10} {}", step,
                   all > 0 ? fmt::format("[{:<{}}] {}%", std::string(width * percent / 100, '#'), width, percent)
                           : fmt::format("{} rows", done));
    }

private:
    Clock::time_point drawn_at_ = Clock::now();
    bool is_shown_ = false;
};

std::string summary_of(const ImportReport& report, std::chrono::duration<double> time) {
    std::string text = fmt::format("{} table {} {} {} row{} in {:.2f} s.\n\n", report.is_new ? "Created" : "Extended",
                                   quote_identifier(report.table), report.is_new ? "with" : "by", report.rows,
                                   report.rows == 1 ? "" : "s", time.count());
    std::size_t width = 0;
    for (const NamedType& column : report.columns) {
        width = std::max(width, quote_identifier(column.name).size());
    }
    for (const NamedType& column : report.columns) {
        text += fmt::format("    {:<{}}  {}\n", quote_identifier(column.name), width, column.type.name());
    }
    return text + '\n';
}

/// Returns the table's name.
std::string import_table(ImportTarget& target, ImportRequest request) {
    const Clock::time_point start = Clock::now();
    ImportReport report;
    {
        ProgressBar bar;
        request.on_progress = [&](auto... progress) { bar.show(progress...); };
        report = import_files(target, request);
    }
    std::ranges::for_each(report.notes, print_message);
    write_to_standard_output(summary_of(report, Clock::now() - start));
    return report.table;
}

/// `client` is the start of a command that takes a query.
void import_all(ImportTarget& target, const ImportOptions& options, const std::string& client) {
    ImportRequest request{
        .table = options.table, .format = options.format, .settings = settings_from(options.settings)};
    std::vector<std::vector<Path>> tables;
    for (const std::string& pattern : options.files) {
        if (tables.empty() || options.table.empty()) {
            tables.emplace_back();
        }
        std::ranges::copy(FileAccess().find(pattern), std::back_inserter(tables.back()));
    }
    std::string table;
    for (const std::vector<Path>& files : tables) {
        request.files = files;
        table = import_table(target, request);
    }
    write_to_standard_output(
        fmt::format("To look at it:\n\n    {} 'SELECT * FROM {} LIMIT 10'\n", client, quote_identifier(table)));
}

}  // namespace

void run_import(const ImportOptions& options) {
    const ServerAddress server{options.host.value_or("127.0.0.1"), options.port.value_or("5433"), options.user,
                               options.database};
    if (options.host || options.port || (!options.data && is_listening(server))) {
        import_all(
            *connect_to_server(server), options,
            fmt::format("psql -h {} -p {} -U {} -d {} -c", server.host, server.port, server.user, server.database));
        return;
    }
    const std::string folder = options.data.value_or("howdah-data");
    Engine engine(std::filesystem::absolute(folder).lexically_normal());
    Session session(engine, options.user, options.database, {});
    import_all(*make_session_target(session), options, fmt::format("howdah local --data {} --query", folder));
}

}  // namespace howdah
