#pragma once
#include <cstdint>

#include "exec/files/source_file.h"
#include "exec/table_source.h"

namespace howdah {

/// Writes `rows` to the file that `arguments` name, whole or not at all, and returns how many they were. A file that
/// exists is appended to, if its format allows that, unless `engine_file_truncate_on_insert` is on.
std::uint64_t write_file(const FileAccess& access, const FileArguments& arguments, const Schema& columns,
                         const ChunkReader& rows, const FormatOptions& options);

}  // namespace howdah
