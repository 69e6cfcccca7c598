// One file of the log. It is filled with zeros and synced before use, so that syncing a frame changes no metadata.
//
//   header  "howdahLG", format version, salt, checksum of those three       8 bytes each
//   frame   checksum of the next three with the salt and the frame's offset,
//           sequence number, payload size, payload checksum                 8 bytes each
//           payload, then zeros up to a multiple of 8
//
// The salt keeps a user's rows from ever passing for a frame.
#pragma once
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "core/file_system.h"

namespace howdah {

struct Frame {
    std::uint64_t sequence = 0;
    std::string_view payload;
};

struct SegmentContents {
    /// Every intact frame, including those that follow a damaged one.
    std::vector<Frame> frames;
    std::uint64_t salt = 0;
    std::uint64_t end = 0;  // Of the last frame.
    std::uint64_t size = 0;
    std::uint64_t torn_bytes = 0;  // After `end`, up to the last that is not zero.
    bool can_continue = false;     // False if its creation was cut short.
};

/// Throws data_corrupted if the header is damaged or of another version.
SegmentContents parse_segment(std::string_view bytes, const Path& file);

/// Appends to a segment. For one thread.
class SegmentWriter {
public:
    /// Durably creates a segment with `room` bytes for frames. On failure it leaves nothing.
    SegmentWriter(FileSystem& files, const Path& file, std::uint64_t room);
    /// Continues a segment, and zeroes what is torn. Requires: `contents.can_continue`.
    SegmentWriter(FileSystem& files, const Path& file, const SegmentContents& contents);

    static std::uint64_t frame_size(std::string_view payload);
    std::uint64_t size() const { return size_; }
    std::uint64_t room() const { return size_ - end_; }

    /// Writes and syncs. After a failure nobody knows what the file holds, so the writer must be dropped.
    void append(const Frame& frame);

private:
    std::unique_ptr<WritableFile> file_;
    std::uint64_t salt_;
    std::uint64_t end_;
    std::uint64_t size_;
};

}  // namespace howdah
