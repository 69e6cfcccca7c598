#include "core/memory.h"

#include <algorithm>
#include <cstdint>

namespace howdah {
namespace {

constexpr std::size_t largest_arena_block = 1 << 20;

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
    const std::size_t bytes = std::max(at_least, std::clamp<std::size_t>(bytes_held_, 256, largest_arena_block));
    next_ = blocks_.emplace_back(bytes).as<char>();
    end_ = next_ + bytes;
    bytes_held_ += bytes;
}

}  // namespace howdah
