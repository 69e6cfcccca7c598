#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "core/file_system.h"
#include "formats/compression.h"
#include "formats/format_options.h"

namespace howdah {

/// By the last extension: `.gz`, `.zst` or `.lz4`.
StreamCodec codec_of_name(const Path& path);

struct DetectedFormat {
    std::string name;
    /// What the user should know about a close call.
    std::optional<Error> note;
};

/// By the file's name and by the start of its uncompressed `stream`. Throws for what is known to be unreadable.
DetectedFormat detect_format(const Path& path, const ByteSource& stream, const FormatOptions& options);

/// The format in which to write a file of this name. Throws if the name does not tell.
std::string_view format_for_new_file(const Path& path);

}  // namespace howdah
