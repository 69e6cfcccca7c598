#pragma once
#include <cstdint>

#include "storage/state/data_folder.h"

namespace howdah {

/// The tree as it was after one frame of the log.
struct Checkpoint {
    RootPtr root;
    std::uint64_t sequence = 0;
};

/// Replaces the folder's checkpoint atomically and durably. Returns its size in bytes.
std::uint64_t write_checkpoint(const DataFolder& folder, const Checkpoint& checkpoint);

Checkpoint read_checkpoint(const DataFolder& folder, const ObjectDecoder& decode_object);

}  // namespace howdah
