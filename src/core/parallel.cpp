#include "core/parallel.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

#include "core/cgroup.h"
#include "core/error.h"
#include "core/memory.h"
#include "core/memory_limit.h"

namespace howdah {
namespace {

using Clock = std::chrono::steady_clock;

/// Waits a moment for `is_ready`, since work often follows work sooner than a sleeping thread would wake.
template <typename Condition>
void spin_briefly(Condition is_ready) {
    const Clock::time_point deadline = Clock::now() + std::chrono::microseconds(100);
    while (!is_ready() && Clock::now() < deadline) {
        std::this_thread::yield();
    }
}

/// One call of `run_lanes`. The pool's mutex guards it.
struct Offer {
    const std::function<void(std::size_t)>& job;
    std::size_t lanes;
    MemoryBudget* budget = MemoryBudgetScope::current();
    bool is_unrefused = UnrefusedMemory::applies();
    std::size_t next_lane = 1;
    std::atomic<std::size_t> running = 0;
    std::exception_ptr failure;
    std::condition_variable all_ended;
};

class WorkerPool;
/// The pool of the lane that this thread is in.
thread_local WorkerPool* enclosing_pool = nullptr;

/// A worker for each processor but the caller's. It starts on first use and lasts as long as the process.
class WorkerPool {
public:
    /// A worker stays with its lane to the end, so long work would keep later work to one thread. That goes to a spare
    /// pool instead, and the system shares the processors between the two.
    static WorkerPool& for_this_thread() {
        if (enclosing_pool != nullptr) {
            return *enclosing_pool;
        }
        static WorkerPool& usual = *new WorkerPool();
        if (!usual.is_tied_up()) {
            return usual;
        }
        static WorkerPool& spare = *new WorkerPool();
        return spare;
    }

    void run(Offer& offer) {
        std::unique_lock lock(mutex_);
        offers_.push_back(&offer);
        has_offers_ = true;
        lock.unlock();
        offered_.notify_all();

        run_lane(offer, 0, lock);
        withdraw(offer);
        lock.unlock();
        const auto has_ended = [&] { return offer.running == 0; };
        spin_briefly(has_ended);
        lock.lock();
        offer.all_ended.wait(lock, has_ended);
    }

private:
    WorkerPool() {
        constexpr std::size_t stack_bytes = 64 << 20;  // Expressions and plans are walked by recursion.
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, stack_bytes);
        pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
        for (std::size_t i = 1; i < processor_count(); ++i) {
            // Lanes are optional, so a worker that cannot be started costs only speed.
            pthread_t thread;
            pthread_create(
                &thread, &attributes, [](void* pool) -> void* { static_cast<WorkerPool*>(pool)->work(); }, this);
        }
        pthread_attr_destroy(&attributes);
    }

    bool is_tied_up() const {
        constexpr std::chrono::milliseconds long_lane{20};
        return 2 * busy_workers_ >= processor_count() && Clock::now() - latest_start_.load() > long_lane;
    }

    [[noreturn]] void work() {
        pthread_setname_np(pthread_self(), "howdah-worker");
        while (true) {
            spin_briefly([&] { return has_offers_.load(std::memory_order_relaxed); });
            std::unique_lock lock(mutex_);
            offered_.wait(lock, [&] { return !offers_.empty(); });
            Offer& offer = *offers_.front();
            const std::size_t lane = offer.next_lane++;
            if (offer.next_lane == offer.lanes) {
                withdraw(offer);
            }
            ++offer.running;
            latest_start_ = Clock::now();
            ++busy_workers_;
            lock.unlock();

            run_lane(offer, lane, lock);
            --busy_workers_;
            if (--offer.running == 0) {
                offer.all_ended.notify_one();
            }
        }
    }

    /// Takes `lock` once the lane has ended.
    void run_lane(Offer& offer, std::size_t lane, std::unique_lock<std::mutex>& lock) {
        std::exception_ptr failure;
        WorkerPool* const outer = std::exchange(enclosing_pool, this);
        try {
            const MemoryBudgetScope scope(offer.budget);
            const UnrefusedMemory unrefused(offer.is_unrefused);
            offer.job(lane);
        } catch (...) {
            failure = std::current_exception();
        }
        enclosing_pool = outer;
        lock.lock();
        if (!offer.failure) {
            offer.failure = std::move(failure);
        }
    }

    void withdraw(Offer& offer) {
        std::erase(offers_, &offer);
        has_offers_ = !offers_.empty();
    }

    std::mutex mutex_;
    std::condition_variable offered_;
    std::deque<Offer*> offers_;  // Guarded by mutex_. Those with lanes left, oldest first.
    std::atomic<bool> has_offers_ = false;
    std::atomic<std::size_t> busy_workers_ = 0;
    std::atomic<Clock::time_point> latest_start_;  // Of a worker's lane.
};

std::size_t count_processors() {
    cpu_set_t allowed;
    const std::size_t count = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                                  ? CPU_COUNT(&allowed)
                                  : std::thread::hardware_concurrency();
    return std::max<std::size_t>(std::min(count, read_cgroup_limits().processors.value_or(count)), 1);
}

}  // namespace

std::size_t processor_count() {
    static const std::size_t count = count_processors();
    return count;
}

void run_lanes(std::size_t lanes, const std::function<void(std::size_t lane)>& job) {
    if (lanes <= 1) {
        job(0);
        return;
    }
    Offer offer{.job = job, .lanes = lanes};
    WorkerPool::for_this_thread().run(offer);
    if (offer.failure) {
        std::rethrow_exception(offer.failure);
    }
}

void parallel_for(std::size_t count, const std::function<void(std::size_t index)>& job, std::size_t threads) {
    std::atomic<std::size_t> next = 0;
    run_lanes(std::min(count, threads), [&](std::size_t /*lane*/) {
        try {
            for (std::size_t index = next++; index < count; index = next++) {
                job(index);
            }
        } catch (...) {
            next = count;
            throw;
        }
    });
}

void Cancellation::restart(std::chrono::milliseconds timeout) {
    cancelled_ = false;
    deadline_ = timeout.count() > 0 ? Clock::now() + timeout : Clock::time_point::max();
}

void Cancellation::check() const {
    if (cancelled_.load(std::memory_order_relaxed)) {
        throw Error(SqlState::query_canceled, "canceling statement due to user request");
    }
    const Clock::time_point deadline = deadline_.load(std::memory_order_relaxed);
    if (deadline != Clock::time_point::max() && Clock::now() > deadline) {
        throw Error(SqlState::query_canceled, "canceling statement due to statement timeout");
    }
}

}  // namespace howdah
