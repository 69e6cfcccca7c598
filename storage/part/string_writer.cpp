#include "storage/part/string_writer.h"

#include "storage/encoding/string_interner.h"
#include "storage/part/integer_stream.h"
#include "storage/part/part.h"
#include "storage/part/string_segment.h"

namespace howdah {
namespace {

/// After a block of nearly unique strings, this many are stored without looking for repeats.
constexpr std::size_t blocks_between_trials = 7;
constexpr std::size_t most_segment_bytes = std::size_t{256} << 20;

class StringWriter final : public ColumnWriter {
public:
    StringWriter(ExtentWriter& extents, SegmentRoom& room) : extents_(extents), room_(room), codes_(extents) {
        ++room_.writers;
    }

    void append(const Vector& values) override {
        for (std::size_t done = 0; done < values.size();) {
            const std::size_t count = std::min(values.size() - done, step_rows_ - rows_ % step_rows_);
            add_rows(values.slice(done, count));
            done += count;
            if (rows_ % step_rows_ == 0) {
                measure();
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

    /// Long strings are added in steps that are small beside a segment.
    void measure() {
        const std::size_t growth = strings_.memory_bytes() - measured_bytes_;
        measured_bytes_ += growth;
        room_.used += growth;
        if (growth > room_.for_each / 2) {
            step_rows_ = std::max<std::size_t>(step_rows_ / 4, 1);
        } else if (growth < room_.for_each / 16) {
            step_rows_ = std::min(step_rows_ * 4, chunk_rows);
        }
    }

    bool is_full() const {
        const std::size_t share = room_.used > room_.for_all ? room_.for_all / room_.writers : room_.for_each;
        // Scans read whole chunks, which had better not straddle two segments.
        return measured_bytes_ > (rows_ % chunk_rows == 0 ? std::min(share, room_.for_each) : room_.for_each / 2 * 3);
    }

    void end_segment_if_due() {
        const bool ends_first_block = rows_ % block_rows == 0 && rows_ - segment_begin_ <= block_rows;
        if (ends_first_block && StringSegment::is_nearly_unique(strings_.entries(), rows_ - segment_begin_)) {
            if (rows_ > plain_until_) {
                plain_until_ = rows_ + blocks_between_trials * block_rows;
            }
            end_segment();
        } else if (is_full()) {
            end_segment();
        }
    }

    void end_segment() {
        segments_.write_varint(rows_);
        StringSegment::write(strings_, rows_ - segment_begin_, extents_, segments_);
        ++segment_count_;
        segment_begin_ = rows_;
        strings_ = StringInterner();
        room_.used -= std::exchange(measured_bytes_, 0);
    }

    ExtentWriter& extents_;
    SegmentRoom& room_;
    IntegerStreamWriter<std::uint32_t> codes_;
    StringInterner strings_;  // Of the open segment.
    ByteWriter segments_;     // For each ended segment, the row after its last, and its description.
    std::size_t segment_count_ = 0;
    std::size_t segment_begin_ = 0;
    std::size_t rows_ = 0;
    std::size_t step_rows_ = 16;
    std::size_t measured_bytes_ = 0;  // Of the open segment, after the last step.
    std::size_t plain_until_ = 0;     // Rows before this one are not interned.
};

}  // namespace

SegmentRoom::SegmentRoom() : for_each(std::min(memory_limit() / 64, most_segment_bytes)), for_all(memory_limit() / 8) {}

std::unique_ptr<ColumnWriter> make_string_writer(ExtentWriter& extents, SegmentRoom& room) {
    return std::make_unique<StringWriter>(extents, room);
}

}  // namespace howdah
