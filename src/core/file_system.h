// The seam that all file I/O passes, so that tests can fail a call or drop what was not synced.
// Failures throw disk_full or io_error, and name the path.
#pragma once
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/memory.h"

namespace howdah {

using Path = std::filesystem::path;

/// Thread-safe.
class WritableFile {
public:
    virtual ~WritableFile() = default;
    virtual void write_at(std::uint64_t offset, std::string_view bytes) = 0;
    /// Makes the contents durable. The file's name needs `FileSystem::sync_folder`.
    virtual void sync() = 0;
};

/// The contents of a file, followed by padding. They stay readable if the file is renamed or removed.
struct MappedFile {
    Owner owner;
    std::string_view bytes;
};

class FileSystem {
public:
    /// The operating system's.
    static FileSystem& real();
    virtual ~FileSystem() = default;

    /// An empty file, in place of any that is there.
    virtual std::unique_ptr<WritableFile> create(const Path& file) = 0;
    virtual std::unique_ptr<WritableFile> open_for_writing(const Path& file) = 0;
    virtual std::string read(const Path& file) = 0;
    /// Holds no file descriptor. Requires: the file no longer changes.
    virtual MappedFile map(const Path& file) = 0;

    virtual bool exists(const Path& path) = 0;
    /// The names in a folder, sorted; none if there is no such folder.
    virtual std::vector<std::string> list(const Path& folder) = 0;
    virtual void create_folders(const Path& folder) = 0;
    virtual void sync_folder(const Path& folder) = 0;
    virtual void rename(const Path& from, const Path& to) = 0;
    virtual void hard_link(const Path& file, const Path& link) = 0;
    virtual void symbolic_link(const Path& target, const Path& link) = 0;
    /// Removes a file, a link or a whole folder, if it is there.
    virtual void remove(const Path& path) = 0;
    virtual std::uint64_t free_bytes(const Path& folder) = 0;
    /// Locks a file against other processes while the result is held. Null if another process has it.
    virtual Owner try_lock(const Path& file) = 0;
};

}  // namespace howdah
