// Brings plain containers under the memory limit. jemalloc's operator delete frees what these allocate.
#include <algorithm>
#include <cstdlib>
#include <new>

#include "core/memory_limit.h"

// The sanitizers have operators of their own.
#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)

void* operator new(std::size_t bytes) {  // NOLINT(misc-new-delete-overloads)
    void* memory = howdah::may_allocate_plainly(bytes) ? std::malloc(std::max<std::size_t>(bytes, 1)) : nullptr;
    if (memory == nullptr) [[unlikely]] {
        throw std::bad_alloc();
    }
    howdah::note_plain_allocation(bytes);
    return memory;
}

void* operator new[](std::size_t bytes) {  // NOLINT(misc-new-delete-overloads)
    return operator new(bytes);
}

#endif
