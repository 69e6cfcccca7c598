#include "core/heap.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

/// Null where another allocator is linked. The server has jemalloc keep one arena.
extern "C" [[gnu::weak]] int mallctl(const char* name, void* old_value, std::size_t* old_size, void* value,
                                     std::size_t size);

namespace howdah {
namespace {

std::size_t statistic(const char* name) {
    std::size_t value = 0;
    std::size_t size = sizeof(value);
    mallctl(name, &value, &size, nullptr, 0);
    return value;
}

/// By the kernel's count, which also has the stacks and the unused parts of huge pages.
std::size_t resident_pages_without_files() {
    std::array<char, 256> text{};
    if (const int file = ::open("/proc/self/statm", O_RDONLY | O_CLOEXEC); file >= 0) {
        [[maybe_unused]] const ssize_t count = ::read(file, text.data(), text.size() - 1);
        ::close(file);
    }
    char* next = text.data();
    [[maybe_unused]] const std::size_t mapped = std::strtoull(next, &next, 10);
    const std::size_t resident = std::strtoull(next, &next, 10);
    const std::size_t of_files = std::strtoull(next, &next, 10);
    return resident - std::min(resident, of_files);
}

}  // namespace

HeapSize measure_heap() {
    if (mallctl == nullptr) {
        return {};
    }
    std::uint64_t refresh = 1;
    mallctl("epoch", nullptr, nullptr, &refresh, sizeof(refresh));
    const std::size_t page_bytes = ::getpagesize();
    return {.live_bytes = statistic("stats.active"),
            .freed_bytes = statistic("stats.arenas.0.pdirty") * page_bytes,
            .resident_bytes = std::max(statistic("stats.resident"), resident_pages_without_files() * page_bytes)};
}

void release_freed_pages() {
    if (mallctl != nullptr) {
        mallctl("arena.0.purge", nullptr, nullptr, nullptr, 0);
    }
}

void allow_huge_pages(bool allowed) {
    ::prctl(PR_SET_THP_DISABLE, allowed ? 0 : 1, 0, 0, 0);
}

}  // namespace howdah
