#pragma once
#include <cstdint>

#include "catalog/snapshot.h"

namespace howdah {

/// How full a buffer is, or may be.
struct BufferLevel {
    std::uint64_t seconds = 0;  // Since its oldest row came.
    std::uint64_t rows = 0;
    std::uint64_t bytes = 0;
};

/// The thresholds of a Buffer table.
struct BufferLimits {
    BufferLevel least;
    BufferLevel most;
    /// Like `most`, but no insert bypasses the buffer for them. Zero is none.
    BufferLevel flush;

    static BufferLimits of(const ast::Storage& storage);

    /// Whether all of `least` are passed, or any of the others.
    bool calls_for_flush(BufferLevel level) const;
};

bool is_buffer(const Table& table);
/// The table that a Buffer flushes into. If it is not there, the first gives null and the second throws.
TablePtr find_buffer_target(const Table& buffer, const Snapshot& snapshot);
/// A detached one counts.
bool has_buffer_target(const Table& buffer, const Snapshot& snapshot);
TablePtr buffer_target(const Table& buffer, const Snapshot& snapshot);

}  // namespace howdah
