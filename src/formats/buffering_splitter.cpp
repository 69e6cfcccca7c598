#include "formats/buffering_splitter.h"

#include "core/error.h"
#include "formats/byte_search.h"
#include "formats/plain_integers.h"

namespace howdah {
namespace {

constexpr std::size_t longest_row = 1 << 30;

}  // namespace

void BufferingSplitter::append(std::string_view bytes) {
    while (!bytes.empty() && !has_stopped_) {
        if (end_ == capacity_) {
            make_room(bytes.size());
            continue;
        }
        const std::size_t copied = bytes.copy(buffer_.as<char>() + end_, capacity_ - end_);
        end_ += copied;
        bytes.remove_prefix(copied);
    }
}

void BufferingSplitter::finish() {
    if (!pending().empty()) {
        cut_whole_rows();
    }
    give(pending().size());
    if (!has_given_ && !model_.header.empty()) {
        model_.bytes = buffer_;
        add_segment(model_);
    }
}

/// The buffer starts small, so that a small insert holds little memory, and grows for a row that fills it.
void BufferingSplitter::make_room(std::size_t incoming) {
    const bool is_full_size = capacity_ >= segment_bytes;
    if (is_full_size) {
        cut_whole_rows();
    }
    const std::string_view rest = pending();
    if (rest.size() >= longest_row) {
        throw Error(SqlState::program_limit_exceeded, "line {}: the row is longer than 1 GiB", model_.first_line)
            .with_hint("Look for a quote or a bracket that is not closed.");
    }
    capacity_ = is_full_size ? std::clamp(2 * rest.size(), segment_bytes, longest_row)
                             : std::min(2 * (rest.size() + incoming), segment_bytes);
    Buffer larger = Buffer(leading_bytes + capacity_).from(leading_bytes);
    begin_ = 0;
    end_ = rest.copy(larger.as<char>(), rest.size());
    buffer_ = std::move(larger);
}

void BufferingSplitter::give(std::size_t size) {
    if (size == 0) {
        return;
    }
    Segment segment = model_;
    segment.bytes = buffer_.from(begin_);
    segment.size = size;
    add_segment(std::move(segment));
    has_given_ = true;
    drop(size);
}

void BufferingSplitter::drop(std::size_t size) {
    model_.first_line += count_line_feeds(pending().substr(0, size));
    begin_ += size;
}

void BufferingSplitter::stop() {
    has_stopped_ = true;
    begin_ = end_;
}

}  // namespace howdah
