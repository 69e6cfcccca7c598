#pragma once
#include <chrono>
#include <condition_variable>
#include <mutex>

#include "core/parallel.h"

namespace howdah {

/// Waits on `signal` until `is_ready()`. Throws query_canceled, with `lock` held, soon after a cancellation.
template <typename Predicate>
void wait_until(std::condition_variable& signal, std::unique_lock<std::mutex>& lock, const Cancellation& cancellation,
                const Predicate& is_ready) {
    while (!is_ready()) {
        cancellation.check();
        signal.wait_for(lock, std::chrono::milliseconds(50));
    }
}

}  // namespace howdah
