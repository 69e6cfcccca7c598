#pragma once
#include <cstdint>
#include <memory>

#include "storage/log/log.h"
#include "storage/state/data_folder.h"

namespace howdah {

struct Recovered {
    RootPtr root;
    std::unique_ptr<Log> log;
    std::uint64_t replayed_bytes = 0;
};

/// Reads the checkpoint and replays the log, or sets up a folder that has neither. Then it makes the folders match the
/// tree: it finishes renames and removes the parts that no commit names. A crash at any point is harmless.
Recovered recover(DataFolder& folder, const ObjectDecoder& decode_object);

}  // namespace howdah
