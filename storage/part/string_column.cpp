#include "storage/part/string_column.h"

#include <algorithm>
#include <deque>

#include "storage/part/string_segment.h"

namespace howdah {
namespace {

class StringColumn final : public StoredColumn {
public:
    StringColumn(Type type, const ExtentTable& extents, ByteReader& directory)
        : type_(std::move(type)), codes_(extents, directory), segment_ends_(read_count(directory)) {
        for (std::size_t& end : segment_ends_) {
            end = directory.read_varint();
            segments_.emplace_back(extents, directory);
        }
    }

    void check(std::size_t rows) const override {
        codes_.check(rows);
        std::size_t row = 0;
        for (std::size_t index = 0; index < segments_.size(); ++index) {
            const std::size_t end = segment_ends_[index];
            require_intact(row < end && end <= rows);
            const std::size_t entries = segments_[index].check();
            for (std::size_t count = 0; row < end; row += count) {
                count = std::min(block_rows, end - row);
                require_intact(std::ranges::max(std::span(codes_.read(row, count).as<std::uint32_t>(), count)) <
                               entries);
            }
        }
        require_intact(row == rows);
    }
    std::unique_ptr<ColumnReader> reader() const override { return std::make_unique<Reader>(*this); }

private:
    class Reader final : public ColumnReader {
    public:
        explicit Reader(const StringColumn& column) : column_(column) {}

        Vector read(std::size_t begin, std::size_t count) override {
            std::vector<Vector> pieces;
            for (std::size_t row = begin; row < begin + count;) {
                const std::size_t size = std::min(enter_segment_of(row), begin + count) - row;
                Vector piece = look_up(column_.codes_.read(row, size), size);
                if (size == count) {
                    return piece;
                }
                pieces.push_back(std::move(piece));
                row += size;
            }
            return concatenate(column_.type_, pieces);
        }

        Vector read(std::size_t begin, Selection offsets) override {
            std::vector<Vector> pieces;
            for (Selection rest = offsets; !rest.empty();) {
                const std::size_t end = enter_segment_of(begin + rest.front());
                const std::size_t size = std::ranges::lower_bound(rest, end - begin) - rest.begin();
                Vector piece = look_up(column_.codes_.read(begin, rest.first(size)), size);
                if (size == offsets.size()) {
                    return piece;
                }
                pieces.push_back(std::move(piece));
                rest = rest.subspan(size);
            }
            return concatenate(column_.type_, pieces);
        }

        std::size_t most_held_bytes() const override {
            std::size_t bytes = 0;
            for (const StringSegment& segment : column_.segments_) {
                bytes = std::max(bytes, segment.unpacked_bytes());
            }
            return bytes;
        }

    private:
        /// Returns the row after the segment's last.
        std::size_t enter_segment_of(std::size_t row) {
            const auto end = std::ranges::upper_bound(column_.segment_ends_, row);
            const StringSegment* segment = &column_.segments_[end - column_.segment_ends_.begin()];
            if (std::exchange(segment_, segment) != segment || !dictionary_) {
                dictionary_ = segment->cached();
            }
            return *end;
        }

        Vector look_up(Buffer codes, std::size_t count) {
            if (!dictionary_) {
                if (auto fetched = segment_->fetch(column_.type_, {codes.as<const std::uint32_t>(), count})) {
                    return *std::move(fetched);
                }
                dictionary_ = segment_->unpack();
            }
            Vector coded = Vector::from_codes(column_.type_, count, std::move(codes), dictionary_);
            return segment_->is_dictionary() ? std::move(coded) : coded.flatten();
        }

        const StringColumn& column_;
        const StringSegment* segment_ = nullptr;
        std::shared_ptr<const Dictionary> dictionary_;  // Of `segment_`, if it is unpacked.
    };

    Type type_;
    IntegerStream<std::uint32_t> codes_;
    std::vector<std::size_t> segment_ends_;
    std::deque<StringSegment> segments_;
};

}  // namespace

std::unique_ptr<const StoredColumn> open_string_column(const Type& type, const ExtentTable& extents,
                                                       ByteReader& directory) {
    return std::make_unique<StringColumn>(type, extents, directory);
}

}  // namespace howdah
