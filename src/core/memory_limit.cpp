#include "core/memory_limit.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <mutex>

#include "core/cgroup.h"
#include "core/error.h"
#include "core/heap.h"
#include "core/memory.h"
#include "core/paged_memory.h"

namespace howdah {

static std::atomic<MemoryCache*> first_cache = nullptr;

class MemoryCaches {
public:
    static void add(MemoryCache& cache) {
        cache.next_ = first_cache.load();
        while (!first_cache.compare_exchange_weak(cache.next_, &cache)) {
        }
    }

    static std::size_t bytes() {
        std::size_t total = 0;
        for (const MemoryCache* cache = first_cache; cache != nullptr; cache = cache->next_) {
            total += cache->bytes();
        }
        return total;
    }

    static void shrink_by(std::size_t bytes) {
        const MemoryBudgetScope to_nobodys_credit(nullptr);
        for (MemoryCache* cache = first_cache; cache != nullptr; cache = cache->next_) {
            cache->shrink_by(bytes);
        }
    }
};

namespace {

constexpr std::int64_t mebibyte = 1 << 20;
constexpr std::size_t beyond_any_machine = std::size_t{1} << 56;
/// A statement may hold this many times the memory that is left free.
constexpr std::int64_t held_per_free_byte = 8;

std::atomic<std::size_t> limit_bytes = beyond_any_machine;
std::atomic<std::int64_t> counted_bytes = 0;
/// The rest of the heap, at the last review.
std::atomic<std::int64_t> plain_bytes = 0;
/// How much more may be allocated or freed before the next review.
std::atomic<std::int64_t> bytes_until_review = 0;

std::size_t default_limit() {
    const std::size_t machine = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
    return std::min(machine, read_cgroup_limits().memory_bytes.value_or(machine)) / 10 * 8;
}

/// Not on first use, since that may be within an allocation, and finding the default allocates.
[[maybe_unused]] const std::size_t first_limit = limit_bytes = default_limit();

std::int64_t review_step() {
    return std::min(static_cast<std::int64_t>(memory_limit() / 32), 128 * mebibyte);
}

void note_traffic(std::int64_t bytes) {
    if (bytes_until_review.fetch_sub(bytes, std::memory_order_relaxed) <= bytes) {
        review_memory();
    }
}

/// By how much the limit is passed, counting what must stay free beside a holder of `held` bytes.
std::int64_t excess(std::int64_t held) {
    return static_cast<std::int64_t>(memory_in_use() - memory_limit()) + held / held_per_free_byte;
}

/// Whether the holder of `held` bytes can have `more`, if need be once caches have given way.
bool make_room(std::int64_t held, std::int64_t more) {
    const auto missing = [&] { return excess(held + more) + more; };
    if (missing() <= 0) {
        return true;
    }
    if (std::cmp_greater(missing(), reclaimable_memory())) {
        review_memory();
    }
    // What a cache drops is not freed while someone still reads it.
    while (missing() > 0 && std::cmp_less_equal(missing(), reclaimable_memory())) {
        MemoryCaches::shrink_by(std::max(missing(), review_step()));
    }
    return missing() <= 0;
}

[[noreturn]] void refuse(std::size_t bytes) {
    throw Error(SqlState::out_of_memory, "out of memory: the memory limit is {} MiB", memory_limit() / mebibyte)
        .with_detail("{} MiB are in use, and {} more bytes were needed.", memory_in_use() / mebibyte, bytes)
        .with_hint("Work on fewer rows at once, or start the server with a higher --memory-limit.");
}

[[noreturn]] void refuse(const MemoryBudget& budget) {
    throw Error(SqlState::out_of_memory, "out of memory: the statement needs more than {} bytes", budget.limit)
        .with_hint("Work on fewer rows at once, or raise max_memory_usage.");
}

void book(MemoryBudget& budget, std::int64_t change) {
    const std::int64_t used = budget.used.fetch_add(change, std::memory_order_relaxed) + change;
    if (MemoryUsage* usage = budget.usage) {
        usage->latest.store(std::max<std::int64_t>(used, 0), std::memory_order_relaxed);
        std::int64_t peak = usage->peak.load(std::memory_order_relaxed);
        while (peak < used && !usage->peak.compare_exchange_weak(peak, used, std::memory_order_relaxed)) {
        }
    }
}

/// What one thread has taken or given back since it last reported. Small amounts never touch the shared counters.
struct ThreadAccount {
    std::int64_t unreported = 0;
    std::int64_t reported = 0;
    /// Plain allocations since the last note of them. Their frees are not seen.
    std::int64_t plain_traffic = 0;
    /// `allocate` checks the limits once this much is unreported.
    std::int64_t next_check = mebibyte;
    MemoryBudget* budget = nullptr;
    bool is_unrefused = false;

    ~ThreadAccount() { report(); }

    void report() {
        const std::int64_t change = std::exchange(unreported, 0);
        if (change == 0) {
            return;
        }
        reported += change;
        if (budget != nullptr) {
            book(*budget, change);
        }
        counted_bytes.fetch_add(change, std::memory_order_relaxed);
        note_traffic(std::abs(change));
    }

    /// A budget overstates what it holds if others have freed some of it.
    std::int64_t held() const {
        return budget == nullptr ? 0 : std::max<std::int64_t>(std::min(budget->used.load(), counted_bytes.load()), 0);
    }

    bool is_over_budget() const {
        return budget != nullptr && budget->limit > 0 && std::cmp_greater(budget->used.load(), budget->limit);
    }

    bool may_be_refused() const { return !is_unrefused && std::uncaught_exceptions() == 0; }
};

thread_local ThreadAccount account;

/// Asked beforehand, so that a request which is too large never makes others seem not to fit.
bool has_room_for_large(std::size_t bytes) {
    return make_room(account.held(), static_cast<std::int64_t>(std::min(bytes, beyond_any_machine))) ||
           !account.may_be_refused();
}

/// It comes after the allocation, so that a review sees whether that reused freed pages or added new ones.
[[gnu::noinline]] void check_limits(void* memory, std::size_t bytes) {
    account.report();
    account.next_check = mebibyte;
    const bool has_room = make_room(account.held(), 0);
    if ((has_room && !account.is_over_budget()) || !account.may_be_refused()) {
        return;
    }
    deallocate(memory, bytes);
    if (has_room) {
        refuse(*account.budget);
    }
    refuse(bytes);
}

[[gnu::noinline]] void report_plain_traffic() {
    note_traffic(std::exchange(account.plain_traffic, 0));
    // A small allocation may be made anywhere, even under a cache's lock, so the next `allocate` answers for it.
    if (excess(account.held()) > 0) {
        account.next_check = INT64_MIN;
    }
}

MemoryBudget* exchange_budget(MemoryBudget* budget) {
    if (budget != account.budget) {
        account.report();
    }
    return std::exchange(account.budget, budget);
}

}  // namespace

void set_memory_limit(std::size_t bytes) {
    limit_bytes = bytes;
    review_memory();
}

std::size_t memory_limit() {
    return limit_bytes.load(std::memory_order_relaxed);
}

std::size_t memory_in_use() {
    return std::max<std::int64_t>(counted_bytes + plain_bytes + account.unreported, 0);
}

std::size_t reclaimable_memory() {
    return MemoryCaches::bytes();
}

std::size_t working_memory() {
    const std::size_t in_use = memory_in_use();
    return in_use - std::min(in_use, reclaimable_memory());
}

std::size_t available_memory() {
    const std::int64_t free = static_cast<std::int64_t>(reclaimable_memory()) - excess(account.held());
    std::int64_t bytes = free / (held_per_free_byte + 1) * held_per_free_byte;
    if (const MemoryBudget* budget = account.budget; budget != nullptr && budget->limit > 0) {
        bytes =
            std::min(bytes, static_cast<std::int64_t>(std::min(budget->limit, beyond_any_machine)) - account.held());
    }
    return std::max<std::int64_t>(bytes, 0);
}

std::int64_t bytes_taken_by_thread() {
    return account.reported + account.unreported;
}

void require_memory(std::size_t bytes) {
    const auto fits = [&] { return working_memory() + bytes <= memory_limit(); };
    if (!fits()) {
        review_memory();
        if (!fits()) {
            refuse(bytes);
        }
    }
}

void review_memory() {
    static std::mutex mutex;
    static bool has_huge_pages = true;
    const std::size_t limit = memory_limit();
    const std::int64_t step = review_step();

    std::unique_lock lock(mutex);
    bytes_until_review = step;
    // Other threads go on meanwhile, and what they allocate or free must not be taken for plain memory.
    const std::int64_t counted_before = counted_bytes;
    const HeapSize heap = measure_heap();
    const std::int64_t counted = std::max({counted_before, counted_bytes.load(), std::int64_t{0}});
    plain_bytes = std::max<std::int64_t>(static_cast<std::int64_t>(heap.live_bytes) - counted, 0);
    if (const bool has_room = heap.resident_bytes < limit / 3 * 2; has_room != has_huge_pages) {
        has_huge_pages = has_room;
        allow_huge_pages(has_room);
    }
    lock.unlock();

    if (heap.resident_bytes > limit && std::cmp_greater(heap.freed_bytes, step)) {
        release_freed_pages();
    }
}

bool may_allocate_plainly(std::size_t bytes) noexcept {
    return bytes < mebibyte || has_room_for_large(bytes);
}

void note_plain_allocation(std::size_t bytes) noexcept {
    account.plain_traffic += static_cast<std::int64_t>(bytes);
    if (account.plain_traffic >= mebibyte) [[unlikely]] {
        report_plain_traffic();
    }
}

void MemoryCache::enlist() {
    MemoryCaches::add(*this);
}

UnrefusedMemory::UnrefusedMemory(bool applies) : outer_(account.is_unrefused) {
    account.is_unrefused = outer_ || applies;
}

UnrefusedMemory::~UnrefusedMemory() {
    account.is_unrefused = outer_;
}

bool UnrefusedMemory::applies() {
    return account.is_unrefused;
}

MemoryBudgetScope::MemoryBudgetScope(MemoryBudget* budget) : outer_(exchange_budget(budget)) {}

MemoryBudgetScope::~MemoryBudgetScope() {
    exchange_budget(outer_);
}

MemoryBudget* MemoryBudgetScope::current() {
    return account.budget;
}

void* allocate(std::size_t bytes) {
    if (void* paged = bytes >= PagedMemory::smallest_block ? PagedMemory::try_allocate(bytes) : nullptr) [[unlikely]] {
        return paged;
    }
    if (bytes >= mebibyte && !has_room_for_large(bytes)) [[unlikely]] {
        refuse(bytes);
    }
    void* memory = std::malloc(std::min(bytes, SIZE_MAX - padding_bytes) + padding_bytes);
    if (memory == nullptr) [[unlikely]] {
        throw Error(SqlState::out_of_memory, "out of memory: the system refused {} bytes", bytes);
    }
    account.unreported += static_cast<std::int64_t>(bytes);
    if (account.unreported >= account.next_check) [[unlikely]] {
        check_limits(memory, bytes);
    }
    return memory;
}

void deallocate(void* memory, std::size_t bytes) noexcept {
    if (bytes >= PagedMemory::smallest_block && PagedMemory::try_deallocate(memory)) [[unlikely]] {
        return;
    }
    std::free(memory);
    account.unreported -= static_cast<std::int64_t>(bytes);
    if (account.unreported <= -mebibyte) [[unlikely]] {
        account.report();
    }
}

}  // namespace howdah
