#pragma once
#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include "exec/files/file_access.h"
#include "formats/format_options.h"
#include "formats/user_file.h"

namespace howdah {

/// The arguments of `file(path, format, structure, compression)`. What is empty is to be found out.
struct FileArguments {
    std::string path;
    std::string format;
    std::optional<Schema> structure;
    std::optional<StreamCodec> codec;
};

/// One open file that a query reads.
struct SourceFile {
    /// Outside a server, it may be a pipe, or `-` for the standard input: those are copied to a temporary file, once.
    static SourceFile open(const Path& path, const FileAccess& access, const FileArguments& arguments,
                           const FormatOptions& options);

    /// Its bytes, uncompressed. `on_read` is told the size of each piece as it lies in the file.
    ByteSource stream(std::function<void(std::size_t bytes)> on_read) const;
    bool is_parquet() const;

    /// Runs `read`, and puts the file's name before the message of any Error.
    template <typename Read>
    auto naming_it(Read read) const {
        try {
            return read();
        } catch (Error& error) {
            throw error.state() == SqlState::query_canceled ? std::move(error) : error.within(name.string());
        }
    }

    Path name;
    UserFile file;
    StreamCodec codec = StreamCodec::none;  // Always none for Parquet, which is unpacked when it is opened.
    std::string format;
    std::optional<Error> note;
};

}  // namespace howdah
