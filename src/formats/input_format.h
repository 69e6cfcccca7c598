// Loading has two steps, so that it can use every processor: a Splitter cuts the stream into segments of whole rows
// on the thread that receives it, and InputFormat::parse turns each segment into a chunk on any thread.
#pragma once
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/chunk.h"
#include "formats/compression.h"

namespace howdah {

/// Whole rows of the input.
struct Segment {
    Buffer bytes;
    std::size_t size = 0;
    /// The number of its first line in the whole input, counted from 1.
    std::uint64_t first_line = 1;
    /// The rows that name the columns, and perhaps their types, if the input has such.
    std::string header;
    /// How many lines were skipped before those.
    std::uint64_t title_lines = 0;
    /// The delimiter that the splitter has found in use, or 0 for the format's own.
    char delimiter = 0;
    /// The rows themselves, in a format that cannot be cut without decoding it.
    Chunk decoded;

    std::string_view text() const { return {bytes.as<const char>(), size}; }
};

/// Cuts one stream into segments of about a megabyte. Feed it with `append` and drain it with `next`.
class Splitter {
public:
    virtual ~Splitter() = default;

    /// Copies the next bytes of the stream, which may be cut anywhere. Throws if a row passes the limit of its size.
    virtual void append(std::string_view bytes) = 0;
    /// Says that the stream has ended, so that `next` gives the remaining rows too.
    virtual void finish() = 0;
    /// The next segment in the stream's order, if one is ready.
    virtual std::optional<Segment> next() {
        if (ready_.empty()) {
            return std::nullopt;
        }
        Segment segment = std::move(ready_.front());
        ready_.pop_front();
        return segment;
    }

protected:
    void add_segment(Segment segment) { ready_.push_back(std::move(segment)); }

private:
    std::deque<Segment> ready_;
};

/// Reads rows of one schema. Thread-safe. formats.h opens one.
class InputFormat {
public:
    virtual ~InputFormat() = default;

    /// The stream as the splitter wants it: a text format's in UTF-8.
    virtual ByteSource recode(ByteSource stream) const { return stream; }
    virtual std::unique_ptr<Splitter> make_splitter() const = 0;

    /// The segment's rows, perhaps none, as flat vectors of the schema's types. Strings point into the segment and keep
    /// it alive. A malformed row or a bad value throws an Error that names its line and column.
    /// If rows can leave values out, as many UInt8 columns follow, with a 1 where the column's default is wanted.
    virtual Chunk parse(const Segment& segment) const = 0;

    /// Where each of the segment's rows starts, good or bad. Empty if this format cannot pass over a bad row.
    virtual std::vector<std::size_t> row_starts(const Segment& /*segment*/) const { return {}; }
};

}  // namespace howdah
