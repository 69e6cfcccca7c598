#pragma once
#include <cstddef>

namespace howdah {

/// While it lives, this thread's large blocks from `allocate` are pages of scratch files. The kernel writes those out
/// when it needs the room, so they do not count against the memory limit. It serves work that cannot be divided, and
/// that mostly reads and writes in order. The blocks may outlive it, and any thread may free them.
class PagedMemory {
public:
    static constexpr std::size_t smallest_block = 256 << 10;

    explicit PagedMemory(bool applies = true);
    PagedMemory(const PagedMemory&) = delete;
    PagedMemory& operator=(const PagedMemory&) = delete;
    ~PagedMemory();

    /// For `allocate`. Null unless this thread is paging.
    static void* try_allocate(std::size_t bytes);
    /// For `deallocate`. False if the block is not one of these.
    static bool try_deallocate(void* memory) noexcept;

private:
    bool outer_;
};

}  // namespace howdah
