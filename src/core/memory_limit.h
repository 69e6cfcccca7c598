// How the memory limit is shared. memory.h has the limit itself, and the way to allocate within it.
//
// `memory_in_use` is the exact count of what came from `allocate`, plus the rest of the heap as last measured. Caches
// give way before anything is refused. A statement must leave free an eighth of what it holds, so the largest is the
// first to be refused, and smaller ones find room beside it.
#pragma once
#include <cstddef>
#include <cstdint>

namespace howdah {

/// The part of `memory_in_use` that caches give back on demand.
std::size_t reclaimable_memory();

/// The rest of `memory_in_use`.
std::size_t working_memory();

/// About how much more this thread's statement could take now, by the limit and by its own budget.
std::size_t available_memory();

/// What this thread has taken from `allocate`, less what it has given back, since it began.
std::int64_t bytes_taken_by_thread();

/// Throws out_of_memory unless `bytes` are available. For what grows in steps too small for `allocate` to notice.
void require_memory(std::size_t bytes);

/// Measures the heap afresh, and gives freed pages back if the process is larger than the limit. This happens by itself
/// whenever a small share of the limit has been allocated or freed.
void review_memory();

/// Whether this thread may take so many bytes other than by `allocate`. Less than a mebibyte is never refused.
bool may_allocate_plainly(std::size_t bytes) noexcept;
/// Tells that it has.
void note_plain_allocation(std::size_t bytes) noexcept;

/// Holds memory that it can do without. Thread-safe.
class MemoryCache {
public:
    virtual std::size_t bytes() const = 0;
    /// Drops that many bytes, or all. It is called from within allocations, so whoever holds a lock that it takes
    /// must allocate nothing but small nodes.
    virtual void shrink_by(std::size_t bytes) = 0;

protected:
    /// Makes it give way to other memory. Requires: it is never destroyed.
    void enlist();
    ~MemoryCache() = default;

private:
    friend class MemoryCaches;
    MemoryCache* next_ = nullptr;
};

/// While it lives, this thread and the lanes that it starts are refused nothing. For work that is small, and must not
/// stop half-way or is the only way to free memory.
class UnrefusedMemory {
public:
    explicit UnrefusedMemory(bool applies = true);
    UnrefusedMemory(const UnrefusedMemory&) = delete;
    UnrefusedMemory& operator=(const UnrefusedMemory&) = delete;
    ~UnrefusedMemory();

    static bool applies();

private:
    bool outer_;
};

}  // namespace howdah
