#include "exec/engines/partition_id.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/bytes.h"
#include "core/text.h"

namespace howdah {

/// SipHash-2-4 with a key of zero, whose state ClickHouse folds into two words instead of one.
static std::array<std::uint64_t, 2> sip_hash_128(std::string bytes) {
    std::array<std::uint64_t, 4> v = {0x736f6d6570736575, 0x646f72616e646f6d, 0x6c7967656e657261, 0x7465646279746573};
    const auto mix = [&v](int rounds) {
        for (int round = 0; round < rounds; ++round) {
            v[0] += v[1];
            v[2] += v[3];
            v[1] = std::rotl(v[1], 13) ^ v[0];
            v[3] = std::rotl(v[3], 16) ^ v[2];
            v[0] = std::rotl(v[0], 32) + v[3];
            v[2] += v[1];
            v[1] = std::rotl(v[1], 17) ^ v[2];
            v[3] = std::rotl(v[3], 21) ^ v[0];
            v[2] = std::rotl(v[2], 32);
        }
    };
    const std::size_t length = bytes.size();
    bytes.resize(length / 8 * 8 + 8);
    bytes.back() = static_cast<char>(length);
    for (ByteReader words(bytes); !words.at_end();) {
        const auto word = words.read_fixed<std::uint64_t>();
        v[3] ^= word;
        mix(2);
        v[0] ^= word;
    }
    v[2] ^= 0xff;
    mix(4);
    return {v[0] ^ v[1], v[2] ^ v[3]};
}

/// A tag for the kind of value, then the value.
static void write_for_hash(const Type& type, const Value& value, ByteWriter& out) {
    enum Tag : std::uint8_t { other = 0, unsigned_integer = 1, signed_integer = 2, real = 3, string = 16 };
    if (value.is_string()) {
        out.write_fixed(string);
        out.write_fixed<std::uint64_t>(value.as_string().size());
        out.write_raw(value.as_string());
    } else if (value.is_real()) {
        out.write_fixed(real);
        out.write_fixed(value.as_real());
    } else if (const auto range = range_of(type.physical()); range && value.is_integer()) {
        out.write_fixed(range->min < 0 ? signed_integer : unsigned_integer);
        out.write_fixed(static_cast<std::uint64_t>(value.as_integer()));
    } else {
        out.write_fixed(other);
        out.write_value(value);
    }
}

static std::string hashed_id(const Chunk& keys, std::size_t row) {
    ByteWriter bytes;
    for (const Vector& key : keys.columns) {
        write_for_hash(key.type(), key.value_at(row), bytes);
    }
    const auto [low, high] = sip_hash_128(bytes.finish());
    return fmt::format("{:016x}{:016x}", __builtin_bswap64(low), __builtin_bswap64(high));
}

static bool has_readable_id(const Vector& key) {
    const Type& type = key.type();
    return !type.is_nullable() && range_of(type.physical()) && type.id() != TypeId::decimal &&
           type.id() != TypeId::date_time64;
}

static std::string readable_id(const Vector& key, std::size_t row) {
    const Int128 number = key.value_at(row).as_integer();
    if (key.type().id() != TypeId::date) {
        return fmt::to_string(number);
    }
    const CivilDate date = civil_from_days(static_cast<std::int32_t>(number));
    return fmt::format("{:04}{:02}{:02}", date.year, date.month, date.day);
}

static std::string id_at(const Chunk& keys, std::size_t row) {
    if (!std::ranges::all_of(keys.columns, has_readable_id)) {
        return hashed_id(keys, row);
    }
    std::string id;
    for (const Vector& key : keys.columns) {
        id += (id.empty() ? "" : "-") + readable_id(key, row);
    }
    return is_valid_partition_id(id) ? id : hashed_id(keys, row);
}

static std::string text_at(const Chunk& keys, std::size_t row) {
    if (keys.columns.size() == 1 && !keys.columns[0].is_null(row)) {
        return std::string(to_text(keys.columns[0].slice(row, 1), {}).string_at(0));
    }
    std::vector<std::string> literals(keys.columns.size());
    std::ranges::transform(keys.columns, literals.begin(), [&](const Vector& key) { return to_literal(key, row); });
    return literals.size() == 1 ? literals[0] : fmt::format("({})", fmt::join(literals, ","));
}

Partition partition_at(const Chunk& keys, std::size_t row) {
    if (keys.columns.empty()) {
        return {};
    }
    return {.id = id_at(keys, row), .value = text_at(keys, row)};
}

}  // namespace howdah
