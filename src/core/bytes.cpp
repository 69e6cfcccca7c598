#include "core/bytes.h"

#include <algorithm>
#include <limits>

#include "core/calendar.h"
#include "core/error.h"
#include "core/postgres_types.h"

namespace howdah {
namespace {

enum class ValueTag : std::uint8_t { null, integer, real, string, list };

constexpr std::uint8_t nullable_flag = 1;
constexpr std::uint8_t low_cardinality_flag = 2;
constexpr std::uint8_t flavour_flag = 4;
constexpr std::uint8_t simple_aggregate_flag = 8;
constexpr std::uint8_t declared_name_flag = 16;

/// Bounds the recursion into types and values, far beyond what any that was written needs.
class Nesting {
public:
    Nesting() {
        require_intact(depth < 1024);
        ++depth;
    }
    ~Nesting() { --depth; }

private:
    static inline thread_local unsigned depth = 0;
};

Buffer read_buffer(ByteReader& reader, std::size_t size) {
    const std::string_view bytes = reader.read_raw(size);
    Buffer buffer(size);
    std::ranges::copy(bytes, buffer.as<char>());
    return buffer;
}

const TimeZone* read_zone(ByteReader& reader) {
    const std::string_view name = reader.read_string();
    return name.empty() ? nullptr : &TimeZone::named(name);
}

Type read_enum(ByteReader& reader, TypeId id) {
    std::vector<EnumEntry> entries(read_count(reader));
    for (EnumEntry& entry : entries) {
        entry.name = reader.read_string();
        entry.number = reader.read_fixed<std::int16_t>();
    }
    return Type::enumeration(id, std::move(entries));
}

Type read_tuple(ByteReader& reader) {
    std::vector<Type> fields(read_count(reader));
    std::ranges::generate(fields, [&] { return reader.read_type(); });
    std::vector<std::string> names(read_count(reader));
    std::ranges::generate(names, [&] { return std::string(reader.read_string()); });
    return Type::tuple(std::move(fields), std::move(names));
}

bool is_value_of(const Value& value, const Type& type) {
    if (value.is_null()) {
        return type.is_nullable();
    }
    if (!type.is_nested()) {
        return type.physical() == Physical::string ? value.is_string()
               : type.is_float()                   ? value.is_real()
                                                   : value.is_integer();
    }
    const bool is_tuple = type.id() == TypeId::tuple;
    if (value.is_integer() || value.is_real() || value.is_string() ||
        (is_tuple && value.as_list().size() != type.fields().size())) {
        return false;
    }
    std::size_t field = 0;
    return std::ranges::all_of(value.as_list(), [&](const Value& item) {
        return is_value_of(item, is_tuple ? type.fields()[field++] : type.element());
    });
}

Type read_aggregate_function(ByteReader& reader) {
    AggregateSignature signature{.name = std::string(reader.read_string())};
    signature.constants.resize(read_count(reader));
    for (AggregateSignature::Constant& constant : signature.constants) {
        constant.type = reader.read_type();
        constant.value = reader.read_value();
        require_intact(is_value_of(constant.value, constant.type));
    }
    signature.arguments.resize(read_count(reader));
    std::ranges::generate(signature.arguments, [&] { return reader.read_type(); });
    return Type::aggregate_function(std::move(signature));
}

void write_signature(ByteWriter& writer, const AggregateSignature& signature) {
    writer.write_string(signature.name);
    writer.write_varint(signature.constants.size());
    for (const AggregateSignature::Constant& constant : signature.constants) {
        writer.write_type(constant.type);
        writer.write_value(constant.value);
    }
    writer.write_varint(signature.arguments.size());
    std::ranges::for_each(signature.arguments, [&](const Type& argument) { writer.write_type(argument); });
}

Type read_flavour(ByteReader& reader, const Type& plain) {
    const auto flavour = reader.read_fixed<Oid>();
    const std::uint64_t max_length = reader.read_varint();
    if (flavour == Oid::bpchar) {
        return Type::character(max_length);
    }
    return flavour == Oid::varchar ? Type::varchar(max_length) : plain.flavoured(flavour);
}

Type read_time_precision(ByteReader& reader, const Type& type) {
    const std::uint64_t stored = reader.read_varint();
    return stored == 0 ? type : type.with_time_precision(stored - 1);
}

Type read_bare_type(ByteReader& reader, TypeId id) {
    switch (id) {
        case TypeId::decimal: {
            const std::uint64_t precision = reader.read_varint();
            return Type::decimal(precision, reader.read_varint());
        }
        case TypeId::fixed_string: return Type::fixed_string(reader.read_varint());
        case TypeId::enum8:
        case TypeId::enum16: return read_enum(reader, id);
        case TypeId::date_time: return Type::date_time(read_zone(reader));
        case TypeId::date_time64: {
            const TimeZone* zone = read_zone(reader);
            return read_time_precision(reader, Type::date_time64(reader.read_varint(), zone));
        }
        case TypeId::time: return read_time_precision(reader, id);
        case TypeId::numeric: {
            const std::uint64_t precision = reader.read_varint();
            const std::uint64_t scale = reader.read_varint();
            return precision == 0 ? id : Type::numeric(precision, scale);
        }
        case TypeId::interval: {
            const auto unit = reader.read_fixed<IntervalUnit>();
            require_intact(unit <= IntervalUnit::year);
            return Type::interval(unit);
        }
        case TypeId::array: return Type::array(reader.read_type());
        case TypeId::tuple: return read_tuple(reader);
        case TypeId::map: {
            const Type entry = reader.read_type();
            require_intact(entry.fields().size() == 2);
            return Type::map(entry.fields()[0], entry.fields()[1]);
        }
        case TypeId::aggregate_function: return read_aggregate_function(reader);
        default: require_intact(id <= TypeId::inet); return id;
    }
}

/// All lengths, and then all bytes.
Vector read_strings(ByteReader& reader, const Type& type, std::size_t size) {
    require_intact(size <= reader.rest().size());
    CountedVector<std::size_t> lengths(size);
    std::size_t total = 0;
    for (std::size_t& length : lengths) {
        length = read_count(reader);
        total += length;
    }
    const Buffer bytes = read_buffer(reader, total);
    Vector strings = Vector::allocate(type, size);
    const char* next = bytes.as<const char>();
    for (std::size_t row = 0; row < size; next += lengths[row++]) {
        strings.mutable_values<std::string_view>()[row] = {next, lengths[row]};
    }
    strings.keep_alive(bytes.owner());
    return strings;
}

Vector read_values(ByteReader& reader, const Type& type, std::size_t size) {
    switch (type.physical()) {
        case Physical::string: return read_strings(reader, type, size);
        case Physical::array: {
            const Buffer slices = read_buffer(reader, size * sizeof(Slice));
            const Vector elements = reader.read_vector(type.element());
            for (const Slice slice : std::span(slices.as<const Slice>(), size)) {
                require_intact(std::size_t{slice.begin} + slice.size <= elements.size());
            }
            return Vector::from_slices(type, size, slices, elements);
        }
        case Physical::tuple: {
            std::vector<Vector> fields;
            for (const Type& field : type.fields()) {
                require_intact(fields.emplace_back(reader.read_vector(field)).size() == size);
            }
            return Vector::from_fields(type, size, std::move(fields));
        }
        default: return Vector::from_buffer(type, size, read_buffer(reader, size * width_of(type.physical())));
    }
}

}  // namespace

void require_intact(bool condition) {
    if (!condition) {
        throw Error(SqlState::data_corrupted, "stored data is cut short or corrupted");
    }
}

std::size_t read_count(ByteReader& reader) {
    const std::uint64_t count = reader.read_varint();
    require_intact(count <= reader.rest().size());
    return count;
}

void ByteWriter::write_varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) {
        bytes_ += static_cast<char>(value | 0x80);
    }
    bytes_ += static_cast<char>(value);
}

void ByteWriter::write_string(std::string_view text) {
    write_varint(text.size());
    write_raw(text);
}

void ByteWriter::write_type(const Type& type) {
    write_fixed(type.id());
    write_fixed<std::uint8_t>(
        (type.is_nullable() ? nullable_flag : 0) | (type.is_low_cardinality() ? low_cardinality_flag : 0) |
        (type.has_flavour() ? flavour_flag : 0) | (type.simple_aggregate().empty() ? 0 : simple_aggregate_flag) |
        (type.declared_name() != nullptr ? declared_name_flag : 0));
    if (type.is_date_time()) {
        write_string(type.zone() != nullptr ? type.zone()->name() : "");
    }
    switch (type.id()) {
        case TypeId::numeric:
        case TypeId::decimal:
            write_varint(type.precision());
            write_varint(type.scale());
            break;
        case TypeId::date_time64: write_varint(type.scale()); [[fallthrough]];
        case TypeId::time: write_varint(type.time_precision() ? type.time_precision().value_or(0) + 1 : 0); break;
        case TypeId::fixed_string: write_varint(type.fixed_length()); break;
        case TypeId::interval: write_fixed(type.interval_unit()); break;
        case TypeId::enum8:
        case TypeId::enum16:
            write_varint(type.enum_entries().size());
            for (const EnumEntry& entry : type.enum_entries()) {
                write_string(entry.name);
                write_fixed(entry.number);
            }
            break;
        case TypeId::array:
        case TypeId::map: write_type(type.element()); break;
        case TypeId::tuple:
            write_varint(type.fields().size());
            std::ranges::for_each(type.fields(), [&](const Type& field) { write_type(field); });
            write_varint(type.field_names().size());
            std::ranges::for_each(type.field_names(), [&](const std::string& name) { write_string(name); });
            break;
        case TypeId::aggregate_function: write_signature(*this, type.signature()); break;
        default: break;
    }
    if (const DeclaredName* declared = type.declared_name()) {
        write_string(declared->name);
        write_fixed(declared->oid);
    }
    if (type.has_flavour()) {
        write_fixed(type.flavour());
        write_varint(type.max_length());
    }
    if (!type.simple_aggregate().empty()) {
        write_string(type.simple_aggregate());
    }
}

void ByteWriter::write_value(const Value& value) {
    if (value.is_null()) {
        write_fixed(ValueTag::null);
    } else if (value.is_integer()) {
        write_fixed(ValueTag::integer);
        write_fixed(value.as_integer());
    } else if (value.is_real()) {
        write_fixed(ValueTag::real);
        write_fixed(value.as_real());
    } else if (value.is_string()) {
        write_fixed(ValueTag::string);
        write_string(value.as_string());
    } else {
        write_fixed(ValueTag::list);
        write_varint(value.as_list().size());
        std::ranges::for_each(value.as_list(), [&](const Value& item) { write_value(item); });
    }
}

void ByteWriter::write_vector(const Vector& vector) {
    // Concatenation drops the elements that no array uses.
    const Physical physical = vector.type().physical();
    const Vector flat = physical == Physical::array ? concatenate(vector.type(), {&vector, 1}) : vector.flatten();
    write_varint(flat.size());
    write_fixed<std::uint8_t>(flat.nulls() != nullptr);
    if (flat.nulls() != nullptr) {
        write_raw({flat.null_buffer().as<const char>(), flat.size()});
    }
    if (physical == Physical::string) {
        const std::span strings(flat.values<std::string_view>(), flat.size());
        std::size_t total = 0;
        for (const std::string_view text : strings) {
            write_varint(text.size());
            total += text.size();
        }
        bytes_.reserve(bytes_.size() + total);
        std::ranges::for_each(strings, [&](std::string_view text) { write_raw(text); });
    } else if (physical == Physical::array) {
        write_raw({flat.values<char>(), flat.size() * sizeof(Slice)});
        write_vector(flat.elements());
    } else if (physical == Physical::tuple) {
        std::ranges::for_each(flat.fields(), [&](const Vector& field) { write_vector(field); });
    } else {
        write_raw({flat.values<char>(), flat.size() * width_of(physical)});
    }
}

std::string_view ByteReader::read_raw(std::size_t size) {
    require_intact(size <= rest_.size());
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
}

std::uint64_t ByteReader::read_varint() {
    std::uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        require_intact(shift < 64);
        const auto byte = read_fixed<std::uint8_t>();
        value |= std::uint64_t{byte & 0x7FU} << shift;
        if (byte < 0x80) {
            return value;
        }
    }
}

std::string_view ByteReader::read_string() {
    return read_raw(read_varint());
}

Type ByteReader::read_type() {
    const Nesting nesting;
    const auto id = read_fixed<TypeId>();
    const auto flags = read_fixed<std::uint8_t>();
    Type type = read_bare_type(*this, id);
    if ((flags & declared_name_flag) != 0) {
        DeclaredName name{.name = std::string(read_string()), .oid = read_fixed<Oid>()};
        type = Type::declared_enumeration(std::move(name), {type.enum_entries().begin(), type.enum_entries().end()});
    }
    if ((flags & flavour_flag) != 0) {
        type = read_flavour(*this, type);
    }
    if ((flags & simple_aggregate_flag) != 0) {
        type = type.with_simple_aggregate(read_string());
    }
    return type.nullable((flags & nullable_flag) != 0).low_cardinality((flags & low_cardinality_flag) != 0);
}

Value ByteReader::read_value() {
    const Nesting nesting;
    switch (const auto tag = read_fixed<ValueTag>()) {
        case ValueTag::integer: return Value::integer(read_fixed<Int128>());
        case ValueTag::real: return Value::real(read_fixed<double>());
        case ValueTag::string: return Value::string(std::string(read_string()));
        case ValueTag::list: {
            Value::List list(read_count(*this));
            std::ranges::generate(list, [&] { return read_value(); });
            return Value::list(std::move(list));
        }
        default: require_intact(tag == ValueTag::null); return {};
    }
}

Vector ByteReader::read_vector(const Type& type) {
    const std::uint64_t size = read_varint();
    require_intact(size <= std::numeric_limits<std::uint32_t>::max());
    const Buffer nulls = read_fixed<std::uint8_t>() != 0 ? read_buffer(*this, size) : Buffer();
    for (std::uint8_t& flag : std::span(nulls.as<std::uint8_t>(), nulls ? size : 0)) {
        flag = flag != 0 ? 1 : 0;
    }
    const Vector values = read_values(*this, type, size);
    return nulls ? values.with_nulls(nulls) : values;
}

}  // namespace howdah
