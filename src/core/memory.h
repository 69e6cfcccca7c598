#pragma once
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <string_view>
#include <utility>
#include <vector>

namespace howdah {

/// This many bytes after every allocation from here may be read and overwritten, so kernels need no tail loop.
inline constexpr std::size_t padding_bytes = 64;

/// The bound on all memory from `allocate`, for the whole process. It starts as most of the machine's.
void set_memory_limit(std::size_t bytes);
std::size_t memory_limit();
std::size_t memory_in_use();

/// What a budget has had in use, for those who look on. Each thread reports a mebibyte at a time.
struct MemoryUsage {
    std::atomic<std::int64_t> latest = 0;
    std::atomic<std::int64_t> peak = 0;
};

/// A bound on the memory that one statement takes on balance, over all of its threads.
struct MemoryBudget {
    std::size_t limit = 0;  // 0 is none.
    std::atomic<std::int64_t> used = 0;
    MemoryUsage* usage = nullptr;
};

/// While it lives, this thread's allocations also count against `budget`, as do those of the lanes that it starts.
class MemoryBudgetScope {
public:
    /// Null for none.
    explicit MemoryBudgetScope(MemoryBudget* budget);
    MemoryBudgetScope(const MemoryBudgetScope&) = delete;
    MemoryBudgetScope& operator=(const MemoryBudgetScope&) = delete;
    ~MemoryBudgetScope();

    static MemoryBudget* current();

private:
    MemoryBudget* outer_;
};

/// Padded, uninitialised memory, aligned to 16 bytes. Throws out_of_memory past the limit.
void* allocate(std::size_t bytes);
void deallocate(void* memory, std::size_t bytes) noexcept;

/// Takes from `allocate`, and leaves new trivial elements uninitialised.
template <typename T>
struct CountedAllocator {
    using value_type = T;

    CountedAllocator() = default;
    template <typename Other>
    CountedAllocator(const CountedAllocator<Other>& /*other*/) {}

    T* allocate(std::size_t count) { return static_cast<T*>(howdah::allocate(count * sizeof(T))); }
    void deallocate(T* memory, std::size_t count) noexcept { howdah::deallocate(memory, count * sizeof(T)); }

    template <typename Element>
    void construct(Element* place) {
        ::new (static_cast<void*>(place)) Element;
    }
    bool operator==(const CountedAllocator&) const = default;
};

/// The container for whatever grows with the data. `resize(n)` does not zero; `resize(n, 0)` does.
template <typename T>
using CountedVector = std::vector<T, CountedAllocator<T>>;

/// Holds memory for whoever points into it.
using Owner = std::shared_ptr<const void>;

/// A shared run of bytes, followed by padding. Whoever makes it fills it before sharing it; then it never changes.
class Buffer {
public:
    Buffer() = default;
    /// Uninitialised.
    explicit Buffer(std::size_t bytes);
    /// Borrows `data`, which `owner` holds and which is followed by padding.
    Buffer(Owner owner, const void* data)
        : owner_(std::move(owner)), data_(static_cast<std::byte*>(const_cast<void*>(data))) {}

    template <typename T>
    static Buffer adopt(CountedVector<T>&& values) {
        auto owner = std::make_shared<CountedVector<T>>(std::move(values));
        const T* data = owner->data();
        return {std::move(owner), data};
    }

    template <typename T>
    T* as() const {
        return reinterpret_cast<T*>(data_);
    }
    Buffer from(std::size_t offset) const { return {owner_, data_ + offset}; }
    const Owner& owner() const { return owner_; }
    explicit operator bool() const { return data_ != nullptr; }

private:
    Owner owner_;
    std::byte* data_ = nullptr;
};

/// Hands out bytes that never move, and frees them all at once. Each of its blocks is followed by padding.
class Arena {
public:
    char* allocate(std::size_t bytes) {
        if (bytes > static_cast<std::size_t>(end_ - next_)) [[unlikely]] {
            grow(bytes);
        }
        return std::exchange(next_, next_ + bytes);
    }
    /// Takes back the unused end of the latest allocation.
    void give_back(std::size_t bytes) { next_ -= bytes; }
    void* allocate_aligned(std::size_t bytes, std::size_t alignment);
    std::string_view store(std::string_view text);
    std::size_t bytes_held() const { return bytes_held_; }

private:
    void grow(std::size_t at_least);

    std::vector<Buffer> blocks_;
    char* next_ = nullptr;
    char* end_ = nullptr;
    std::size_t bytes_held_ = 0;
};

}  // namespace howdah
