#pragma once
#include <sys/types.h>

#include <cstdio>
#include <optional>
#include <string>
#include <vector>

namespace howdah::testing {

/// A child process whose output is read line by line. It is killed when this is destroyed, or when the thread that
/// made it ends.
class Process {
public:
    enum class Capture { output, output_and_errors };

    Process(std::vector<std::string> command, Capture capture);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    /// With its line break. Nothing at the end of the output.
    std::optional<std::string> read_line();
    void send_signal(int signal) const;
    /// While this is off, every write of the process to a file fails.
    void allow_writes(bool is_allowed) const;
    /// The exit status, or 128 plus the signal that ended it.
    int wait();

private:
    pid_t id_ = 0;  // 0 once it has been waited for.
    std::FILE* output_ = nullptr;
};

struct Outcome {
    int status = 0;
    /// Both of its streams.
    std::string output;
};

Outcome run_to_end(std::vector<std::string> command);

}  // namespace howdah::testing
