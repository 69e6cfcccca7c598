// Rows that are added to a file must be laid out as those that it has.
#pragma once
#include <string>
#include <vector>

#include "core/chunk.h"
#include "core/file_system.h"
#include "formats/compression.h"
#include "formats/format_options.h"

namespace howdah {

struct FileLayout {
    std::string format;
    FormatOptions options;
    /// For each of the file's columns, its position among those to be written. Empty if they are in order.
    std::vector<std::size_t> order;
};

/// `wanted` is how a new file would be written. Throws if the columns do not fit the file.
FileLayout layout_for_appending(const Path& path, StreamCodec codec, const Schema& columns, FileLayout wanted,
                                bool is_format_named);

}  // namespace howdah
