#pragma once
#include <functional>
#include <memory>
#include <optional>

#include "formats/input_format.h"

namespace howdah {

/// The segments of one stream, on demand. `format` outlives it.
class SegmentReader {
public:
    SegmentReader(const InputFormat& format, ByteSource stream);

    /// Nothing at the end.
    std::optional<Segment> next();

    /// Calls `work` for each segment that is left, on up to `threads` threads. What it returns is then called in the
    /// stream's order, one at a time. Of several exceptions, it throws that of the earliest segment.
    void for_each(std::size_t threads, const std::function<std::function<void()>(const Segment&)>& work);

private:
    ByteSource stream_;
    std::unique_ptr<Splitter> splitter_;
    bool has_ended_ = false;
};

}  // namespace howdah
