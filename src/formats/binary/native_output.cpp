#include <bit>
#include <charconv>
#include <numeric>
#include <unordered_map>

#include "core/settings.h"
#include "formats/binary/native.h"
#include "formats/binary/wire_values.h"

namespace howdah {
namespace {

constexpr std::uint64_t revision_with_custom_serialization = 54'454;
/// That the block is no overflow of a grouping, and belongs to no bucket.
constexpr std::string_view block_info("\x01\x00\x02\xff\xff\xff\xff\x00", 8);

/// What lies under a NULL travels too, and may be a value that a view is meant to hide.
Vector with_defaults_under_nulls(const Vector& values) {
    if (values.nulls() == nullptr) {
        return values;
    }
    CountedVector<std::uint32_t> rows(values.size());
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
        rows[row] = values.is_null(row) ? rows.size() : row;
    }
    return concatenate(values.type(), std::array{values, Vector::defaults(values.type(), 1)}).take(rows);
}

class ColumnWriter {
public:
    ColumnWriter(ByteWriter& out, const TimeZone& zone) : out_(out), zone_(zone) {}

    void write(const Vector& column, const Type& type) {
        if (column.size() == 0) {
            return;
        }
        const Vector values = with_defaults_under_nulls(wire_values(column, zone_));
        if (type.is_low_cardinality()) {
            write_coded(values, type);
            return;
        }
        if (type.is_nullable()) {
            values.nulls() != nullptr ? out_.write_raw({values.null_buffer().as<const char>(), values.size()})
                                      : out_.write_raw(std::string(values.size(), '\0'));
        }
        if (type.physical() == Physical::array) {
            write_arrays(values, type);
        } else if (type.physical() == Physical::tuple) {
            write_tuples(values, type);
        } else {
            write_scalars(values, type);
        }
    }

private:
    void write_scalars(const Vector& values, const Type& type) {
        if (wire_width(type) != 0) {
            write_fixed_values(values, type, out_);
            return;
        }
        for (std::size_t row = 0; row < values.size(); ++row) {
            out_.write_string(values.string_at(row));
        }
    }

    void write_arrays(const Vector& values, const Type& type) {
        CountedVector<std::uint32_t> elements;
        for (const Slice slice : std::span(values.values<Slice>(), values.size())) {
            elements.resize(elements.size() + slice.size);
            std::iota(elements.end() - slice.size, elements.end(), slice.begin);
            out_.write_fixed<std::uint64_t>(elements.size());
        }
        write(values.elements().take(elements), type.element());
    }

    void write_tuples(const Vector& values, const Type& type) {
        out_.write_raw(std::string(type.fields().empty() ? values.size() : 0, '0'));
        for (std::size_t field = 0; field < type.fields().size(); ++field) {
            write(values.fields()[field], type.fields()[field]);
        }
    }

    void write_coded(const Vector& values, const Type& type) {
        const std::size_t width = wire_width(type);
        ByteWriter fixed;
        if (width != 0) {
            write_fixed_values(values, type, fixed);
        }
        // The first value is the default, after another that stands for NULL.
        const std::string zero(width, '\0');
        std::vector<std::string_view> distinct(type.is_nullable() ? 2 : 1, zero);
        std::unordered_map<std::string_view, std::uint32_t> code_of = {{zero, distinct.size() - 1}};
        CountedVector<std::uint32_t> codes(values.size(), 0);
        for (std::size_t row = 0; row < values.size(); ++row) {
            if (values.is_null(row)) {
                continue;
            }
            const std::string_view value =
                width != 0 ? std::string_view(fixed.bytes()).substr(row * width, width) : values.string_at(row);
            const auto [entry, is_new] = code_of.try_emplace(value, distinct.size());
            if (is_new) {
                distinct.push_back(value);
            }
            codes[row] = entry->second;
        }

        const std::size_t code_bytes = std::bit_ceil((std::bit_width(distinct.size()) + 7U) / 8);
        out_.write_fixed<std::uint64_t>(has_own_values | replaces_values | std::countr_zero(code_bytes));
        out_.write_fixed<std::uint64_t>(distinct.size());
        for (const std::string_view value : distinct) {
            width != 0 ? out_.write_raw(value) : out_.write_string(value);
        }
        out_.write_fixed<std::uint64_t>(codes.size());
        for (const std::uint32_t& code : codes) {
            out_.write_raw({reinterpret_cast<const char*>(&code), code_bytes});
        }
    }

    ByteWriter& out_;
    const TimeZone& zone_;
};

std::uint64_t revision_of(const FormatOptions& options) {
    std::uint64_t revision = 0;
    if (options.settings && options.settings->others.contains(client_protocol_version)) {
        const std::string_view text = options.settings->others.find(client_protocol_version)->second;
        std::from_chars(text.begin(), text.end(), revision);
    }
    return revision;
}

class NativeOutput final : public OutputFormat {
public:
    NativeOutput(const Schema& schema, const FormatOptions& options)
        : schema_(wire_schema(schema)), zone_(*options.zone), revision_(revision_of(options)) {}

    std::string_view content_type() const override { return "application/octet-stream"; }

    void write(const Chunk& chunk, FormattedRows& out) override {
        if (chunk.rows == 0) {
            return;
        }
        ByteWriter block;
        block.write_raw(revision_ > 0 ? block_info : "");
        block.write_varint(schema_.size());
        block.write_varint(chunk.rows);
        for (std::size_t index = 0; index < schema_.size(); ++index) {
            const auto& [name, type] = schema_[index];
            block.write_string(name);
            block.write_string(type.name());
            if (revision_ >= revision_with_custom_serialization) {
                block.write_fixed(false);
            }
            for (std::size_t left = count_low_cardinality(type); left > 0; --left) {
                block.write_fixed(low_cardinality_version);
            }
            ColumnWriter(block, zone_).write(chunk.columns[index], type);
        }
        out.bytes += block.bytes();
        out.end_row();
    }

private:
    Schema schema_;
    const TimeZone& zone_;
    std::uint64_t revision_;
};

}  // namespace

std::size_t count_low_cardinality(const Type& type) {
    if (type.physical() == Physical::array) {
        return count_low_cardinality(type.element());
    }
    return std::transform_reduce(type.fields().begin(), type.fields().end(), std::size_t{type.is_low_cardinality()},
                                 std::plus(), count_low_cardinality);
}

std::unique_ptr<OutputFormat> open_native_output(const Schema& schema, const FormatOptions& options) {
    return std::make_unique<NativeOutput>(schema, options);
}

}  // namespace howdah
