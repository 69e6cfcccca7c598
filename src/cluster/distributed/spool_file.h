// A spool holds the frames of a conversation, each sealed: `open`, the inserts that were not undone, and `prepare`,
// after which there may be leftovers. It gets its name only once it is whole and synced.
#pragma once
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "cluster/link.h"
#include "core/bytes.h"
#include "core/file_system.h"

namespace howdah::cluster {

/// Ends the name of a spool that is still being written.
inline constexpr std::string_view open_spool_suffix = ".open";

/// Leaves no file behind unless it has finished.
class SpoolWriter {
public:
    SpoolWriter(FileSystem& files, const Path& path);
    ~SpoolWriter();

    std::uint64_t size() const { return written_ + buffer_.size(); }
    void append(const Frame& frame);
    void cut_to(std::uint64_t size);
    /// Durable when it returns.
    void finish();

private:
    void flush();

    FileSystem& files_;
    const Path path_;
    const Path open_path_;
    std::unique_ptr<WritableFile> file_;
    std::uint64_t written_ = 0;
    std::string buffer_;
};

class SpoolReader {
public:
    SpoolReader(FileSystem& files, Path path);

    /// The next message. Throws data_corrupted, which names the file.
    std::string next();

private:
    const Path path_;
    const MappedFile file_;
    ByteReader records_;
};

}  // namespace howdah::cluster
