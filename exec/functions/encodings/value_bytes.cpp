#include "exec/functions/encodings/value_bytes.h"

#include "exec/functions/kernel.h"

namespace howdah {

std::size_t clickhouse_width(const Type& type) {
    return type.id() == TypeId::decimal && type.precision() <= 9 ? 4 : width_of(type);
}

Vector little_endian_bytes(const Vector& values) {
    const Vector flat = values.flatten();
    Vector result =
        generate<std::string_view>(flat.size(), [bytes = flat.values<char>(), stride = width_of(flat.type()),
                                                 width = clickhouse_width(flat.type())](std::size_t row) {
            return std::string_view(bytes + row * stride, width);
        });
    result.keep_alive(flat.buffer().owner());
    return result;
}

Vector big_endian_bytes(const Vector& values) {
    return little_endian_bytes(visit_width(width_of(values.type()), [&]<typename T>() {
        return map_values<T, T>(values, [](T value) { return swap_bytes(value) >> (128 - 8 * sizeof(T)); });
    }));
}

Vector from_big_endian(const Vector& strings) {
    return map_values<UInt128, std::string_view>(strings, [](std::string_view bytes) {
        UInt128 value = 0;
        bytes.copy(reinterpret_cast<char*>(&value), sizeof(value));
        return swap_bytes(value);
    });
}

}  // namespace howdah
