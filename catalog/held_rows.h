// Rows that stay in memory after their statement. They may come in steps so small that no allocation is ever refused.
#pragma once
#include <cstddef>

#include "core/memory.h"
#include "core/memory_limit.h"

namespace howdah {

/// Adds a change of `bytes` to what a transaction holds for the log. Throws out_of_memory if a large one would leave
/// no room to commit, which copies it.
inline void hold_for_log(std::size_t bytes, std::size_t& held) {
    constexpr std::size_t overhead_of_change = 512;
    held += bytes + overhead_of_change;
    if (held > memory_limit() / 64) {
        require_memory(held + memory_limit() / 16);
    }
}

/// Throws out_of_memory unless a table that lives in memory, and has `table_bytes`, leaves room for queries.
inline void require_room_to_stay(std::size_t table_bytes) {
    require_memory(table_bytes / 4 + memory_limit() / 16);
}

}  // namespace howdah
