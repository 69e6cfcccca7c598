// Brings plain containers under the memory limit. jemalloc's operator delete frees what these allocate.
#include <algorithm>
#include <cstdlib>
#include <new>

#include "core/memory_limit.h"

// The sanitizers have operators of their own.
#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)

void* operator new(std::size_t bytes) {  // NOLINT(misc-new-delete-overloads)
    void* memory = std::malloc(std::max<std::size_t>(bytes, 1));
    if (memory == nullptr || !howdah::admit_plain_allocation(bytes)) [[unlikely]] {
        std::free(memory);
        throw std::bad_alloc();
    }
    return memory;
}

void* operator new[](std::size_t bytes) {  // NOLINT(misc-new-delete-overloads)
    return operator new(bytes);
}

#endif
