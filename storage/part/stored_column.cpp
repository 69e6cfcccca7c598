// Each class here reads what the writer of the like name in column_writer.cpp wrote.
#include "storage/part/stored_column.h"

#include <limits>
#include <numeric>

#include "core/physical.h"
#include "storage/part/integer_stream.h"
#include "storage/part/range_filter.h"
#include "storage/part/string_column.h"

namespace howdah {
namespace {

template <typename T>
class NumberColumn final : public StoredColumn {
public:
    NumberColumn(const Type& type, const ExtentTable& extents, ByteReader& directory)
        : type_(type), type_range_(range_of(type.physical())), stream_(extents, directory) {}

    void check(std::size_t rows) const override { stream_.check(rows, type_range_ && type_range_->min < 0); }
    std::unique_ptr<ColumnReader> reader() const override { return std::make_unique<Reader>(*this); }

    ColumnSummary summary(std::size_t block) const override {
        if (!type_range_) {
            return {};
        }
        const auto widen = [&](T bits) -> Int128 {
            return type_range_->min < 0 ? Int128{static_cast<std::make_signed_t<T>>(bits)} : Int128{bits};
        };
        return {.range = IntegerRange{widen(stream_.bounds(block).min), widen(stream_.bounds(block).max)}};
    }

private:
    struct Reader final : ColumnReader {
        explicit Reader(const NumberColumn& column) : column(column) {}

        Vector read(std::size_t begin, std::size_t count) override {
            if (column.stream_.is_constant(begin, count)) {
                return repeat(begin, count);
            }
            return Vector::from_buffer(column.type_, count, column.stream_.read(begin, count));
        }
        Vector read(std::size_t begin, Selection offsets) override {
            const std::size_t first = begin + offsets.front();
            if (column.stream_.is_constant(first, offsets.back() - offsets.front() + 1)) {
                return repeat(first, offsets.size());
            }
            return Vector::from_buffer(column.type_, offsets.size(), column.stream_.read(begin, offsets));
        }
        void keep_in_range(std::size_t begin, std::size_t count, IntegerRange range, bool inside,
                           std::uint8_t* keep) override {
            const std::size_t block = begin / block_rows;
            if (const auto test = test_within<T>(*column.summary(block).range, range, inside, count, keep)) {
                column.stream_.block(block).filter(begin % block_rows, count, *test, keep);
            }
        }
        Vector repeat(std::size_t row, std::size_t count) const {
            return Vector::from_buffer(column.type_, 1, column.stream_.read(row, 1)).repeat(0, count);
        }

        const NumberColumn& column;
    };

    Type type_;
    std::optional<IntegerRange> type_range_;  // None for floats.
    IntegerStream<T> stream_;
};

class WideNumberColumn final : public StoredColumn {
public:
    WideNumberColumn(Type type, const ExtentTable& extents, ByteReader& directory)
        : type_(std::move(type)), low_(extents, directory), high_(extents, directory) {}

    void check(std::size_t rows) const override {
        low_.check(rows, true);
        high_.check(rows, true);
    }
    std::unique_ptr<ColumnReader> reader() const override { return std::make_unique<Reader>(*this); }

private:
    struct Reader final : ColumnReader {
        explicit Reader(const WideNumberColumn& column) : column(column) {}

        Vector read(std::size_t begin, std::size_t count) override {
            return join(count, column.low_.read(begin, count), column.high_.read(begin, count));
        }
        Vector read(std::size_t begin, Selection offsets) override {
            return join(offsets.size(), column.low_.read(begin, offsets), column.high_.read(begin, offsets));
        }
        Vector join(std::size_t count, const Buffer& low, const Buffer& high) const {
            Vector result = Vector::allocate(column.type_, count);
            auto* out = result.mutable_values<UInt128>();
            for (std::size_t i = 0; i < count; ++i) {
                out[i] = UInt128{high.as<std::uint64_t>()[i]} << 64 | low.as<std::uint64_t>()[i];
            }
            return result;
        }

        const WideNumberColumn& column;
    };

    Type type_;
    IntegerStream<std::uint64_t> low_;
    IntegerStream<std::uint64_t> high_;
};

class NullableColumn final : public StoredColumn {
public:
    NullableColumn(const Type& type, const ExtentTable& extents, ByteReader& directory)
        : flags_(extents, directory), rows_(directory.read_varint()) {
        for (std::size_t row = 0; row < rows_; row += block_rows) {
            nulls_by_block_.push_back(directory.read_varint());
        }
        values_ = open_stored_column(type.nullable(false), extents, directory);
    }

    void check(std::size_t rows) const override {
        require_intact(rows == rows_);
        flags_.check(rows);
        for (std::size_t block = 0; block < nulls_by_block_.size(); ++block) {
            const std::size_t count = std::min(block_rows, rows - block * block_rows);
            const Buffer flags = flags_.read(block * block_rows, count);
            require_intact(
                flags_.bounds(block).max <= 1 &&
                std::cmp_equal(std::count(flags.as<char>(), flags.as<char>() + count, 1), nulls_by_block_[block]));
        }
        values_->check(rows);
    }
    std::unique_ptr<ColumnReader> reader() const override { return std::make_unique<Reader>(*this); }

    ColumnSummary summary(std::size_t block) const override {
        const bool all_null = nulls_by_block_[block] == std::min(block_rows, rows_ - block * block_rows);
        return {.range = all_null ? std::nullopt : values_->summary(block).range, .nulls = nulls_by_block_[block]};
    }

private:
    struct Reader final : ColumnReader {
        explicit Reader(const NullableColumn& column) : column(column), values(column.values_->reader()) {}

        Vector read(std::size_t begin, std::size_t count) override {
            const bool nulls = column.has_nulls(begin, begin + count - 1);
            return join(values->read(begin, count), nulls ? column.flags_.read(begin, count) : Buffer());
        }
        Vector read(std::size_t begin, Selection offsets) override {
            const bool nulls = column.has_nulls(begin + offsets.front(), begin + offsets.back());
            return join(values->read(begin, offsets), nulls ? column.flags_.read(begin, offsets) : Buffer());
        }
        void keep_in_range(std::size_t begin, std::size_t count, IntegerRange range, bool inside,
                           std::uint8_t* keep) override {
            values->keep_in_range(begin, count, range, inside, keep);
            if (column.has_nulls(begin, begin)) {
                column.flags_.block(begin / block_rows).filter(begin % block_rows, count, {.low = 0, .span = 0}, keep);
            }
        }
        std::size_t most_held_bytes() const override { return values->most_held_bytes(); }
        static Vector join(const Vector& values, const Buffer& nulls) {
            return (nulls && values.is_constant() ? values.flatten() : values).with_nulls(nulls);
        }

        const NullableColumn& column;
        std::unique_ptr<ColumnReader> values;
    };

    /// Whether the blocks of these rows, and those between, have any.
    bool has_nulls(std::size_t first_row, std::size_t last_row) const {
        const auto blocks = nulls_by_block_.begin();
        return std::any_of(blocks + first_row / block_rows, blocks + last_row / block_rows + 1, std::identity());
    }

    IntegerStream<std::uint8_t> flags_;
    std::size_t rows_;
    std::vector<std::size_t> nulls_by_block_;
    std::unique_ptr<const StoredColumn> values_;
};

class ArrayColumn final : public StoredColumn {
public:
    ArrayColumn(const Type& type, const ExtentTable& extents, ByteReader& directory)
        : type_(type),
          offsets_(extents, directory),
          elements_(open_stored_column(type.element(), extents, directory)) {}

    void check(std::size_t rows) const override { elements_->check(check_offsets(offsets_, rows)); }
    std::unique_ptr<ColumnReader> reader() const override { return std::make_unique<Reader>(*this); }

private:
    struct Reader final : ColumnReader {
        explicit Reader(const ArrayColumn& column) : column(column), elements(column.elements_->reader()) {}

        Vector read(std::size_t begin, std::size_t count) override {
            const Buffer offsets = column.offsets_.read(begin, count + 1);
            const auto* starts = offsets.as<const std::uint64_t>();
            const std::size_t total = elements_between(starts[0], starts[count]);
            return join(count, starts, starts + 1, total == 0 ? no_elements() : elements->read(starts[0], total));
        }
        Vector read(std::size_t begin, Selection offsets) override {
            const Buffer start_buffer = column.offsets_.read(begin, offsets);
            const Buffer end_buffer = column.offsets_.read(begin + 1, offsets);
            const auto* starts = start_buffer.as<const std::uint64_t>();
            const auto* ends = end_buffer.as<const std::uint64_t>();
            CountedVector<std::uint32_t> positions;
            for (std::size_t i = 0; i < offsets.size(); ++i) {
                const std::size_t end = elements_between(starts[0], ends[i]);
                for (std::size_t element = starts[i] - starts[0]; element < end; ++element) {
                    positions.push_back(element);
                }
            }
            return join(offsets.size(), starts, ends,
                        positions.empty() ? no_elements() : elements->read(starts[0], positions));
        }
        std::size_t most_held_bytes() const override { return elements->most_held_bytes(); }
        Vector join(std::size_t count, const std::uint64_t* starts, const std::uint64_t* ends,
                    const Vector& all) const {
            const Buffer slices(count * sizeof(Slice));
            std::uint32_t next = 0;
            for (std::size_t i = 0; i < count; ++i) {
                const auto size = static_cast<std::uint32_t>(ends[i] - starts[i]);
                slices.as<Slice>()[i] = {std::exchange(next, next + size), size};
            }
            return Vector::from_slices(column.type_, count, slices, all.flatten());
        }
        Vector no_elements() const { return Vector::from_values(column.type_.element(), {}); }

        const ArrayColumn& column;
        std::unique_ptr<ColumnReader> elements;
    };

    static std::size_t elements_between(std::uint64_t start, std::uint64_t end) {
        if (end - start > std::numeric_limits<std::uint32_t>::max()) {
            throw Error(SqlState::program_limit_exceeded, "the arrays of one block have over 2^32 elements");
        }
        return end - start;
    }

    Type type_;
    IntegerStream<std::uint64_t> offsets_;
    std::unique_ptr<const StoredColumn> elements_;
};

class TupleColumn final : public StoredColumn {
public:
    TupleColumn(const Type& type, const ExtentTable& extents, ByteReader& directory) : type_(type) {
        for (const Type& field : type.fields()) {
            fields_.push_back(open_stored_column(field, extents, directory));
        }
    }

    void check(std::size_t rows) const override {
        for (const auto& field : fields_) {
            field->check(rows);
        }
    }
    std::unique_ptr<ColumnReader> reader() const override { return std::make_unique<Reader>(*this); }

private:
    struct Reader final : ColumnReader {
        explicit Reader(const TupleColumn& column) : type(column.type_) {
            for (const auto& field : column.fields_) {
                fields.push_back(field->reader());
            }
        }

        Vector read(std::size_t begin, std::size_t count) override { return read_fields(begin, count, count); }
        Vector read(std::size_t begin, Selection offsets) override {
            return read_fields(begin, offsets, offsets.size());
        }
        std::size_t most_held_bytes() const override {
            std::size_t bytes = 0;
            for (const auto& field : fields) {
                bytes += field->most_held_bytes();
            }
            return bytes;
        }

        Vector read_fields(std::size_t begin, const auto& rows, std::size_t count) const {
            std::vector<Vector> values;
            values.reserve(fields.size());
            for (const auto& field : fields) {
                values.push_back(field->read(begin, rows).flatten());
            }
            return Vector::from_fields(type, count, std::move(values));
        }

        const Type& type;
        std::vector<std::unique_ptr<ColumnReader>> fields;
    };

    Type type_;
    std::vector<std::unique_ptr<const StoredColumn>> fields_;
};

}  // namespace

std::unique_ptr<const StoredColumn> open_stored_column(const Type& type, const ExtentTable& extents,
                                                       ByteReader& directory) {
    if (type.is_nullable()) {
        return std::make_unique<NullableColumn>(type, extents, directory);
    }
    switch (type.physical()) {
        case Physical::string: return open_string_column(type, extents, directory);
        case Physical::array: return std::make_unique<ArrayColumn>(type, extents, directory);
        case Physical::tuple: return std::make_unique<TupleColumn>(type, extents, directory);
        default: break;
    }
    return visit_width(width_of(type.physical()), [&]<typename T>() -> std::unique_ptr<const StoredColumn> {
        if constexpr (sizeof(T) > sizeof(std::uint64_t)) {
            return std::make_unique<WideNumberColumn>(type, extents, directory);
        } else {
            return std::make_unique<NumberColumn<T>>(type, extents, directory);
        }
    });
}

}  // namespace howdah
