#include <CLI/CLI.hpp>
#include <cstdlib>

#include "core/error.h"
#include "server/commands/command_line.h"
#include "server/commands/terminal.h"
#include "server/server.h"

namespace howdah {
namespace {

/// The options of `howdah serve`. Those that are given override the configuration file.
struct ServeOptions {
    std::optional<std::string> config, data, listen, socket_directory, memory_limit;
    std::optional<std::uint16_t> port, http_port;

    explicit ServeOptions(CLI::App& command) {
        command.footer(R"(Examples:
  howdah serve                                    Keep data in ./howdah-data, on this machine only
  howdah serve --data /srv/db --memory-limit 4GiB
  howdah serve --config /etc/howdah/howdah.toml   SIGHUP reloads certificates and clusters)");
        const CLI::Range ports(0, 65'535);
        command.add_option("--data", data, "The data folder, created if missing (howdah-data)")->type_name("DIR");
        command.add_option("--port", port, "The Postgres port (5433); 0 takes a free one")->check(ports);
        command.add_option("--http-port", http_port, "The HTTP port (8123); 0 takes a free one")->check(ports);
        command.add_option("--listen", listen, "An IP address (127.0.0.1)")->type_name("ADDRESS");
        command.add_option("--unix-socket-directory", socket_directory, "Also listen on a socket there")
            ->type_name("DIR");
        command.add_option("--config", config, "A TOML configuration file")->type_name("FILE");
        command.add_option("--memory-limit", memory_limit, "Such as 4GiB (most of the machine's)")->type_name("SIZE");
    }

    Configuration configuration() const {
        Configuration result = config ? read_configuration(*config) : Configuration();
        result.data = data.value_or(result.data);
        result.listen = listen.value_or(result.listen);
        result.unix_socket_directory = socket_directory.value_or(result.unix_socket_directory);
        result.port = port.value_or(result.port);
        result.http_port = http_port.value_or(result.http_port);
        if (memory_limit) {
            result.memory_limit = parse_memory_limit(*memory_limit);
        }
        return result;
    }
};

int run(int argument_count, char** arguments) {
    CLI::App program("Howdah, a columnar database that speaks ClickHouse's SQL to PostgreSQL's clients.", "howdah");
    program.set_version_flag("--version", "howdah " HOWDAH_VERSION);
    program.footer(R"(Examples:
  howdah serve                            Start a server, with a console at http://127.0.0.1:8123/
  psql -h 127.0.0.1 -p 5433 -U default    Connect to it
  howdah import sales.csv                 Load a file into a new table
  howdah local                            Query files with no server
  howdah serve --help                     Show a command's options)");
    program.require_subcommand(1);
    CLI::App& serve = *program.add_subcommand("serve", "Run the server until SIGINT or SIGTERM");
    ServeOptions options(serve);
    serve.callback([&] { run_server([&] { return options.configuration(); }); });
    add_file_commands(program);
    CLI11_PARSE(program, argument_count, arguments);
    return EXIT_SUCCESS;
}

}  // namespace
}  // namespace howdah

int main(int argument_count, char** arguments) {
    try {
        return howdah::run(argument_count, arguments);
    } catch (...) {
        howdah::print_message(howdah::current_error());
        return EXIT_FAILURE;
    }
}
