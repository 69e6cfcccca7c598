#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "core/file_system.h"
#include "formats/compression.h"

namespace howdah {

/// An open file that is no part of the database. Someone else may cut it short at any time, so it is never mapped.
/// Copies share the file. Reading is thread-safe. Failures name the file.
class UserFile {
public:
    /// Throws unless it is a regular file.
    static UserFile open(const Path& path);
    /// For appending to. It is made if it is missing.
    static UserFile open_for_writing(const Path& path);
    /// An empty file with no name, in TMPDIR: for a stream that must be read twice, or from its end.
    static UserFile temporary();
    /// A temporary file that holds all of `stream`.
    static UserFile spool(const ByteSource& stream);

    std::uint64_t size() const;
    /// Differs between files, and changes when one is written to.
    std::string version() const;
    /// Throws if the file does not reach that far.
    Buffer read(std::uint64_t offset, std::size_t size) const;
    /// Up to `size` bytes from its start.
    std::string head(std::size_t size) const;
    /// The whole file, a piece at a time.
    ByteSource stream() const;

    void append(std::string_view bytes) const;
    void truncate(std::uint64_t size) const;
    void sync() const;

private:
    struct Handle;

    UserFile(const Path& path, int flags);
    std::size_t read_some(std::uint64_t offset, char* out, std::size_t size) const;

    std::shared_ptr<const Handle> handle_;
};

/// The bytes of an open pipe or terminal, such as the standard input.
ByteSource stream_of_descriptor(int descriptor);

}  // namespace howdah
