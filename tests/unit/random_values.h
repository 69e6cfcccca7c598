// Seeded values of any type, rich in edge cases and in repeats.
#pragma once
#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include "core/calendar.h"
#include "core/vector.h"

namespace howdah {

inline std::vector<Type> sample_types() {
    const Type text(TypeId::string);
    return {TypeId::boolean,
            TypeId::uint8,
            TypeId::uint64,
            TypeId::int16,
            TypeId::int64,
            Type(TypeId::int32).nullable(),
            TypeId::float32,
            Type(TypeId::float64).nullable(),
            Type::decimal(9, 2),
            Type::decimal(38, 10),
            text,
            text.nullable(),
            Type::fixed_string(3),
            Type::enumeration(TypeId::enum8, {{"it's", -1}, {"b, c", 5}}),
            TypeId::uuid,
            TypeId::ipv4,
            TypeId::ipv6,
            TypeId::date,
            TypeId::date32,
            TypeId::date_time,
            Type::date_time64(3),
            Type::timestamp(),
            TypeId::time,
            Type::varchar(200),
            Type(TypeId::uint32).with_simple_aggregate("max"),
            Type::array(text.nullable()),
            Type::array(Type::array(TypeId::date)),
            Type::tuple({TypeId::float64, text}, {"a", "b"}),
            Type::map(TypeId::int16, Type::tuple({text, TypeId::boolean}))};
}

class RandomValues {
public:
    explicit RandomValues(unsigned seed) : engine_(seed) {}

    std::size_t below(std::size_t bound) { return engine_() % bound; }

    Vector vector(const Type& type, std::size_t size) {
        std::vector<Value> values(size);
        for (Value& each : values) {
            each = value(type);
        }
        return Vector::from_values(type, values);
    }

    /// The same, but sometimes constant, and for strings sometimes with a dictionary.
    Vector vector_of_any_layout(const Type& type, std::size_t size) {
        if (below(8) == 0) {
            return Vector::constant(type, value(type), size);
        }
        if (!type.is_string() || below(2) == 0) {
            return vector(type, size + 2).slice(1, size);
        }
        const auto dictionary = std::make_shared<Dictionary>(Dictionary{vector(type.bare(), 1 + below(200))});
        const Vector coded =
            Vector::from_codes(type, size, Buffer::adopt(rows(size, dictionary->values.size())), dictionary);
        return type.is_nullable() ? coded.with_nulls(vector(type, size).null_buffer()) : coded;
    }

    CountedVector<std::uint32_t> rows(std::size_t count, std::size_t bound) {
        CountedVector<std::uint32_t> picked(count);
        for (std::uint32_t& row : picked) {
            row = below(bound);
        }
        return picked;
    }

    Value value(const Type& type) {
        if (type.is_nullable() && below(5) == 0) {
            return {};
        }
        if (type.is_string()) {
            return Value::string(type.fixed_length() > 0 ? text().substr(0, type.fixed_length()) : text());
        }
        if (type.is_float()) {
            return Value::real(real());
        }
        if (!type.is_nested()) {
            return Value::integer(integer(type));
        }
        Value::List list(type.id() == TypeId::tuple ? type.fields().size() : below(3));
        for (std::size_t i = 0; i < list.size(); ++i) {
            list[i] = value(type.id() == TypeId::tuple ? type.fields()[i] : type.element());
        }
        return Value::list(std::move(list));
    }

private:
    std::string text() {
        static const std::vector<std::string> pieces = {
            "a", "b", "\"", "'",  "\\",  ",",   "\t", "\n", "\r",   " ",
            "{", "]", ":",  "茶", "\\N", "\\.", "|",  "$",  "NULL", "https://example.org/a/long/path/"};
        std::string joined;
        for (std::size_t count = below(5); count > 0; --count) {
            joined += pieces[below(pieces.size())];
        }
        return joined;
    }

    double real() {
        static const std::vector<double> edges = {0.0, -0.0, NAN, INFINITY, -INFINITY, 0.1, 1e21, 1e-7, 100000};
        return below(2) == 0 ? edges[below(edges.size())] : std::ldexp(static_cast<int>(engine_()), below(160) - 100.0);
    }

    Int128 integer(const Type& type) {
        const auto bits = static_cast<Int128>(UInt128{engine_()} << 64 | engine_());
        const Int128 number = below(2) == 0 ? bits >> below(128) : static_cast<Int128>(below(5)) - 2;
        switch (type.id()) {
            case TypeId::boolean: return number & 1;
            case TypeId::decimal: return number % power_of_ten(type.precision());
            case TypeId::enum8: return type.enum_entries()[below(type.enum_entries().size())].number;
            case TypeId::date32: return number % 25'000;
            case TypeId::date_time64: return number % 2'000'000'000'000;
            case TypeId::time: return number & 0xF'FFFF'FFFF;
            default: return number;
        }
    }

    std::mt19937_64 engine_;
};

}  // namespace howdah
