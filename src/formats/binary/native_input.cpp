#include <algorithm>

#include "formats/binary/binary_input.h"
#include "formats/binary/native.h"
#include "formats/binary/wire_values.h"

namespace howdah {
namespace {

Error malformed(std::string_view what) {
    return {SqlState::bad_copy_file_format, "a Native block has {}", what};
}

Vector read_column(BinaryCursor& in, const Type& type, std::size_t rows, const std::uint8_t* outer_nulls = nullptr);

Vector read_scalars(BinaryCursor& in, const Type& type, std::size_t rows, const std::uint8_t* nulls) {
    if (const std::size_t width = wire_width(type); width != 0) {
        return read_fixed_values(in.read_raw(rows, width), type, in.owner(), nulls);
    }
    in.expect(rows);
    Vector strings = Vector::allocate(type, rows);
    in.read_strings({strings.mutable_values<std::string_view>(), rows});
    strings.keep_alive(in.owner());
    return strings;
}

Vector read_arrays(BinaryCursor& in, const Type& type, std::size_t rows) {
    BinaryCursor ends(in.read_raw(rows, sizeof(std::uint64_t)));
    CountedVector<Slice> slices(rows);
    std::uint32_t begin = 0;
    for (Slice& slice : slices) {
        const auto end = ends.read_fixed<std::uint64_t>();
        if (end < begin) {
            throw malformed("an array that ends before it begins");
        }
        in.expect(end);
        slice = {begin, static_cast<std::uint32_t>(end - begin)};
        begin += slice.size;
    }
    const Vector elements = read_elements(slices, [&] { return read_column(in, type.element(), begin); });
    return Vector::from_slices(type, rows, Buffer::adopt(std::move(slices)), elements);
}

Vector read_tuples(BinaryCursor& in, const Type& type, std::size_t rows, const std::uint8_t* nulls) {
    in.read_raw(type.fields().empty() ? rows : 0);
    std::vector<Vector> fields;
    fields.reserve(type.fields().size());
    for (const Type& field : type.fields()) {
        fields.push_back(read_column(in, field, rows, nulls));
    }
    return Vector::from_fields(type, rows, std::move(fields));
}

Vector read_coded(BinaryCursor& in, const Type& type, std::size_t rows) {
    const auto flags = in.read_fixed<std::uint64_t>();
    const std::uint64_t code_shift = flags & 0xFF;
    if (((flags - code_shift) & ~replaces_values) != has_own_values || code_shift > 3) {
        throw malformed("a LowCardinality column with unknown flags");
    }
    const Vector distinct = read_scalars(in, type.nullable(false), in.read_fixed<std::uint64_t>(), nullptr);
    if (in.read_fixed<std::uint64_t>() != rows) {
        throw malformed("a LowCardinality column with the wrong number of rows");
    }
    const std::size_t code_bytes = std::size_t{1} << code_shift;
    const std::string_view bytes = in.read_raw(rows, code_bytes);
    CountedVector<std::uint32_t> codes(rows);
    CountedVector<std::uint8_t> nulls(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        std::uint64_t code = 0;
        bytes.copy(reinterpret_cast<char*>(&code), code_bytes, row * code_bytes);
        if (code >= distinct.size()) {
            throw malformed("a LowCardinality code that stands for no value");
        }
        codes[row] = code;
        nulls[row] = code == 0 ? 1 : 0;
    }
    const Vector values = distinct.take(codes);
    return type.is_nullable() ? values.with_nulls(Buffer::adopt(std::move(nulls))) : values;
}

Vector read_column(BinaryCursor& in, const Type& type, std::size_t rows, const std::uint8_t* outer_nulls) {
    if (rows == 0) {
        return Vector::from_values(type, {});
    }
    if (type.is_low_cardinality() && !type.is_nested()) {
        return read_coded(in, type, rows);
    }
    if (type.is_nullable()) {
        const std::string_view flags = in.read_raw(rows);
        CountedVector<std::uint8_t> nulls(rows);
        std::ranges::transform(flags, nulls.begin(), [](char flag) { return flag != 0; });
        const Vector values = read_column(in, type.nullable(false), rows, nulls.data());
        return values.with_nulls(Buffer::adopt(std::move(nulls)));
    }
    switch (type.physical()) {
        case Physical::array: return read_arrays(in, type, rows);
        case Physical::tuple: return read_tuples(in, type, rows, outer_nulls);
        default: return read_scalars(in, type, rows, outer_nulls);
    }
}

struct Block {
    Schema columns;
    Chunk rows;
};

Block read_block(BinaryCursor& in, const FormatOptions& options, std::uint64_t first_row) {
    const std::size_t columns = read_column_count(in);
    Block block{.rows = {.rows = in.read_varint()}};
    if (columns == 0 && block.rows.rows != 0) {
        throw malformed("rows and no columns");
    }
    while (block.columns.size() < columns) {
        const auto& [name, type] =
            block.columns.emplace_back(NamedType{std::string(in.read_string()), read_type(in, options)});
        for (std::size_t left = block.rows.rows == 0 ? 0 : count_low_cardinality(type); left > 0; --left) {
            if (in.read_fixed<std::uint64_t>() != low_cardinality_version) {
                throw malformed("a LowCardinality column of an unknown version");
            }
        }
        try {
            block.rows.columns.push_back(read_column(in, type, block.rows.rows));
        } catch (const BadValue& bad) {
            throw at_row(bad, first_row, name);
        }
    }
    return block;
}

class NativeInput final : public InputFormat {
public:
    NativeInput(Schema schema, FormatOptions options) : schema_(std::move(schema)), options_(std::move(options)) {}

    /// A block does not state its size, so its end is found by reading it. Converting it is left to `parse`.
    std::unique_ptr<Splitter> make_splitter() const override {
        return make_binary_splitter({.skip_rows = [this, next_row = std::uint64_t{1}](BinaryCursor& in) mutable {
            const std::size_t rows = read_block(in, options_, next_row).rows.rows;
            next_row += rows;
            return rows;
        }});
    }

    Chunk parse(const Segment& segment) const override {
        std::vector<Chunk> chunks;
        BinaryCursor in(segment);
        for (std::uint64_t row = segment.first_line; in.remaining() != 0; row += chunks.back().rows) {
            const Block block = read_block(in, options_, row);
            chunks.push_back(match_columns(block.rows, block.columns, schema_, options_, row));
        }
        return chunks.size() == 1 ? chunks.front() : concatenate(chunks);
    }

private:
    Schema schema_;
    FormatOptions options_;
};

}  // namespace

std::unique_ptr<InputFormat> open_native_input(const Schema& schema, const FormatOptions& options) {
    return std::make_unique<NativeInput>(schema, options);
}

Schema native_schema(std::string_view data, const FormatOptions& options) {
    try {
        BinaryCursor in(data);
        return read_block(in, options, 1).columns;
    } catch (const Truncated&) {
        return {};
    }
}

}  // namespace howdah
