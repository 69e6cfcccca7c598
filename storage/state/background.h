#pragma once
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

namespace howdah {

using Clock = std::chrono::steady_clock;
inline constexpr Clock::time_point never = Clock::time_point::max();

/// Runs work whose failure has no client to go to, and harms nothing: it is logged as "could not `what`".
/// Returns whether it succeeded.
bool attempt(std::string_view what, const std::function<void()>& work);

/// A thread that sleeps until it is due, and then takes a step, which says when the next one is due.
/// A step that throws is logged and tried again later. Thread-safe.
class BackgroundWorker {
public:
    /// No step is due at first. `what` is as for `attempt`.
    BackgroundWorker(std::string what, std::function<Clock::time_point()> step);
    ~BackgroundWorker();

    /// Makes a step begin no later than `time`, or than the end of the running one.
    void wake_by(Clock::time_point time);
    /// Waits for the running step, and takes no more.
    void stop();

private:
    void run();

    const std::string what_;
    const std::function<Clock::time_point()> step_;
    std::mutex mutex_;
    std::condition_variable changed_;
    Clock::time_point due_ = never;
    bool stopping_ = false;
    std::thread thread_;
};

}  // namespace howdah
