#pragma once
#include <cstddef>
#include <string_view>

#include "formats/input_format.h"

namespace howdah {

/// What the splitters of text share: they collect a segment's worth of bytes, cut off the whole rows, and count lines.
class BufferingSplitter : public Splitter {
public:
    /// With its header and padding, it fits one size class of the allocator.
    static constexpr std::size_t segment_bytes = (1 << 20) - 1024;

    void append(std::string_view bytes) override;
    /// What is left after the last whole row may be malformed, and the parser will say how. If the input is only a
    /// header, it gives one segment without rows.
    void finish() override;

protected:
    /// Passes each whole row at the start of `pending` to `give` or `drop`.
    virtual void cut_whole_rows() = 0;

    /// It starts with a row, and padding lies around it. What is given or dropped stays readable during the cut.
    std::string_view pending() const { return {buffer_.as<const char>() + begin_, end_ - begin_}; }
    /// Makes a segment of the first `size` pending bytes.
    void give(std::size_t size);
    void drop(std::size_t size);
    /// Drops the rest of the stream.
    void stop();
    bool has_stopped() const { return has_stopped_; }
    /// What each segment starts as.
    Segment& model() { return model_; }

private:
    void make_room(std::size_t incoming);

    Buffer buffer_;
    std::size_t begin_ = 0;
    std::size_t end_ = 0;
    std::size_t capacity_ = 0;
    Segment model_;  // Its first line is that of the first pending byte.
    bool has_stopped_ = false;
    bool has_given_ = false;
};

}  // namespace howdah
