#include "storage/part/column_writer.h"

#include <algorithm>
#include <numeric>

#include "core/physical.h"
#include "storage/part/integer_stream.h"
#include "storage/part/part.h"
#include "storage/part/string_writer.h"

namespace howdah {
namespace {

/// Numbers of up to 64 bits, floats included, as one stream of their bit patterns.
template <typename T>
class NumberWriter final : public ColumnWriter {
public:
    NumberWriter(ExtentWriter& extents, bool is_signed) : stream_(extents, is_signed) {}

    void append(const Vector& values) override {
        const Vector flat = values.flatten();
        stream_.append({flat.values<T>(), flat.size()}, flat.nulls());
    }
    void finish(ByteWriter& directory) override { stream_.finish(directory); }

private:
    IntegerStreamWriter<T> stream_;
};

/// Numbers of 128 bits, as a stream of low halves and one of high halves. Both count as signed, which keeps the
/// blocks of small negative decimals narrow.
class WideNumberWriter final : public ColumnWriter {
public:
    explicit WideNumberWriter(ExtentWriter& extents) : halves_{Half(extents, true), Half(extents, true)} {}

    void append(const Vector& values) override {
        const Vector flat = values.flatten();
        CountedVector<std::uint64_t> words(flat.size());
        for (std::size_t half = 0; half < 2; ++half) {
            for (std::size_t row = 0; row < flat.size(); ++row) {
                words[row] = flat.values<UInt128>()[row] >> (64 * half);
            }
            halves_[half].append(words, flat.nulls());
        }
    }
    void finish(ByteWriter& directory) override {
        for (Half& half : halves_) {
            half.finish(directory);
        }
    }

private:
    using Half = IntegerStreamWriter<std::uint64_t>;
    Half halves_[2];
};

/// A stream of null flags, the number of NULLs in each block, and the values.
class NullableWriter final : public ColumnWriter {
public:
    NullableWriter(const Type& type, ExtentWriter& extents, SegmentRoom& room)
        : flags_(extents), values_(make_column_writer(type.nullable(false), extents, room)) {}

    void append(const Vector& values) override {
        CountedVector<std::uint8_t> flags(values.size());
        if (values.nulls() == nullptr || values.is_constant()) {
            std::ranges::fill(flags, values.is_null(0) ? 1 : 0);
        } else {
            std::copy_n(values.nulls(), values.size(), flags.data());
        }
        count_nulls(flags);
        flags_.append(flags);
        values_->append(values);
    }
    void finish(ByteWriter& directory) override {
        flags_.finish(directory);
        directory.write_varint(rows_);
        for (const std::size_t nulls : nulls_by_block_) {
            directory.write_varint(nulls);
        }
        values_->finish(directory);
    }

private:
    void count_nulls(std::span<const std::uint8_t> flags) {
        while (!flags.empty()) {
            if (rows_ % block_rows == 0) {
                nulls_by_block_.push_back(0);
            }
            const std::size_t count = std::min(flags.size(), block_rows - rows_ % block_rows);
            nulls_by_block_.back() += std::ranges::count(flags.first(count), 1);
            flags = flags.subspan(count);
            rows_ += count;
        }
    }

    IntegerStreamWriter<std::uint8_t> flags_;
    std::size_t rows_ = 0;
    std::vector<std::size_t> nulls_by_block_;
    std::unique_ptr<ColumnWriter> values_;
};

/// A stream of offsets, one more than there are rows, and the elements as a column with rows of its own.
class ArrayWriter final : public ColumnWriter {
public:
    ArrayWriter(const Type& type, ExtentWriter& extents, SegmentRoom& room)
        : offsets_(extents), elements_(make_column_writer(type.element(), extents, room)) {
        offsets_.append({&end_, 1});
    }

    void append(const Vector& values) override {
        const Vector flat = values.flatten();
        CountedVector<std::uint64_t> ends(flat.size());
        CountedVector<std::uint32_t> positions;
        for (std::size_t row = 0; row < flat.size(); ++row) {
            const Slice slice = flat.is_null(row) ? Slice{} : flat.values<Slice>()[row];
            ends[row] = end_ += slice.size;
            positions.resize(positions.size() + slice.size);
            std::iota(positions.end() - slice.size, positions.end(), slice.begin);
            if (positions.size() >= block_rows || (row + 1 == flat.size() && !positions.empty())) {
                elements_->append(flat.elements().take(positions));
                positions.clear();
            }
        }
        offsets_.append(ends);
    }
    void finish(ByteWriter& directory) override {
        offsets_.finish(directory);
        elements_->finish(directory);
    }

private:
    IntegerStreamWriter<std::uint64_t> offsets_;
    std::uint64_t end_ = 0;
    std::unique_ptr<ColumnWriter> elements_;
};

class TupleWriter final : public ColumnWriter {
public:
    TupleWriter(const Type& type, ExtentWriter& extents, SegmentRoom& room) {
        for (const Type& field : type.fields()) {
            fields_.push_back(make_column_writer(field, extents, room));
        }
    }

    void append(const Vector& values) override {
        const Vector flat = values.flatten();
        for (std::size_t i = 0; i < fields_.size(); ++i) {
            fields_[i]->append(flat.fields()[i]);
        }
    }
    void finish(ByteWriter& directory) override {
        for (const auto& field : fields_) {
            field->finish(directory);
        }
    }

private:
    std::vector<std::unique_ptr<ColumnWriter>> fields_;
};

}  // namespace

std::unique_ptr<ColumnWriter> make_column_writer(const Type& type, ExtentWriter& extents, SegmentRoom& room) {
    if (type.is_nullable()) {
        return std::make_unique<NullableWriter>(type, extents, room);
    }
    switch (type.physical()) {
        case Physical::string: return make_string_writer(extents, room);
        case Physical::array: return std::make_unique<ArrayWriter>(type, extents, room);
        case Physical::tuple: return std::make_unique<TupleWriter>(type, extents, room);
        default: break;
    }
    return visit_width(width_of(type.physical()), [&]<typename T>() -> std::unique_ptr<ColumnWriter> {
        if constexpr (sizeof(T) > sizeof(std::uint64_t)) {
            return std::make_unique<WideNumberWriter>(extents);
        } else {
            const std::optional<IntegerRange> range = range_of(type.physical());
            return std::make_unique<NumberWriter<T>>(extents, range && range->min < 0);
        }
    });
}

}  // namespace howdah
