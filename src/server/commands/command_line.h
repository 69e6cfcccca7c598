#pragma once

namespace CLI {
class App;
}  // namespace CLI

namespace howdah {

/// Adds `import` and `local`. They run as the command line is parsed.
void add_file_commands(CLI::App& program);

}  // namespace howdah
