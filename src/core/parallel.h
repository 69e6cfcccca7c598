#pragma once
#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>

namespace howdah {

/// The processors that this process may use.
std::size_t processor_count();

/// Calls `job(lane)` on this thread as lane 0, and offers lanes 1 to `lanes - 1` to the worker pool. A lane that no
/// worker has begun when lane 0 returns is dropped, so lanes must take their work from a shared queue. That makes
/// nesting safe. Returns when all that began have ended, and rethrows the first exception.
void run_lanes(std::size_t lanes, const std::function<void(std::size_t lane)>& job);

/// Calls `job` for each index below `count`, on up to `threads` threads. Stops early at an exception, and rethrows it.
void parallel_for(std::size_t count, const std::function<void(std::size_t index)>& job,
                  std::size_t threads = processor_count());

/// How a running statement is told to stop. Thread-safe.
class Cancellation {
public:
    void cancel() { cancelled_ = true; }
    /// Forgets earlier requests. A timeout of zero is none.
    void restart(std::chrono::milliseconds timeout = {});
    /// Throws query_canceled after `cancel` or past the timeout. Cheap enough for every chunk.
    void check() const;

    /// How long the statement may wait for a lock. Zero is no limit.
    std::chrono::milliseconds lock_timeout() const { return lock_timeout_; }
    void set_lock_timeout(std::chrono::milliseconds timeout) { lock_timeout_ = timeout; }

private:
    std::atomic<bool> cancelled_ = false;
    std::atomic<std::chrono::milliseconds> lock_timeout_{};
    std::atomic<std::chrono::steady_clock::time_point> deadline_ = std::chrono::steady_clock::time_point::max();
};

}  // namespace howdah
