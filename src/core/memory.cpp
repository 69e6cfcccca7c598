#include "core/memory.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "core/error.h"

namespace howdah {
namespace {

constexpr std::int64_t mebibyte = 1 << 20;

/// The machine's memory, or its container's share.
std::size_t available_memory() {
    std::size_t bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
    for (const char* file : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
        if (std::size_t share = 0; std::ifstream(file) >> share) {
            bytes = std::min(bytes, share);
        }
    }
    return bytes;
}

std::atomic<std::size_t>& limit() {
    static std::atomic<std::size_t> bytes = available_memory() / 10 * 8;
    return bytes;
}

std::atomic<std::int64_t> reported_bytes = 0;

/// What one thread has taken or given back since it last reported. Small amounts never touch the shared counter.
class ThreadAccount {
public:
    ~ThreadAccount() { report(); }

    void take(std::int64_t bytes) {
        unreported_ += bytes;
        if (unreported_ >= mebibyte) [[unlikely]] {
            check_limits(bytes);
        }
    }

    MemoryBudget* budget() const { return budget_; }

    MemoryBudget* exchange_budget(MemoryBudget* budget) {
        if (budget != budget_) {
            report();
        }
        return std::exchange(budget_, budget);
    }

    void give_back(std::int64_t bytes) {
        unreported_ -= bytes;
        if (unreported_ <= -mebibyte) [[unlikely]] {
            report();
        }
    }

    std::int64_t unreported() const { return unreported_; }

    [[noreturn]] static void refuse(std::size_t bytes) {
        throw Error(SqlState::out_of_memory, "out of memory: the memory limit is {} MiB", memory_limit() / mebibyte)
            .with_detail("{} MiB are in use, and {} more bytes were needed.", memory_in_use() / mebibyte, bytes)
            .with_hint("Work on fewer rows at once, or start the server with a higher --memory-limit.");
    }

private:
    void check_limits(std::int64_t bytes) {
        if (std::cmp_greater(report(), memory_limit())) {
            give_back(bytes);
            refuse(bytes);
        }
        if (budget_ != nullptr && budget_->limit > 0 && std::cmp_greater(budget_->used.load(), budget_->limit)) {
            give_back(bytes);
            throw Error(SqlState::out_of_memory, "out of memory: the statement needs more than {} bytes",
                        budget_->limit)
                .with_hint("Work on fewer rows at once, or raise max_memory_usage.");
        }
    }

    std::int64_t report() {
        const std::int64_t change = std::exchange(unreported_, 0);
        if (budget_ != nullptr) {
            budget_->used.fetch_add(change, std::memory_order_relaxed);
        }
        return reported_bytes.fetch_add(change, std::memory_order_relaxed) + change;
    }

    std::int64_t unreported_ = 0;
    MemoryBudget* budget_ = nullptr;
};

thread_local ThreadAccount account;

/// Makes `allocate_shared` leave room for a buffer's bytes behind its reference counts: one allocation serves both.
template <typename T>
struct TrailingAllocator {
    using value_type = T;
    static constexpr std::size_t header_bytes = (sizeof(T) + 63) / 64 * 64;

    TrailingAllocator(std::size_t bytes, std::byte** start) : trailing_bytes(bytes), trailing_start(start) {}
    template <typename Other>
    TrailingAllocator(const TrailingAllocator<Other>& other)
        : trailing_bytes(other.trailing_bytes), trailing_start(other.trailing_start) {}

    T* allocate(std::size_t /*count*/) {
        void* memory = howdah::allocate(header_bytes + std::min(trailing_bytes, SIZE_MAX - header_bytes));
        *trailing_start = static_cast<std::byte*>(memory) + header_bytes;
        return static_cast<T*>(memory);
    }
    void deallocate(T* memory, std::size_t /*count*/) { howdah::deallocate(memory, header_bytes + trailing_bytes); }

    std::size_t trailing_bytes;
    std::byte** trailing_start;
};

}  // namespace

void set_memory_limit(std::size_t bytes) {
    limit() = bytes;
}

std::size_t memory_limit() {
    return limit().load(std::memory_order_relaxed);
}

std::size_t memory_in_use() {
    return std::max<std::int64_t>(reported_bytes + account.unreported(), 0);
}

MemoryBudgetScope::MemoryBudgetScope(MemoryBudget* budget) : outer_(account.exchange_budget(budget)) {}

MemoryBudgetScope::~MemoryBudgetScope() {
    account.exchange_budget(outer_);
}

MemoryBudget* MemoryBudgetScope::current() {
    return account.budget();
}

void* allocate(std::size_t bytes) {
    constexpr std::size_t beyond_any_machine = std::size_t{1} << 56;
    if (bytes >= beyond_any_machine) [[unlikely]] {
        ThreadAccount::refuse(bytes);
    }
    account.take(static_cast<std::int64_t>(bytes));
    void* memory = std::malloc(bytes + padding_bytes);
    if (memory == nullptr) [[unlikely]] {
        account.give_back(static_cast<std::int64_t>(bytes));
        throw Error(SqlState::out_of_memory, "out of memory: the system refused {} bytes", bytes);
    }
    return memory;
}

void deallocate(void* memory, std::size_t bytes) noexcept {
    account.give_back(static_cast<std::int64_t>(bytes));
    std::free(memory);
}

Buffer::Buffer(std::size_t bytes) {
    owner_ = std::allocate_shared<char>(TrailingAllocator<char>(bytes, &data_));
}

void* Arena::allocate_aligned(std::size_t bytes, std::size_t alignment) {
    char* start = allocate(bytes + alignment - 1);
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(start) & (alignment - 1);
    give_back(alignment - 1 - skipped);
    return start + skipped;
}

std::string_view Arena::store(std::string_view text) {
    if (next_ == nullptr) {
        grow(text.size());  // Even an empty string must be followed by padding.
    }
    char* copy = allocate(text.size());
    std::ranges::copy(text, copy);
    return {copy, text.size()};
}

void Arena::grow(std::size_t at_least) {
    const std::size_t bytes = std::max(at_least, std::clamp<std::size_t>(bytes_held_, 256, mebibyte));
    next_ = blocks_.emplace_back(bytes).as<char>();
    end_ = next_ + bytes;
    bytes_held_ += bytes;
}

}  // namespace howdah
