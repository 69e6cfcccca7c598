#include "storage/log/log.h"

#include <algorithm>
#include <charconv>
#include <deque>
#include <vector>

namespace howdah {
namespace {

// Segments double in size, so that a new or quiet server has little to zero and a busy one seldom changes files.
constexpr std::uint64_t first_segment_bytes = 256 << 10;
constexpr std::uint64_t largest_segment_bytes = 8 << 20;
constexpr std::uint64_t reserve_bytes = 32 << 10;

std::string segment_name(std::uint64_t number) {
    return fmt::format("{:012}.log", number);
}

std::vector<std::uint64_t> segment_numbers(FileSystem& files, const Path& folder) {
    std::vector<std::uint64_t> numbers;
    for (const std::string& name : files.list(folder)) {
        std::uint64_t number = 0;
        std::from_chars(name.data(), name.data() + name.size(), number);
        if (name == segment_name(number)) {
            numbers.push_back(number);
        }
    }
    return numbers;
}

std::uint64_t size_after(const SegmentWriter& segment) {
    return std::clamp(2 * segment.size(), first_segment_bytes, largest_segment_bytes);
}

Error missing_frames(const Path& place) {
    return Error(SqlState::data_corrupted, "committed changes are missing or damaged in the log, at \"{}\"",
                 place.string())
        .with_hint("Restore the data folder from a backup.");
}

}  // namespace

void Log::create(FileSystem& files, const Path& folder) {
    files.create_folders(folder);
    const SegmentWriter first(files, folder / segment_name(1), first_segment_bytes);
}

Log::Log(FileSystem& files, Path folder, std::uint64_t after, const std::function<void(std::string_view)>& replay)
    : files_(files), folder_(std::move(folder)), next_sequence_(after + 1) {
    const std::vector<std::uint64_t> numbers = segment_numbers(files_, folder_);
    if (numbers.empty()) {
        throw missing_frames(folder_);
    }
    std::deque<std::string> segments;
    std::vector<std::string_view> payloads;
    for (const std::uint64_t number : numbers) {
        const Path file = folder_ / segment_name(number);
        const SegmentContents contents = parse_segment(segments.emplace_back(files_.read(file)), file);
        for (const Frame& frame : contents.frames) {
            if (frame.sequence > next_sequence_) {
                throw missing_frames(file);
            }
            if (frame.sequence > after) {
                payloads.resize(frame.sequence - after - 1);
                payloads.push_back(frame.payload);
                next_sequence_ = frame.sequence + 1;
            }
        }
        // A killed process leaves frames that were never synced, and readers are about to see them.
        files_.open_for_writing(file)->sync();
        if (number == numbers.back() && contents.can_continue) {
            current_ = Segment{number, SegmentWriter(files_, file, contents)};
        } else {
            closed_[number] = next_sequence_;
        }
    }
    files_.sync_folder(folder_);
    next_number_ = numbers.back() + 1;
    std::ranges::for_each(payloads, replay);
}

void Log::append(std::string_view payload, Purpose purpose) {
    make_room(SegmentWriter::frame_size(payload), purpose);
    try {
        write_frame(payload);
    } catch (...) {
        Error cause = current_error();
        try {
            make_room(SegmentWriter::frame_size({}), Purpose::frees_space);
            write_frame({});
        } catch (...) {
            throw AppendInDoubt(cause.with_detail("The transaction may turn out to be committed after a restart."));
        }
        throw;
    }
}

void Log::write_frame(std::string_view payload) {
    try {
        current_->writer.append({next_sequence_, payload});
    } catch (...) {
        close_current();
        throw;
    }
    ++next_sequence_;
}

void Log::make_room(std::uint64_t bytes, Purpose purpose) {
    const std::uint64_t room = current_ ? current_->writer.room() : 0;
    if (bytes + reserve_bytes <= room) {
        return;
    }
    try {
        Segment next =
            next_segment(bytes + reserve_bytes, current_ ? size_after(current_->writer) : first_segment_bytes);
        close_current();
        current_ = std::move(next);
        spare_requested_ = false;
    } catch (const Error&) {
        if (purpose == Purpose::takes_space || bytes > room) {
            throw;
        }
    }
}

Log::Segment Log::next_segment(std::uint64_t least_room, std::uint64_t best_room) {
    const std::lock_guard lock(mutex_);
    if (std::optional<Segment> spare = std::exchange(spare_, std::nullopt)) {
        if (spare->writer.room() >= least_room) {
            return std::move(*spare);
        }
        closed_[spare->number] = 0;
    }
    const bool has_space = files_.free_bytes(folder_) > 4 * best_room;
    return create_segment(std::max(least_room, has_space ? best_room : 2 * reserve_bytes));
}

Log::Segment Log::create_segment(std::uint64_t room) {
    const std::uint64_t number = next_number_++;
    return {number, SegmentWriter(files_, folder_ / segment_name(number), room)};
}

void Log::close_current() {
    if (const std::optional<Segment> closing = std::exchange(current_, std::nullopt)) {
        const std::lock_guard lock(mutex_);
        closed_[closing->number] = next_sequence_;
    }
}

std::optional<std::uint64_t> Log::take_spare_request() {
    if (spare_requested_ || !current_ || current_->writer.room() > current_->writer.size() / 2) {
        return std::nullopt;
    }
    spare_requested_ = true;
    return size_after(current_->writer);
}

void Log::prepare_spare(std::uint64_t room) {
    const std::lock_guard lock(mutex_);
    if (!spare_ && files_.free_bytes(folder_) > 4 * room) {
        spare_ = create_segment(room);
    }
}

void Log::discard_through(std::uint64_t sequence) {
    std::vector<std::uint64_t> obsolete;
    {
        const std::lock_guard lock(mutex_);
        while (!closed_.empty() && closed_.begin()->second <= sequence) {
            obsolete.push_back(closed_.extract(closed_.begin()).key());
        }
    }
    for (const std::uint64_t number : obsolete) {
        files_.remove(folder_ / segment_name(number));
    }
}

}  // namespace howdah
