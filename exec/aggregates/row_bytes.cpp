#include "exec/aggregates/row_bytes.h"

#include <cstring>

#include "core/physical.h"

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
            for (std::size_t field = 0; field < type.fields().size(); ++field) {
                encode_value(column.fields()[field], type.fields()[field], stored, writer);
            }
            break;
        default: writer.write_raw({column.values<char>() + stored * width_of(physical), width_of(physical)});
    }
}

}  // namespace

Vector encode_rows(std::span<const Vector> columns) {
    const std::size_t rows = columns[0].size();
    ByteWriter writer;
    CountedVector<std::size_t> offsets(rows + 1, 0);
    for (std::size_t row = 0; row < rows; ++row) {
        for (const Vector& column : columns) {
            encode_value(column, column.type(), row, writer);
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

void decode_value(ByteReader& reader, VectorBuilder& builder) {
    if (builder.type().is_nullable() && reader.read_fixed<std::uint8_t>() != 0) {
        builder.append_null();
        return;
    }
    switch (const Physical physical = builder.type().physical()) {
        case Physical::string: builder.append_string(reader.read_string()); break;
        case Physical::array:
            for (std::uint64_t left = reader.read_varint(); left > 0; --left) {
                decode_value(reader, builder.child(0));
            }
            builder.close_nested();
            break;
        case Physical::tuple:
            for (std::size_t field = 0; field < builder.type().fields().size(); ++field) {
                decode_value(reader, builder.child(field));
            }
            builder.close_nested();
            break;
        default: visit_width(width_of(physical), [&]<typename T>() { builder.append_number(reader.read_fixed<T>()); });
    }
}

}  // namespace howdah
