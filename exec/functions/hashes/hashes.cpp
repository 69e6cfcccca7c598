// Hashes, checksums and digests of one integer or one string. They equal ClickHouse's bit for bit.
#include <zlib.h>

#include "exec/functions/conversion/conversion.h"
#include "exec/functions/encodings/value_bytes.h"
#include "exec/functions/hashes/algorithms.h"
#include "exec/functions/hashes/digest.h"
#include "exec/functions/hashes/md5_lanes.h"
#include "exec/functions/strings/sized_strings.h"

namespace howdah {
namespace {

using Text = std::string_view;
using Word = std::uint64_t;

/// Also takes what is stored as an integer, such as a date.
template <auto Hash>
BoundFunction integer_hash(const CallSite& call) {
    call.require(call.size() == 1 && number_behind(call.type(0)).value_or(Type()).is_integer());
    using Result = decltype(Hash(0));
    return {.result = type_storing<Result>(), .parameters = {TypeId::uint64}, .kernel = run_rows<Hash, Result, Word>};
}

std::int32_t java_hash(Text text) noexcept {
    return std::accumulate(text.begin(), text.end(), 0U,
                           [](std::uint32_t hash, signed char byte) { return hash * 31 + byte; });
}
std::int32_t java_hash_of_long(Word number) noexcept {
    return number ^ number >> 32;
}

BoundFunction bind_java_hash(const CallSite& call) {
    call.require_count(1);
    if (!call.type(0).is_integer()) {
        return row_kernel<java_hash>(call);
    }
    call.require(call.type(0).is_signed());
    return width_of(call.type(0)) == 8 ? row_kernel<java_hash_of_long>(call) : call.bind_as("toInt32");
}

std::int32_t java_hash_utf16(Text text) {
    if (text.size() % 2 != 0) {
        throw Error(SqlState::invalid_parameter_value, "the argument of javaHashUTF16LE must have an even length");
    }
    std::uint32_t hash = 0;
    for (std::size_t i = text.starts_with("\xFF\xFE") ? 2 : 0; i < text.size(); i += 2) {
        hash = hash * 31 + static_cast<unsigned char>(text[i]) + static_cast<unsigned char>(text[i + 1]) * 256;
    }
    return hash;
}

std::int32_t hive_hash(Text text) noexcept {
    return java_hash(text) & INT32_MAX;
}

/// zlib inverts the state before and after.
template <std::uint32_t Inversion>
std::uint32_t crc_32(Text text) noexcept {
    return text.empty() ? 0 : crc32_z(Inversion, reinterpret_cast<const Bytef*>(text.data()), text.size()) ^ Inversion;
}

constexpr auto crc_64_table = [] {
    std::array<Word, 256> table = {};
    for (std::size_t byte = 0; byte < table.size(); ++byte) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; ++bit) {
            table[byte] = table[byte] >> 1 ^ (table[byte] & 1) * 0xC96C5795D7870F42;
        }
    }
    return table;
}();

Word crc_64(Text text) noexcept {
    return std::accumulate(text.begin(), text.end(), Word{0},
                           [](Word crc, char byte) { return crc_64_table[(crc ^ byte) & 0xFF] ^ crc >> 8; });
}

/// Lamping and Veach (2014).
std::int32_t jump_hash(Word key, std::int64_t buckets) {
    if (buckets <= 0 || buckets > INT32_MAX) {
        throw Error(SqlState::invalid_parameter_value, "jumpConsistentHash takes from 1 to {} buckets", INT32_MAX);
    }
    std::int64_t bucket = 0;
    for (std::int64_t next = 0; next < buckets;) {
        bucket = next;
        key = key * 2862933555777941757 + 1;
        next = static_cast<std::int64_t>(static_cast<double>(bucket + 1) *
                                         (0x1p31 / static_cast<double>((key >> 33) + 1)));
    }
    return bucket;
}

Word url_hash(Text url) noexcept {
    return city_hash64(
        url.substr(0, url.size() - (url.ends_with('/') || url.ends_with('?') || url.ends_with('#') ? 1 : 0)));
}

BindFunction digest_kernel(const char* algorithm) {
    const auto compute = [algorithm](const Vector& values) {
        const Vector texts = values.type().id() == TypeId::ipv6 ? big_endian_bytes(values) : values.flatten();
        const std::span views(texts.values<Text>(), texts.size());
        if (Text(algorithm) == "MD5" && std::ranges::max(views, {}, &Text::size).size() <= md5_block_limit) {
            Vector digests = Vector::allocate(TypeId::uuid, views.size());
            md5_of_short_strings(views, digests.mutable_values<char>());
            return little_endian_bytes(digests);
        }
        Digest digest(algorithm);
        return sized_strings(
            texts.size(), [size = digest.size()](std::size_t /*row*/) { return size; },
            [&](std::size_t row, char* out) { digest.compute(texts.string_at(row), out); });
    };
    return [=](const CallSite& call) -> BoundFunction {
        return {.result = Type::fixed_string(Digest(algorithm).size()),
                .parameters =
                    call.size() == 1 && call.type(0).id() == TypeId::ipv6 ? call.types() : row_parameters<Text>(call),
                .kernel = on_first(compute)};
    };
}

}  // namespace

void register_hash_functions(FunctionRegistry& registry) {
    registry.add({.name = "intHash32",
                  .takes = "integer",
                  .summary = "A quick 32-bit hash of an integer.",
                  .example = {"intHash32(1)", "1343103100"},
                  .bind = integer_hash<int_hash32>});
    registry.add({.name = "intHash64",
                  .takes = "integer",
                  .summary = "A quick 64-bit hash of an integer.",
                  .example = {"intHash64(1)", "10577349846663553072"},
                  .bind = integer_hash<int_hash64>});
    registry.add({.name = "javaHash",
                  .takes = "string or signed integer",
                  .summary = "Java's hashCode.",
                  .example = {"javaHash('abc')", "96354"},
                  .bind = bind_java_hash});
    registry.add({.name = "javaHashUTF16LE",
                  .takes = "string",
                  .summary = "Java's hashCode of a string in UTF-16.",
                  .example = {"javaHashUTF16LE(unhex('6100'))", "97"},
                  .bind = row_kernel<java_hash_utf16>});
    registry.add({.name = "hiveHash",
                  .takes = "string",
                  .summary = "javaHash without its sign bit.",
                  .example = {"hiveHash('abc')", "96354"},
                  .bind = row_kernel<hive_hash>});
    registry.add({.name = "CRC32",
                  .takes = "string",
                  .summary = "The checksum of zlib.",
                  .example = {"CRC32('a')", "3904355907"},
                  .bind = row_kernel<crc_32<0>>});
    registry.add({.name = "CRC32IEEE",
                  .takes = "string",
                  .summary = "As CRC32, without inverting the bits before and after.",
                  .example = {"CRC32IEEE('a')", "984961486"},
                  .bind = row_kernel<crc_32<UINT32_MAX>>});
    registry.add({.name = "CRC64",
                  .takes = "string",
                  .summary = "A checksum by ECMA's polynomial.",
                  .example = {"CRC64('a')", "3219832958944941148"},
                  .bind = row_kernel<crc_64>});
    registry.add({.name = "jumpConsistentHash",
                  .takes = "integer, buckets",
                  .summary = "A bucket from 0 on, such that few keys move when a bucket is added.",
                  .example = {"jumpConsistentHash(256, 1024)", "520"},
                  .bind = row_kernel<jump_hash>});
    registry.add({.name = "URLHash",
                  .takes = "URL",
                  .summary = "cityHash64, without a final `/`, `?` or `#`.",
                  .example = {"URLHash('a/') = cityHash64('a')", "1"},
                  .bind = row_kernel<url_hash>});
    constexpr auto digests = std::to_array<std::array<const char*, 3>>({{"MD5", "MD5", "0CC175B9"},
                                                                        {"SHA1", "SHA-1", "86F7E437"},
                                                                        {"SHA224", "SHA-224", "ABD37534"},
                                                                        {"SHA256", "SHA-256", "CA978112"},
                                                                        {"SHA384", "SHA-384", "54A59B9F"},
                                                                        {"SHA512", "SHA-512", "1F40FC92"},
                                                                        {"SHA512_256", "SHA-512/256", "455E5188"},
                                                                        {"RIPEMD160", "RIPEMD-160", "0BDC9D2D"}});
    for (const auto& [name, algorithm, start_for_a] : digests) {
        registry.add({.name = name,
                      .takes = "string",
                      .summary = fmt::format("The bytes of the {} digest.", algorithm),
                      .example = {fmt::format("left(hex({}('a')), 8)", name), start_for_a},
                      .bind = digest_kernel(algorithm)});
    }
}

}  // namespace howdah
