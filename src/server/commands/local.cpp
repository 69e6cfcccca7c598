#include "server/commands/local.h"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <iterator>
#include <mutex>
#include <thread>

#include "core/ascii.h"
#include "exec/files/file_access.h"
#include "exec/result_writer.h"
#include "exec/session.h"
#include "formats/formats.h"
#include "formats/parallel_output.h"
#include "formats/user_file.h"
#include "server/commands/scratch_folder.h"
#include "server/commands/script.h"
#include "server/commands/terminal.h"

namespace howdah {
namespace {

/// Runs statements between the standard input and the standard output.
class Shell final : private Client {
public:
    Shell(Session& session, std::string format) : session_(session), format_(std::move(format)) {}

    /// Each statement is a transaction, unless it follows a BEGIN.
    void run(std::string_view script) {
        try {
            for (const ScriptPiece& piece : cut_script(script).pieces) {
                const std::vector<StatementPointer> statements = session_.parse(piece.sql);
                for (const StatementPointer& statement : statements) {
                    const bool is_vertical = piece.is_vertical && &statement == &statements.back();
                    print(*session_.execute(statement, {}, *this), is_vertical);
                    session_.finish_batch();
                }
            }
        } catch (...) {
            session_.fail();
            throw;
        }
    }

private:
    void print(Result& result, bool is_vertical) const {
        const std::optional<Schema>& columns = result.columns();
        if (!columns) {
            return;
        }
        const FormatOptions options = FormatOptions::of(result.settings());
        const std::string name = is_vertical ? "Vertical" : result.format().empty() ? format_ : result.format();
        const std::unique_ptr<OutputFormat> format = open_output_format(name, *columns, options);
        FormattedRows out;
        const auto send = [&] {
            write_to_standard_output(out.bytes);
            out.clear();
        };
        format->begin(out);
        if (result.summary() == nullptr) {
            const auto after_start = [&](std::string_view bytes) {
                send();
                write_to_standard_output(bytes);
            };
            write_chunks(*format, [&] { return result.next(); }, options.threads(), after_start);
            format->end(out);
        } else {
            while (write_next(result, *format, out)) {
                send();
            }
        }
        send();
    }

    void notice(const Error& notice) override { print_message(notice); }
    void begin_input(std::size_t /*columns*/) override {}
    std::optional<std::string_view> read_input() override { return input_(); }
    void begin_output(std::size_t /*columns*/) override {}
    void write_output(std::string_view row) override { write_to_standard_output(row); }
    void end_output() override {}

    Session& session_;
    std::string format_;
    ByteSource input_ = stream_of_descriptor(STDIN_FILENO);
};

/// The next of the signals that this thread holds back.
int next_signal() {
    sigset_t held;
    ::pthread_sigmask(SIG_BLOCK, nullptr, &held);
    int signal = 0;
    ::sigwait(&held, &signal);
    return signal;
}

/// An interrupt cancels what is running. If nothing is, or it comes a second time, it ends the process.
class Interrupts {
public:
    Interrupts(Session& session, Path scratch) {
        std::thread([state = state_, &session, scratch = std::move(scratch)] {
            for (;;) {
                const int signal = next_signal();
                const std::scoped_lock lock(state->mutex);
                if (!std::exchange(state->can_cancel, false) || signal != SIGINT) {
                    std::error_code ignored;
                    std::filesystem::remove_all(scratch, ignored);
                    std::_Exit(128 + signal);
                }
                session.cancel();
            }
        }).detach();
    }

    void while_cancelling(const std::function<void()>& work) {
        allow_cancelling(true);
        const Owner guard(nullptr, [this](const void* /*nothing*/) { allow_cancelling(false); });
        work();
    }

private:
    struct State {
        std::mutex mutex;
        bool can_cancel = false;
    };

    void allow_cancelling(bool is_allowed) {
        const std::scoped_lock lock(state_->mutex);
        state_->can_cancel = is_allowed;
    }

    std::shared_ptr<State> state_ = std::make_shared<State>();
};

bool asks_to_leave(std::string_view line) {
    const std::string word = ascii_lower(trim_spaces(line.substr(0, line.find(';'))));
    return word == "exit" || word == "quit" || word == "\\q";
}

void converse(Shell& shell, Interrupts& interrupts) {
    write_to_standard_output("Howdah " HOWDAH_VERSION
                             ". End a statement with ; or \\G, and leave with exit. For example:\n"
                             "SELECT * FROM file('data.csv') LIMIT 10;\n\n");
    std::string script;
    for (std::string line;;) {
        write_to_standard_output(script.empty() ? "howdah> " : "   ...> ");
        if (!std::getline(std::cin, line) || (script.empty() && asks_to_leave(line))) {
            return;
        }
        script += line + '\n';
        if (cut_script(script).is_complete) {
            try {
                interrupts.while_cancelling([&] { shell.run(std::exchange(script, {})); });
            } catch (const Error& error) {
                print_message(error);
            }
        }
    }
}

}  // namespace

void run_local(const LocalOptions& options) {
    const Settings settings = settings_from(options.settings);
    FileAccess::reach_all_files();
    std::optional<ScratchFolder> scratch;
    const Path folder =
        options.data ? std::filesystem::absolute(*options.data).lexically_normal() : scratch.emplace().path();
    Engine engine(folder, scratch ? *scratch : FileSystem::real());
    Session session(engine, "default", "default", settings);
    Interrupts interrupts(session, scratch ? scratch->path() : Path());
    Shell shell(session, options.format.value_or(::isatty(STDOUT_FILENO) != 0 ? "PrettyCompact" : "TabSeparated"));
    try {
        if (!options.query && ::isatty(STDIN_FILENO) != 0) {
            converse(shell, interrupts);
        } else {
            const std::string script =
                options.query ? *options.query : std::string(std::istreambuf_iterator(std::cin), {});
            interrupts.while_cancelling([&] { shell.run(script); });
        }
    } catch (const ReaderGone&) {
        return;  // As with `| head`, it has all that it wanted.
    }
}

}  // namespace howdah
