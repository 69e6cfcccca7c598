#include "storage/state/background.h"

#include <spdlog/spdlog.h>

#include "core/error.h"

namespace howdah {

constexpr std::chrono::seconds retry_delay{5};

bool attempt(std::string_view what, const std::function<void()>& work) {
    try {
        work();
        return true;
    } catch (...) {
        spdlog::warn("could not {}: {}", what, current_error().message());
        return false;
    }
}

BackgroundWorker::BackgroundWorker(std::string what, std::function<Clock::time_point()> step)
    : what_(std::move(what)), step_(std::move(step)), thread_([this] { run(); }) {}

BackgroundWorker::~BackgroundWorker() {
    stop();
}

void BackgroundWorker::wake_by(Clock::time_point time) {
    const std::lock_guard lock(mutex_);
    if (time < due_) {
        due_ = time;
        changed_.notify_one();
    }
}

void BackgroundWorker::stop() {
    {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
        changed_.notify_one();
    }
    if (thread_.joinable()) {
        thread_.join();
    }
}

void BackgroundWorker::run() {
    std::unique_lock lock(mutex_);
    while (!stopping_) {
        if (due_ == never) {
            changed_.wait(lock);
        } else if (const Clock::time_point due = due_; Clock::now() < due) {
            changed_.wait_until(lock, due);
        } else {
            due_ = never;
            lock.unlock();
            Clock::time_point next = never;
            if (!attempt(what_, [&] { next = step_(); })) {
                next = Clock::now() + retry_delay;
            }
            lock.lock();
            due_ = std::min(due_, next);
        }
    }
}

}  // namespace howdah
