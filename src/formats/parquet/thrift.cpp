#include "formats/parquet/thrift.h"

#include <thrift/protocol/TCompactProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include <algorithm>
#include <array>

#include "core/error.h"

namespace howdah::parquet {
namespace {

namespace wire = apache::thrift::protocol;
using Memory = apache::thrift::transport::TMemoryBuffer;
using Protocol = wire::TCompactProtocolT<Memory>;
using Kind = ThriftValue::Kind;

constexpr std::size_t deepest = 32;

ThriftValue read_value(Protocol& in, wire::TType type, std::size_t depth);

ThriftValue read_structure(Protocol& in, std::size_t depth) {
    ThriftValue structure;
    std::string name;
    wire::TType type = wire::T_STOP;
    std::int16_t id = 0;
    in.readStructBegin(name);
    for (in.readFieldBegin(name, type, id); type != wire::T_STOP; in.readFieldBegin(name, type, id)) {
        structure.with(id, read_value(in, type, depth + 1));
    }
    in.readStructEnd();
    return structure;
}

ThriftValue read_list(Protocol& in, std::size_t depth) {
    ThriftValue list{.kind = Kind::list};
    wire::TType type = wire::T_STOP;
    std::uint32_t size = 0;
    in.readListBegin(type, size);
    while (list.items.size() < size) {
        list.items.push_back(read_value(in, type, depth + 1));
    }
    return list;
}

template <typename Number>
Number read_number(Protocol& in, std::uint32_t (Protocol::*read)(Number&)) {
    Number number{};
    (in.*read)(number);
    return number;
}

ThriftValue read_value(Protocol& in, wire::TType type, std::size_t depth) {
    if (depth > deepest) {
        throw Error(SqlState::data_corrupted, "its metadata is nested too deeply");
    }
    switch (type) {
        case wire::T_BOOL: return ThriftValue::boolean(read_number<bool>(in, &Protocol::readBool));
        case wire::T_BYTE: return ThriftValue::i8(read_number(in, &Protocol::readByte));
        case wire::T_I32: return ThriftValue::i32(read_number(in, &Protocol::readI32));
        case wire::T_I64: return ThriftValue::i64(read_number(in, &Protocol::readI64));
        case wire::T_STRING: {
            std::string bytes;
            in.readBinary(bytes);
            return ThriftValue::binary(std::move(bytes));
        }
        case wire::T_LIST: return read_list(in, depth);
        case wire::T_STRUCT: return read_structure(in, depth);
        default: in.skip(type); return {.kind = Kind::other};
    }
}

wire::TType wire_type(Kind kind) {
    constexpr std::array types = {wire::T_BOOL,   wire::T_BYTE, wire::T_I32,   wire::T_I64,
                                  wire::T_STRING, wire::T_LIST, wire::T_STRUCT};
    return types.at(static_cast<std::size_t>(kind));
}

void write_value(Protocol& out, const ThriftValue& value) {
    switch (value.kind) {
        case Kind::boolean: out.writeBool(value.number != 0); break;
        case Kind::i8: out.writeByte(static_cast<std::int8_t>(value.number)); break;
        case Kind::i32: out.writeI32(static_cast<std::int32_t>(value.number)); break;
        case Kind::i64: out.writeI64(value.number); break;
        case Kind::binary: out.writeBinary(value.bytes); break;
        case Kind::list:
            out.writeListBegin(value.items.empty() ? wire::T_STRUCT : wire_type(value.items[0].kind),
                               value.items.size());
            for (const ThriftValue& item : value.items) {
                write_value(out, item);
            }
            break;
        default:
            out.writeStructBegin("");
            for (const ThriftValue& field : value.items) {
                out.writeFieldBegin("", wire_type(field.kind), field.id);
                write_value(out, field);
            }
            out.writeFieldStop();
            out.writeStructEnd();
    }
}

}  // namespace

ThriftValue&& ThriftValue::with(std::int16_t field, ThriftValue value) {
    items.emplace_back(std::move(value)).id = field;
    return std::move(*this);
}

const ThriftValue* ThriftValue::find(std::int16_t field) const {
    const auto found = std::ranges::find(items, field, &ThriftValue::id);
    return found != items.end() ? &*found : nullptr;
}

const ThriftValue& ThriftValue::at(std::int16_t field) const {
    if (const ThriftValue* found = find(field)) {
        return *found;
    }
    throw Error(SqlState::data_corrupted, "its metadata lacks a required field");
}

std::uint64_t ThriftValue::size_at(std::int16_t field) const {
    const std::int64_t size = at(field).number;
    if (size < 0) {
        throw Error(SqlState::data_corrupted, "its metadata has a negative size");
    }
    return size;
}

std::int64_t ThriftValue::number_at(std::int16_t field, std::int64_t otherwise) const {
    const ThriftValue* found = find(field);
    return found != nullptr ? found->number : otherwise;
}

ThriftValue take_thrift(std::string_view& bytes) {
    const auto size = static_cast<std::int32_t>(std::min<std::size_t>(bytes.size(), INT32_MAX));
    // The buffer only observes these bytes.
    const auto memory =
        std::make_shared<Memory>(reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes.data())), size);
    Protocol in(memory, size, size);
    try {
        ThriftValue structure = read_structure(in, 0);
        bytes.remove_prefix(size - memory->available_read());
        return structure;
    } catch (const apache::thrift::TException&) {
        throw Error(SqlState::data_corrupted, "its metadata is malformed");
    }
}

void append_thrift(std::string& out, const ThriftValue& structure) {
    const auto memory = std::make_shared<Memory>();
    Protocol protocol(memory);
    write_value(protocol, structure);
    memory->appendBufferToString(out);
}

}  // namespace howdah::parquet
