#include "exec/aggregates/row_bytes.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/bytes.h"
#include "core/physical.h"
#include "core/vector_builder.h"

namespace howdah {
namespace {

void encode_value(const Vector& column, const Type& type, std::size_t row, ByteWriter& writer) {
    if (type.is_nullable()) {
        writer.write_fixed<std::uint8_t>(column.is_null(row) ? 1 : 0);
        if (column.is_null(row)) {
            return;
        }
    }
    const std::size_t stored = column.is_constant() ? 0 : row;
    switch (const Physical physical = type.physical()) {
        case Physical::string: writer.write_string(column.string_at(row)); break;
        case Physical::array: {
            const Slice slice = column.values<Slice>()[stored];
            writer.write_varint(slice.size);
            for (std::size_t index = 0; index < slice.size; ++index) {
                encode_value(column.elements(), type.element(), slice.begin + index, writer);
            }
            break;
        }
        case Physical::tuple:
            if (type.fields().empty()) {
                writer.write_raw("0");  // So that the bytes bound the length of an array.
            }
            for (std::size_t field = 0; field < type.fields().size(); ++field) {
                encode_value(column.fields()[field], type.fields()[field], stored, writer);
            }
            break;
        default: writer.write_raw({column.values<char>() + stored * width_of(physical), width_of(physical)});
    }
}

void decode_value(ByteReader& reader, VectorBuilder& builder) {
    if (builder.type().is_nullable() && reader.read_fixed<std::uint8_t>() != 0) {
        builder.append_null();
        return;
    }
    switch (const Physical physical = builder.type().physical()) {
        case Physical::string: {
            const std::string_view text = reader.read_string();
            if (builder.type().id() == TypeId::fixed_string) {
                check_widths({&text, 1}, builder.type().fixed_length());
            }
            builder.append_string(text);
            break;
        }
        case Physical::array:
            for (std::uint64_t left = reader.read_varint(); left > 0; --left) {
                decode_value(reader, builder.child(0));
            }
            builder.close_nested();
            break;
        case Physical::tuple:
            reader.read_raw(builder.type().fields().empty() ? 1 : 0);
            for (std::size_t field = 0; field < builder.type().fields().size(); ++field) {
                decode_value(reader, builder.child(field));
            }
            builder.close_nested();
            break;
        default: visit_width(width_of(physical), [&]<typename T>() { builder.append_number(reader.read_fixed<T>()); });
    }
}

/// Strings of one width that lie one after another in `bytes`.
Vector strings_in(const Buffer& bytes, std::size_t width, std::size_t rows) {
    Vector strings = Vector::allocate(TypeId::string, rows);
    strings.keep_alive(bytes.owner());
    for (std::size_t row = 0; row < rows; ++row) {
        strings.mutable_values<std::string_view>()[row] = {bytes.as<char>() + row * width, width};
    }
    return strings;
}

Vector encode_fixed(std::span<const Vector> columns, std::size_t width) {
    const std::size_t rows = columns[0].size();
    const Buffer bytes(rows * width);
    char* first = bytes.as<char>();
    for (const Vector& column : columns) {
        const Vector flat = column.flatten();
        visit_width(width_of(column.type().physical()), [&]<typename T>() {
            for (std::size_t row = 0; row < rows; ++row) {
                std::memcpy(first + row * width, flat.values<T>() + row, sizeof(T));
            }
            first += sizeof(T);
        });
    }
    return strings_in(bytes, width, rows);
}

std::vector<Vector> decode_fixed(std::span<const std::string_view> rows, std::span<const Type> types) {
    std::vector<Vector> columns;
    std::size_t offset = 0;
    for (const Type& type : types) {
        Vector& column = columns.emplace_back(Vector::allocate(type, rows.size()));
        visit_width(width_of(type.physical()), [&]<typename T>() {
            for (std::size_t row = 0; row < rows.size(); ++row) {
                std::memcpy(column.mutable_values<T>() + row, &rows[row][offset], sizeof(T));
            }
            offset += sizeof(T);
        });
    }
    return columns;
}

}  // namespace

std::size_t fixed_row_width(std::span<const Type> types) {
    std::size_t width = 0;
    for (const Type& type : types) {
        if (type.is_nullable() || type.is_nested() || type.physical() == Physical::string) {
            return 0;
        }
        width += width_of(type.physical());
    }
    return width;
}

Vector encode_rows(std::span<const Vector> columns, std::span<const Type> types) {
    if (const std::size_t width = fixed_row_width(types)) {
        return encode_fixed(columns, width);
    }
    const std::size_t rows = columns[0].size();
    ByteWriter writer;
    CountedVector<std::size_t> offsets(rows + 1, 0);
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t column = 0; column < types.size(); ++column) {
            encode_value(columns[column], types[column], row, writer);
        }
        offsets[row + 1] = writer.bytes().size();
    }

    const Buffer bytes(writer.bytes().size());
    writer.bytes().copy(bytes.as<char>(), writer.bytes().size());
    Vector encoded = Vector::allocate(TypeId::string, rows);
    encoded.keep_alive(bytes.owner());
    for (std::size_t row = 0; row < rows; ++row) {
        encoded.mutable_values<std::string_view>()[row] = {bytes.as<char>() + offsets[row],
                                                           offsets[row + 1] - offsets[row]};
    }
    return encoded;
}

std::vector<Vector> decode_rows(std::span<const std::string_view> rows, std::span<const Type> types) {
    if (const std::size_t width = fixed_row_width(types)) {
        check_widths(rows, width);
        return decode_fixed(rows, types);
    }
    std::vector<VectorBuilder> builders(types.begin(), types.end());
    for (const std::string_view row : rows) {
        ByteReader reader(row);
        std::ranges::for_each(builders, [&](VectorBuilder& builder) { decode_value(reader, builder); });
        check_widths(std::array{reader.rest()}, 0);
    }
    std::vector<Vector> columns(builders.size());
    std::ranges::transform(builders, columns.begin(), &VectorBuilder::finish);
    return columns;
}

Vector copy_records(const void* records, std::size_t width, Selection positions) {
    const Buffer bytes(positions.size() * width);
    for (std::size_t row = 0; row < positions.size(); ++row) {
        std::memcpy(bytes.as<char>() + row * width, static_cast<const char*>(records) + positions[row] * width, width);
    }
    return strings_in(bytes, width, positions.size());
}

void check_widths(std::span<const std::string_view> rows, std::size_t width) {
    if (!std::ranges::all_of(rows, [&](std::string_view row) { return row.size() == width; })) {
        throw Error(SqlState::data_corrupted, "an encoded row has the wrong length");
    }
}

}  // namespace howdah
