// A value is turned into its bytes, and those are cut or padded with zeros to the other type.
#include "exec/functions/conversion/reinterpret.h"

#include "exec/functions/array_writer.h"
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/conversion/families.h"
#include "exec/functions/kernel.h"

namespace howdah {
namespace {

using Text = std::string_view;

bool is_fixed(const Type& type) {
    return !type.is_nested() && type.physical() != Physical::string && !type.is_nullable();
}

/// A Decimal of up to nine digits has four bytes in ClickHouse.
std::size_t outside_width(const Type& type) {
    return type.is_decimal() && type.precision() <= 9 ? 4 : width_of(type);
}

/// To ClickHouse's order of bytes, or back from it.
Vector reordered(const Vector& values, const Type& type) {
    if (type.id() != TypeId::uuid && type.id() != TypeId::ipv6) {
        return values.flatten();
    }
    return map_values<UInt128, UInt128>(values, [swaps_bytes = type.id() == TypeId::ipv6](UInt128 value) {
        const auto half = [=](std::uint64_t bits) { return swaps_bytes ? __builtin_bswap64(bits) : bits; };
        return UInt128{half(value)} << 64 | half(value >> 64);
    });
}

Vector bytes_of(const Vector& values) {
    if (values.type().is_string()) {
        return values;
    }
    const Vector flat = reordered(values, values.type());
    Vector texts = generate<Text>(
        flat.size(), [start = flat.values<char>(), step = width_of(values.type()),
                      size = outside_width(values.type())](std::size_t row) { return Text(start + row * step, size); });
    texts.keep_alive(flat.buffer().owner());
    return texts;
}

Vector values_of(const Vector& bytes, const Type& to) {
    const Vector values = visit_width(outside_width(to), [&]<typename T>() {
        return map_values<T, Text>(bytes, [](Text text) {
            T value;
            std::memcpy(&value, text.empty() ? "0123456789abcdef" : text.data(), sizeof(T));  // Strings are padded.
            return text.size() >= sizeof(T) ? value : value & ((T{1} << (8 * text.size())) - 1);
        });
    });
    const Vector wide =
        outside_width(to) < width_of(to) ? map_values<std::int64_t, std::int32_t>(values, std::identity()) : values;
    return Vector::from_buffer(to, bytes.size(), reordered(wide, to).buffer());
}

Vector arrays_of_values(const Vector& bytes, const Type& element) {
    const std::size_t width = outside_width(element);
    CountedVector<Text> pieces;
    SliceWriter arrays;
    for (std::size_t row = 0; row < bytes.size(); ++row) {
        const Text text = bytes.string_at(row);
        if (text.size() % width != 0) {
            throw Error(SqlState::invalid_parameter_value, "{} bytes are not a whole number of values of type {}",
                        text.size(), element.name());
        }
        for (std::size_t begin = 0; begin < text.size(); begin += width) {
            pieces.push_back(text.substr(begin, width));
        }
        arrays.end_row(pieces.size());
    }
    return arrays.finish(values_of(generate<Text>(pieces.size(), [&](std::size_t i) { return pieces[i]; }), element));
}

[[gnu::cold]] void add_reinterpretation(FunctionRegistry& registry, const Type& to) {
    const std::string name = "reinterpretAs" + to.name();
    registry.add({.name = name,
                  .takes = "number, date, time, UUID or string",
                  .summary = fmt::format("Reads the value's bytes, lowest first, as {}.", to.name()),
                  .example = {fmt::format("reinterpretAsString({}('a'))", name), "a"},
                  .bind = [to](const CallSite& call) {
                      call.require_count(1);
                      return bind_reinterpret(call, to);
                  }});
}

}  // namespace

BoundFunction bind_reinterpret(const CallSite& call, const Type& to) {
    const Type& from = call.type(0);
    call.require(is_fixed(from) || from.is_string());
    if (to.id() == TypeId::array) {
        call.require(from.is_string() && is_fixed(to.element()));
        return {.result = to,
                .kernel = on_first([to](const Vector& bytes) { return arrays_of_values(bytes, to.element()); }),
                .may_throw = true};
    }
    if (to.is_string()) {
        const std::size_t width = from.is_string() ? from.fixed_length() : outside_width(from);
        call.require(to.fixed_length() == 0 || to.fixed_length() == width);
        const bool trims = to.fixed_length() == 0 && from.id() != TypeId::string;
        return {.result = to, .kernel = on_first([trims](const Vector& values) {
                                  return trims ? without_trailing_zeros(bytes_of(values)) : bytes_of(values);
                              })};
    }
    call.require(is_fixed(to) && !to.is_enum() && to.id() != TypeId::boolean && to.id() != TypeId::nothing &&
                 to.id() != TypeId::postgres_interval);
    if (from.is_number() && to.is_number() && width_of(from) == width_of(to) &&
        outside_width(from) == outside_width(to)) {
        return {.result = to, .kernel = on_first([to](const Vector& values) {
                                  return Vector::from_buffer(to, values.size(), values.flatten().buffer());
                              })};
    }
    return {.result = to, .kernel = on_first([to](const Vector& values) { return values_of(bytes_of(values), to); })};
}

void register_reinterpret_functions(FunctionRegistry& registry) {
    using enum TypeId;
    for (const TypeId id : {uint8, uint16, uint32, uint64, uint128, int8, int16, int32, int64, int128, float32, float64,
                            date, date_time, uuid, string}) {
        add_reinterpretation(registry, id);
    }
    registry.add({.name = "reinterpretAsFixedString",
                  .takes = "number, date, time, UUID or FixedString",
                  .summary = "All of the value's bytes, lowest first.",
                  .example = {"hex(reinterpretAsFixedString(toUInt16(97)))", "6100"},
                  .bind = [](const CallSite& call) {
                      const Type& from = call.type(0);
                      call.require(call.size() == 1 && (is_fixed(from) || from.fixed_length() > 0));
                      return bind_reinterpret(call, is_fixed(from) ? Type::fixed_string(outside_width(from)) : from);
                  }});
}

}  // namespace howdah
