#include "formats/binary/row_binary.h"
#include "formats/binary/wire_values.h"

namespace howdah {
namespace {

/// A vector, made ready to be written row by row.
class RowWriter {
public:
    RowWriter(const Vector& values, const Type& type, const TimeZone& zone)
        : values_(wire_values(values, zone)), physical_(type.physical()), is_nullable_(type.is_nullable()) {
        if (physical_ == Physical::array) {
            children_.emplace_back(values_.elements(), type.element(), zone);
        } else if (physical_ == Physical::tuple) {
            children_.reserve(type.fields().size());
            for (std::size_t field = 0; field < type.fields().size(); ++field) {
                children_.emplace_back(values_.fields()[field], type.fields()[field], zone);
            }
        } else if (wire_width(type) != 0) {
            width_ = wire_width(type);
            write_fixed_values(values_, type, fixed_);
        }
    }

    void write(std::size_t row, ByteWriter& out) const {
        if (is_nullable_) {
            out.write_fixed(values_.is_null(row));
            if (values_.is_null(row)) {
                return;
            }
        }
        if (width_ != 0) {
            out.write_raw(std::string_view(fixed_.bytes()).substr(row * width_, width_));
        } else if (physical_ == Physical::string) {
            out.write_string(values_.string_at(row));
        } else if (physical_ == Physical::array) {
            const Slice slice = values_.values<Slice>()[row];
            out.write_varint(slice.size);
            for (std::size_t element = 0; element < slice.size; ++element) {
                children_[0].write(slice.begin + element, out);
            }
        } else {
            for (const RowWriter& field : children_) {
                field.write(row, out);
            }
        }
    }

private:
    Vector values_;
    Physical physical_;
    bool is_nullable_;
    std::size_t width_ = 0;
    ByteWriter fixed_;
    std::vector<RowWriter> children_;
};

class RowBinaryOutput final : public OutputFormat {
public:
    RowBinaryOutput(const Schema& schema, const TimeZone& zone, RowBinaryForm form)
        : schema_(wire_schema(schema)), zone_(zone), form_(form) {}

    std::string_view content_type() const override { return "application/octet-stream"; }

    void begin(FormattedRows& out) override {
        if (form_ == RowBinaryForm::plain) {
            return;
        }
        ByteWriter header;
        header.write_varint(schema_.size());
        for (const NamedType& column : schema_) {
            header.write_string(column.name);
        }
        if (form_ == RowBinaryForm::names_and_types) {
            for (const NamedType& column : schema_) {
                header.write_string(column.type.name());
            }
        }
        out.bytes += header.bytes();
        out.end_row();
    }

    void write(const Chunk& chunk, FormattedRows& out) override {
        std::vector<RowWriter> columns;
        columns.reserve(schema_.size());
        for (std::size_t index = 0; index < schema_.size(); ++index) {
            columns.emplace_back(chunk.columns[index], schema_[index].type, zone_);
        }
        ByteWriter rows;
        for (std::size_t row = 0; row < chunk.rows; ++row) {
            for (const RowWriter& column : columns) {
                column.write(row, rows);
            }
            out.row_ends.push_back(out.bytes.size() + rows.bytes().size());
        }
        out.bytes += rows.bytes();
    }

private:
    Schema schema_;
    const TimeZone& zone_;
    RowBinaryForm form_;
};

}  // namespace

std::unique_ptr<OutputFormat> open_row_binary_output(const Schema& schema, const FormatOptions& options,
                                                     RowBinaryForm form) {
    if (form == RowBinaryForm::defaults) {
        throw Error(SqlState::feature_not_supported, "format \"RowBinaryWithDefaults\" is for input only");
    }
    return std::make_unique<RowBinaryOutput>(schema, *options.zone, form);
}

}  // namespace howdah
