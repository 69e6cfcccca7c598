// What the allocator holds, and how to make it hold less. Without jemalloc, as under the sanitizers, it seems empty.
#pragma once
#include <cstddef>

namespace howdah {

struct HeapSize {
    /// The pages that hold anything, whoever allocated it.
    std::size_t live_bytes = 0;
    /// The pages that were freed, and are kept so that the next allocation takes no page faults.
    std::size_t freed_bytes = 0;
    /// What the process takes of the machine, or will once it has touched all that it has allocated. Mapped files,
    /// which the kernel can drop, are left out.
    std::size_t resident_bytes = 0;
};

/// Takes some tens of microseconds, and allocates nothing.
HeapSize measure_heap();

/// Gives the freed pages back to the system.
void release_freed_pages();

/// Huge pages are faster, but each is resident as a whole once any of it is used.
void allow_huge_pages(bool allowed);

}  // namespace howdah
