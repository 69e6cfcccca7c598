#pragma once
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string_view>

#include "core/error.h"
#include "storage/log/segment.h"

namespace howdah {

/// An append failed in such a way that recovery may still find its frame.
class AppendInDoubt : public Error {
public:
    explicit AppendInDoubt(Error cause) : Error(std::move(cause)) {}
};

/// Numbered frames in a folder of segments. Each is synced before the next is written, so only the last can be torn.
///
/// A segment whose write or sync has failed is never used again. The failed frame's number is used anew in a fresh
/// segment, and of two frames with one number recovery takes the later.
class Log {
public:
    /// The end of each segment is kept for frames that free space, so that a full disk can be cleared with SQL.
    enum class Purpose : std::uint8_t { takes_space, frees_space };

    /// Makes an empty log.
    static void create(FileSystem& files, const Path& folder);

    /// Passes the frames after number `after` to `replay`, in order, and makes sure that they are durable.
    /// Throws data_corrupted if any but the last is missing or damaged.
    Log(FileSystem& files, Path folder, std::uint64_t after, const std::function<void(std::string_view)>& replay);

    // For one thread at a time.

    /// Durable when it returns. If it throws anything but AppendInDoubt, recovery will never see the frame.
    void append(std::string_view payload, Purpose purpose);
    std::uint64_t last_sequence() const { return next_sequence_ - 1; }
    /// Says, once for each segment, that it is filling up; the size is for `prepare_spare`.
    std::optional<std::uint64_t> take_spare_request();

    // For any thread.

    /// Creates the next segment ahead of need, so that `append` does not have to.
    void prepare_spare(std::uint64_t room);
    /// Removes the segments that were closed before frame `sequence` was written.
    void discard_through(std::uint64_t sequence);

private:
    struct Segment {
        std::uint64_t number;
        SegmentWriter writer;
    };

    void make_room(std::uint64_t bytes, Purpose purpose);
    Segment next_segment(std::uint64_t least_room, std::uint64_t best_room);
    Segment create_segment(std::uint64_t room);
    void close_current();
    void write_frame(std::string_view payload);

    FileSystem& files_;
    const Path folder_;
    std::uint64_t next_sequence_;
    std::optional<Segment> current_;
    bool spare_requested_ = false;

    std::mutex mutex_;  // Guards the rest.
    std::uint64_t next_number_ = 1;
    std::optional<Segment> spare_;
    /// From a segment's number to the first sequence written after it. It goes only once a checkpoint covers that
    /// frame too, so a later segment always remains: a log without any counts as lost.
    std::map<std::uint64_t, std::uint64_t> closed_;
};

}  // namespace howdah
