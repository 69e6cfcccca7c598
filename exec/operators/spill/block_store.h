#pragma once
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <span>
#include <vector>

#include "core/chunk.h"
#include "core/scratch_file.h"

namespace howdah {

/// Chunks of the same types in scratch files, which last as long as it does. Thread-safe.
class BlockStore {
public:
    struct Block {
        const ScratchFile* file = nullptr;
        std::uint64_t offset = 0;
        std::size_t bytes = 0;
        std::size_t rows = 0;
    };

    /// A block for each chunk. Requires: from 1 to 1,024 of them.
    std::vector<Block> write(std::span<const Chunk> chunks);
    Chunk read(const Block& block) const;

private:
    /// Writers of one file would wait for each other in the kernel, so each has a file to itself.
    ScratchFile& borrow_file(const Chunk& chunk);

    std::mutex mutex_;
    std::deque<ScratchFile> files_;  // Guarded by mutex_, as is the next.
    std::vector<ScratchFile*> idle_;
    std::vector<Type> types_;  // Set by the first write.
};

}  // namespace howdah
