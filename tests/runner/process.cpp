#include "tests/runner/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>
#include <utility>

namespace howdah::testing {

Process::Process(std::vector<std::string> command, Capture capture) {
    std::vector<char*> arguments(command.size() + 1);
    for (std::size_t index = 0; index < command.size(); ++index) {
        arguments[index] = command[index].data();
    }
    std::array<int, 2> pipe{};
    id_ = ::pipe2(pipe.data(), O_CLOEXEC) == 0 ? ::fork() : -1;
    if (id_ < 0) {
        throw std::system_error(errno, std::generic_category(), "cannot start " + command.front());
    }
    if (id_ == 0) {
        ::prctl(PR_SET_PDEATHSIG, SIGKILL);
        ::dup2(pipe[1], STDOUT_FILENO);
        if (capture == Capture::output_and_errors) {
            ::dup2(pipe[1], STDERR_FILENO);
        }
        ::execvp(arguments.front(), arguments.data());
        std::perror(arguments.front());
        ::_exit(127);
    }
    ::close(pipe[1]);
    output_ = ::fdopen(pipe[0], "r");
}

Process::~Process() {
    if (id_ != 0) {
        send_signal(SIGKILL);
        wait();
    }
    std::fclose(output_);
}

std::optional<std::string> Process::read_line() {
    std::string line;
    for (int character = 0; character != '\n' && (character = std::fgetc(output_)) != EOF;) {
        line += static_cast<char>(character);
    }
    return line.empty() ? std::nullopt : std::optional(line);
}

void Process::send_signal(int signal) const {
    if (id_ != 0) {
        ::kill(id_, signal);
    }
}

void Process::allow_writes(bool is_allowed) const {
    rlimit size{};
    ::getrlimit(RLIMIT_FSIZE, &size);
    size.rlim_cur = is_allowed ? size.rlim_cur : 0;
    ::prlimit(id_, RLIMIT_FSIZE, &size, nullptr);
}

int Process::wait() {
    int status = 0;
    ::waitpid(std::exchange(id_, 0), &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

Outcome run_to_end(std::vector<std::string> command) {
    Process process(std::move(command), Process::Capture::output_and_errors);
    std::string output;
    while (const auto line = process.read_line()) {
        output += *line;
    }
    return {.status = process.wait(), .output = output};
}

}  // namespace howdah::testing
