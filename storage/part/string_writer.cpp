#include "storage/part/string_writer.h"

#include "storage/encoding/string_interner.h"
#include "storage/part/integer_stream.h"
#include "storage/part/part.h"
#include "storage/part/string_segment.h"

namespace howdah {
namespace {

/// After a block of nearly unique strings, this many are stored without looking for repeats.
constexpr std::size_t blocks_between_trials = 7;

class StringWriter final : public ColumnWriter {
public:
    StringWriter(ExtentWriter& extents, std::size_t segment_bytes)
        : extents_(extents), segment_bytes_(segment_bytes), codes_(extents) {}

    void append(const Vector& values) override {
        for (std::size_t done = 0; done < values.size();) {
            const std::size_t count = std::min(values.size() - done, chunk_rows - rows_ % chunk_rows);
            add_rows(values.slice(done, count));
            done += count;
            // Scans read whole chunks, which then never straddle two segments.
            if (rows_ % chunk_rows == 0) {
                end_segment_if_due();
            }
        }
    }

    void finish(ByteWriter& directory) override {
        if (rows_ > segment_begin_) {
            end_segment();
        }
        codes_.finish(directory);
        directory.write_varint(segment_count_);
        directory.write_raw(segments_.bytes());
    }

private:
    void add_rows(const Vector& values) {
        std::uint32_t codes[chunk_rows];
        if (rows_ < plain_until_) {
            strings_.append(values, codes);
        } else {
            strings_.intern(values, codes);
        }
        codes_.append({codes, values.size()});
        rows_ += values.size();
    }

    void end_segment_if_due() {
        const bool ends_first_block = rows_ % block_rows == 0 && rows_ - segment_begin_ <= block_rows;
        if (ends_first_block && StringSegment::is_nearly_unique(strings_.entries(), rows_ - segment_begin_)) {
            if (rows_ > plain_until_) {
                plain_until_ = rows_ + blocks_between_trials * block_rows;
            }
            end_segment();
        } else if (strings_.memory_bytes() > segment_bytes_) {
            end_segment();
        }
    }

    void end_segment() {
        segments_.write_varint(rows_);
        StringSegment::write(strings_, rows_ - segment_begin_, extents_, segments_);
        ++segment_count_;
        segment_begin_ = rows_;
        strings_ = StringInterner();
    }

    ExtentWriter& extents_;
    std::size_t segment_bytes_;
    IntegerStreamWriter<std::uint32_t> codes_;
    StringInterner strings_;  // Of the open segment.
    ByteWriter segments_;     // For each ended segment, the row after its last, and its description.
    std::size_t segment_count_ = 0;
    std::size_t segment_begin_ = 0;
    std::size_t rows_ = 0;
    std::size_t plain_until_ = 0;  // Rows before this one are not interned.
};

}  // namespace

std::unique_ptr<ColumnWriter> make_string_writer(ExtentWriter& extents, std::size_t segment_bytes) {
    return std::make_unique<StringWriter>(extents, segment_bytes);
}

}  // namespace howdah
