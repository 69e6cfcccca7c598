#include "formats/postgres/copy_binary.h"

#include <algorithm>

#include "core/vector_builder.h"
#include "formats/postgres/binary_layout.h"
#include "formats/postgres/values.h"

namespace howdah {
namespace {

constexpr std::string_view signature("PGCOPY\n\xff\r\n\0", 11);
constexpr std::size_t header_bytes = signature.size() + 2 * sizeof(std::uint32_t);
constexpr std::int16_t end_mark = -1;
constexpr std::size_t segment_bytes = std::size_t{1} << 20;
constexpr std::size_t max_row_bytes = std::size_t{1} << 30;

void refuse_text_options(const FormatOptions& options) {
    if (options.delimiter || options.null_text || options.quote || options.escape || options.header) {
        throw Error(SqlState::syntax_error, "binary COPY takes no DELIMITER, NULL, QUOTE, ESCAPE or HEADER");
    }
}

class BinaryOutput final : public OutputFormat {
public:
    explicit BinaryOutput(Schema schema, const TimeZone& zone) : schema_(std::move(schema)), zone_(zone) {}

    std::string_view content_type() const override { return "application/octet-stream"; }

    void write(const Chunk& chunk, FormattedRows& out) override {
        std::vector<Vector> columns(schema_.size());
        for (std::size_t index = 0; index < columns.size(); ++index) {
            const Vector& values = chunk.columns[index];
            const Type type = schema_[index].type.nullable(values.type().is_nullable());
            columns[index] = encode_values(values.with_type(type), ValueFormat::binary, zone_);
        }
        for (std::size_t row = 0; row < chunk.rows; ++row) {
            begin_row(static_cast<std::int16_t>(columns.size()), out);
            for (const Vector& column : columns) {
                append_value(out.bytes, column, row);
            }
            out.end_row();
        }
    }

    void end(FormattedRows& out) override {
        begin_row(end_mark, out);
        out.end_row();
    }

private:
    /// Drivers expect the header in the same message as the first row.
    void begin_row(std::int16_t fields, FormattedRows& out) {
        if (!std::exchange(has_header_, true)) {
            out.bytes.append(signature).append(header_bytes - signature.size(), '\0');
        }
        append_big_endian(out.bytes, fields);
    }

    Schema schema_;
    const TimeZone& zone_;
    bool has_header_ = false;
};

class BinarySplitter final : public Splitter {
public:
    explicit BinarySplitter(std::size_t columns) : columns_(columns) {}

    void append(std::string_view bytes) override {
        pending_.insert(pending_.end(), bytes.begin(), bytes.end());
        if (!has_header_) {
            drop_header();
        }
        while (has_header_ && !has_end_mark_ && pass_row()) {
            ++rows_;
        }
        if (has_end_mark_ && pending_.size() > whole_bytes_) {
            throw Error(SqlState::bad_copy_file_format, "binary COPY has data after its end mark");
        }
    }

    void finish() override {
        if (!has_header_ || pending_.size() > whole_bytes_) {
            throw Error(SqlState::bad_copy_file_format, "binary COPY ends in its header or in row {}", rows_ + 1);
        }
        is_finished_ = true;
    }

    std::optional<Segment> next() override {
        if (whole_bytes_ < (is_finished_ ? 1 : segment_bytes)) {
            return std::nullopt;
        }
        CountedVector<char> rest(pending_.begin() + whole_bytes_, pending_.end());
        return Segment{.bytes = Buffer::adopt(std::exchange(pending_, std::move(rest))),
                       .size = std::exchange(whole_bytes_, 0),
                       .first_line = std::exchange(rows_given_, rows_) + 1};
    }

private:
    /// Nothing if those bytes have not arrived.
    template <typename Integer>
    std::optional<Integer> peek(std::size_t offset) const {
        if (offset + sizeof(Integer) > pending_.size()) {
            return std::nullopt;
        }
        return FieldReader({pending_.data() + offset, sizeof(Integer)}).read<Integer>();
    }

    void drop_header() {
        const auto extension_bytes = peek<std::uint32_t>(header_bytes - sizeof(std::uint32_t));
        if (!extension_bytes) {
            return;
        }
        const bool has_critical_flags = *peek<std::uint32_t>(signature.size()) >> 16 != 0;
        if (!std::equal(signature.begin(), signature.end(), pending_.begin()) || has_critical_flags) {
            throw Error(SqlState::bad_copy_file_format, "the data does not start with the header of binary COPY");
        }
        if (pending_.size() >= header_bytes + *extension_bytes) {
            pending_.erase(pending_.begin(), pending_.begin() + header_bytes + *extension_bytes);
            has_header_ = true;
        }
    }

    /// Moves `whole_bytes_` over the next row, if all of it has arrived.
    bool pass_row() {
        const auto fields = peek<std::int16_t>(whole_bytes_);
        if (fields == end_mark) {
            pending_.erase(pending_.begin() + whole_bytes_, pending_.begin() + whole_bytes_ + sizeof(end_mark));
            has_end_mark_ = true;
        }
        if (!fields || has_end_mark_) {
            return false;
        }
        if (std::cmp_not_equal(*fields, columns_)) {
            throw Error(SqlState::bad_copy_file_format, "row {} has {} fields instead of {}", rows_ + 1, *fields,
                        columns_);
        }
        std::size_t end = whole_bytes_ + sizeof(std::int16_t);
        for (std::size_t column = 0; column < columns_; ++column) {
            const auto size = peek<std::int32_t>(end);
            if (!size) {
                return false;
            }
            end += sizeof(std::int32_t) + (*size == -1 ? 0 : static_cast<std::uint32_t>(*size));
            if (end - whole_bytes_ > max_row_bytes) {
                throw Error(SqlState::bad_copy_file_format, "row {} has a field of invalid size {}", rows_ + 1, *size);
            }
        }
        if (end > pending_.size()) {
            return false;
        }
        whole_bytes_ = end;
        return true;
    }

    const std::size_t columns_;
    CountedVector<char> pending_;
    std::size_t whole_bytes_ = 0;  // Those of pending_ that are whole rows.
    std::uint64_t rows_ = 0;
    std::uint64_t rows_given_ = 0;
    bool has_header_ = false;
    bool has_end_mark_ = false;
    bool is_finished_ = false;
};

class BinaryInput final : public InputFormat {
public:
    explicit BinaryInput(Schema schema, const TimeZone& zone) : schema_(std::move(schema)), zone_(zone) {}

    std::unique_ptr<Splitter> make_splitter() const override {
        return std::make_unique<BinarySplitter>(schema_.size());
    }

    Chunk parse(const Segment& segment) const override {
        std::vector<CountedVector<Field>> fields(schema_.size());
        Chunk chunk;
        for (FieldReader bytes({segment.bytes.as<const char>(), segment.size}); !bytes.at_end(); ++chunk.rows) {
            bytes.read<std::int16_t>();
            for (auto& column : fields) {
                column.push_back(bytes.read_value());
            }
        }
        for (std::size_t index = 0; index < schema_.size(); ++index) {
            try {
                chunk.columns.push_back(decode(fields[index], schema_[index].type));
            } catch (BadValue& bad) {
                throw bad.within(
                    fmt::format("row {}, column \"{}\"", segment.first_line + bad.row(), schema_[index].name));
            }
        }
        return chunk;
    }

private:
    using Field = std::optional<std::string_view>;

    Vector decode(std::span<const Field> fields, const Type& type) const {
        const Oid oid = travels_as(type);
        VectorBuilder texts(Type(TypeId::string).nullable());
        try {
            for (const Field& field : fields) {
                field ? texts.append_string(binary_to_text(*field, oid)) : texts.append_null();
            }
        } catch (const Error& error) {
            throw BadValue(error, texts.size());
        }
        const Vector values = from_text(texts.finish(), type, {.style = TextStyle::postgres, .zone = &zone_});
        if (type.is_nullable() || values.nulls() == nullptr) {
            return values.with_type(type);
        }
        VectorBuilder filled(type);  // As in text, NULL is the default of a column that cannot hold it.
        for (std::size_t row = 0; row < values.size(); ++row) {
            values.is_null(row) ? filled.append_default() : filled.append_row(values, row);
        }
        return filled.finish();
    }

    Schema schema_;
    const TimeZone& zone_;
};

}  // namespace

std::unique_ptr<OutputFormat> open_copy_binary_output(const Schema& schema, const FormatOptions& options) {
    refuse_text_options(options);
    return std::make_unique<BinaryOutput>(schema, *options.zone);
}

std::unique_ptr<InputFormat> open_copy_binary_input(const Schema& schema, const FormatOptions& options) {
    refuse_text_options(options);
    return std::make_unique<BinaryInput>(schema, *options.zone);
}

}  // namespace howdah
