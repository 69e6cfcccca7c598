#include "server/commands/command_line.h"

#include <CLI/CLI.hpp>
#include <future>

#include "server/commands/import_command.h"
#include "server/commands/local.h"
#include "server/process.h"

namespace howdah {
namespace {

void add_settings_option(CLI::App& command, std::vector<std::string>& settings) {
    command.add_option("--set", settings, "A setting, such as input_format_date_order=DMY; may be repeated")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
}

void add_import(CLI::App& program) {
    const auto options = std::make_shared<ImportOptions>();
    CLI::App& command = *program.add_subcommand("import", "Load CSV, TSV, JSON or Parquet files into tables");
    command.add_option("files", options->files, "Files, perhaps compressed, or patterns; - is the standard input")
        ->type_name("FILE")
        ->required();
    command.add_option("--table", options->table, "One table for all files, added to if it exists (one for each)")
        ->type_name("NAME");
    command.add_option("--format", options->format, "Such as CSVWithNames (detected)")->type_name("NAME");
    add_settings_option(command, options->settings);
    CLI::Option* data =
        command.add_option("--data", options->data, "A data folder that no server is using")->type_name("DIR");
    command.add_option("--host", options->host, "A server's address (127.0.0.1)")->type_name("HOST")->excludes(data);
    command.add_option("--port", options->port, "Its Postgres port (5433)")->type_name("PORT")->excludes(data);
    command.add_option("--user", options->user, "The password comes from PGPASSWORD (default)")->type_name("NAME");
    command.add_option("--database", options->database, "The database (default)")->type_name("NAME");
    command.footer(R"(The rows go to the server on this machine if one is running, and otherwise into ./howdah-data.
Each table is loaded whole or not at all.

Examples:
  howdah import sales.csv                          Makes the table sales
  howdah import 'logs/*.jsonl.gz' --table logs
  howdah import export.csv --set input_format_decimal_separator=, --set input_format_encoding=windows-1252
  howdah import messy.csv --set input_format_allow_errors_num=10)");
    command.callback([options] { run_import(*options); });
}

void add_local(CLI::App& program) {
    const auto options = std::make_shared<LocalOptions>();
    CLI::App& command = *program.add_subcommand("local", "Query files with no server");
    command.add_option("-q,--query", options->query, "Statements to run (those on the standard input)")
        ->type_name("SQL");
    command.add_option("--format", options->format, "Of results (PrettyCompact on a terminal, else TabSeparated)")
        ->type_name("NAME");
    add_settings_option(command, options->settings);
    command.add_option("--data", options->data, "Keep tables in this data folder (they are not kept)")
        ->type_name("DIR");
    command.footer(R"help(A statement that ends with \G shows each row as a list.

Examples:
  howdah local -q "SELECT city, count() FROM file('people.csv') GROUP BY city"
  howdah local -q "DESCRIBE file('logs/*.jsonl.gz')"
  howdah local -q "INSERT INTO FUNCTION file('people.parquet') SELECT * FROM file('people.csv')"
  gunzip < people.csv.gz | howdah local -q "SELECT * FROM file('-')" --format JSONEachRow)help");
    command.callback([options] {
        prepare_process();
        // Only a new thread has the large stack that statements need.
        std::async(std::launch::async, run_local, *options).get();
    });
}

}  // namespace

void add_file_commands(CLI::App& program) {
    add_import(program);
    add_local(program);
}

}  // namespace howdah
