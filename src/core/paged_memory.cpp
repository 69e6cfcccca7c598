#include "core/paged_memory.h"

#include <sys/mman.h>

#include <atomic>
#include <map>
#include <mutex>
#include <utility>

#include "core/memory.h"
#include "core/scratch_file.h"

namespace howdah {
namespace {

thread_local bool is_paging = false;

std::mutex mutex;
std::map<void*, std::size_t> blocks;  // Guarded by mutex. Each with its mapped size.
std::atomic<bool> has_blocks = false;

}  // namespace

PagedMemory::PagedMemory(bool applies) : outer_(std::exchange(is_paging, applies)) {}

PagedMemory::~PagedMemory() {
    is_paging = outer_;
}

void* PagedMemory::try_allocate(std::size_t bytes) {
    if (!is_paging || bytes > SIZE_MAX / 2) {
        return nullptr;
    }
    void* memory = ScratchFile().map(bytes + padding_bytes);
    const std::scoped_lock lock(mutex);
    blocks.emplace(memory, bytes + padding_bytes);
    has_blocks = true;
    return memory;
}

bool PagedMemory::try_deallocate(void* memory) noexcept {
    if (!has_blocks) {
        return false;
    }
    std::unique_lock lock(mutex);
    const auto block = blocks.extract(memory);
    has_blocks = !blocks.empty();
    lock.unlock();
    if (block) {
        munmap(memory, block.mapped());
    }
    return !block.empty();
}

}  // namespace howdah
