#include "storage/log/segment.h"

#include <algorithm>
#include <array>
#include <optional>
#include <random>

#include "core/bytes.h"
#include "core/error.h"
#include "core/hash.h"
#include "storage/log/sealed.h"

namespace howdah {
namespace {

constexpr SealedKind segment_kind{.magic = "howdahLG"};
constexpr std::uint64_t word_bytes = 8;
constexpr std::uint64_t header_bytes = 4 * word_bytes;
constexpr std::uint64_t frame_header_bytes = 4 * word_bytes;

struct FrameHeader {
    std::uint64_t sequence;
    std::uint64_t size;
    std::uint64_t payload_checksum;

    std::uint64_t checksum(std::uint64_t salt, std::uint64_t offset) const {
        const std::array words{salt, offset, sequence, size, payload_checksum};
        return hash_bytes({reinterpret_cast<const char*>(words.data()), sizeof(words)});
    }
};

std::uint64_t whole_words(std::uint64_t bytes) {
    return (bytes + word_bytes - 1) / word_bytes * word_bytes;
}

std::optional<Frame> frame_at(std::string_view bytes, std::uint64_t offset, std::uint64_t salt) {
    ByteReader in(bytes.substr(offset));
    const auto checksum = in.read_fixed<std::uint64_t>();
    const auto header = in.read_fixed<FrameHeader>();
    if (header.size > in.rest().size() || checksum != header.checksum(salt, offset)) {
        return std::nullopt;
    }
    const std::string_view payload = in.read_raw(header.size);
    if (hash_bytes(payload) != header.payload_checksum) {
        return std::nullopt;
    }
    return Frame{header.sequence, payload};
}

std::uint64_t random_salt() {
    std::random_device device;
    return std::uniform_int_distribution<std::uint64_t>()(device);
}

}  // namespace

SegmentContents parse_segment(std::string_view bytes, const Path& file) {
    SegmentContents contents{.end = header_bytes, .size = bytes.size()};
    const std::size_t used = bytes.find_last_not_of('\0') + 1;
    if (used < header_bytes) {
        return contents;  // It holds no frame, and its creation may have been cut short.
    }
    contents.salt = ByteReader(unseal(segment_kind, bytes.substr(0, header_bytes), file)).read_fixed<std::uint64_t>();
    for (std::uint64_t offset = header_bytes; offset < used && offset + frame_header_bytes <= bytes.size();) {
        if (const std::optional<Frame> frame = frame_at(bytes, offset, contents.salt)) {
            contents.frames.push_back(*frame);
            offset += SegmentWriter::frame_size(frame->payload);
            contents.end = offset;
        } else {
            offset += word_bytes;
        }
    }
    contents.torn_bytes = used - std::min(used, contents.end);
    contents.can_continue = contents.end <= contents.size;
    return contents;
}

SegmentWriter::SegmentWriter(FileSystem& files, const Path& file, std::uint64_t room)
    : salt_(random_salt()), end_(header_bytes), size_(header_bytes + whole_words(room)) {
    static const std::string zeros(64 << 10, '\0');
    ByteWriter salt;
    salt.write_fixed(salt_);
    try {
        file_ = files.create(file);
        file_->write_at(0, seal(segment_kind, salt.bytes()));
        for (std::uint64_t offset = header_bytes; offset < size_; offset += zeros.size()) {
            file_->write_at(offset, std::string_view(zeros).substr(0, size_ - offset));
        }
        file_->sync();
        files.sync_folder(file.parent_path());
    } catch (...) {
        file_.reset();
        files.remove(file);
        throw;
    }
}

SegmentWriter::SegmentWriter(FileSystem& files, const Path& file, const SegmentContents& contents)
    : file_(files.open_for_writing(file)), salt_(contents.salt), end_(contents.end), size_(contents.size) {
    if (contents.torn_bytes > 0) {
        file_->write_at(end_, std::string(contents.torn_bytes, '\0'));
        file_->sync();
    }
}

std::uint64_t SegmentWriter::frame_size(std::string_view payload) {
    return frame_header_bytes + whole_words(payload.size());
}

void SegmentWriter::append(const Frame& frame) {
    HOWDAH_ASSERT(frame_size(frame.payload) <= room());
    const FrameHeader header{frame.sequence, frame.payload.size(), hash_bytes(frame.payload)};
    ByteWriter out;
    out.write_fixed(header.checksum(salt_, end_));
    out.write_fixed(header);
    out.write_raw(frame.payload);
    file_->write_at(end_, out.bytes());
    file_->sync();
    end_ += frame_size(frame.payload);
}

}  // namespace howdah
