// Hashes, which decide where rows are sharded and so equal ClickHouse's bit for bit, and random values.
#include <openssl/evp.h>
#include <openssl/rand.h>

#include <random>

#include "exec/functions/conversion/conversion.h"
#include "exec/functions/row_kernel.h"

namespace howdah {
namespace {

using Bits = std::uint64_t;

/// Thomas Wang's mix of 64 bits into 32, with rotations for its shifts.
std::uint32_t int_hash32(Bits number) noexcept {
    Bits mixed = number ^ 0x75D9543DE018BF45;
    mixed = ~mixed + (mixed << 18);
    mixed = (mixed ^ std::rotr(mixed, 31)) * 21;
    mixed = (mixed ^ std::rotr(mixed, 11)) * 65;
    return mixed ^ std::rotr(mixed, 22);
}

/// The last step of MurmurHash3.
Bits mix(Bits bits) {
    bits = (bits ^ (bits >> 33)) * 0xFF51AFD7ED558CCD;
    bits = (bits ^ (bits >> 33)) * 0xC4CEB9FE1A85EC53;
    return bits ^ (bits >> 33);
}

Bits int_hash64(Bits number) noexcept {
    return mix(number ^ 0x4CF2D2BAAE6DA887);
}

/// Also takes what is stored as an integer, such as a date.
template <auto Hash>
BoundFunction integer_hash(const CallSite& call) {
    call.require(call.size() == 1 && number_behind(call.type(0)).value_or(Type()).is_integer());
    using Result = decltype(Hash(0));
    return {.result = type_storing<Result>(), .parameters = {TypeId::uint64}, .kernel = run_rows<Hash, Result, Bits>};
}

std::int32_t java_hash(std::string_view text) noexcept {
    return std::accumulate(text.begin(), text.end(), 0U,
                           [](std::uint32_t hash, signed char byte) { return hash * 31 + byte; });
}

std::int32_t hive_hash(std::string_view text) noexcept {
    return java_hash(text) & INT32_MAX;
}

template <const EVP_MD* (*Algorithm)()>
void write_digest(StringWriter& out, std::string_view text) {
    auto* digest = reinterpret_cast<unsigned char*>(out.extend(EVP_MD_get_size(Algorithm())));
    if (EVP_Digest(text.data(), text.size(), digest, nullptr, Algorithm(), nullptr) != 1) {
        throw Error(SqlState::feature_not_supported, "this machine's OpenSSL does not provide the digest");
    }
}

template <const EVP_MD* (*Algorithm)()>
BoundFunction digest(const CallSite& call) {
    BoundFunction function = row_kernel<write_digest<Algorithm>>(call);
    function.result = Type::fixed_string(EVP_MD_get_size(Algorithm()));
    return function;
}

/// Each call starts a sequence of its own, which is a mixed counter.
template <typename Result, typename Shape>
Vector random_values(std::size_t rows, Shape shape) {
    thread_local std::mt19937_64 seeds(Bits{std::random_device()()} << 32 | std::random_device()());
    return generate<Result>(
        rows, [=, seed = seeds()](std::size_t row) { return shape(mix(seed + row * 0x9E3779B97F4A7C15)); });
}

Vector random32(std::size_t rows) {
    return random_values<std::uint32_t>(rows, std::identity());
}
Vector random64(std::size_t rows) {
    return random_values<Bits>(rows, std::identity());
}
Vector random_fractions(std::size_t rows) {
    return random_values<double>(rows, [](Bits bits) { return static_cast<double>(bits >> 11) * 0x1p-53; });
}

Vector random_uuids(std::size_t rows) {
    Vector bits = Vector::allocate(TypeId::uuid, rows);
    if (RAND_bytes(bits.mutable_values<unsigned char>(), static_cast<int>(rows * sizeof(UInt128))) != 1) {
        throw Error(SqlState::io_error, "the system gave no random bytes");
    }
    constexpr UInt128 fixed_bits = UInt128{0xF} << 76 | UInt128{0b11} << 62;
    constexpr UInt128 version_and_variant = UInt128{4} << 76 | UInt128{0b10} << 62;
    return map_values<UInt128, UInt128>(bits, [](UInt128 uuid) { return (uuid & ~fixed_bits) | version_and_variant; });
}

BindFunction random_kernel(TypeId result, Vector (*make)(std::size_t rows)) {
    return [=](const CallSite& call) -> BoundFunction {
        call.require_count(0, 1);
        return {.result = result,
                .kernel = [make](Arguments /*arguments*/, std::size_t rows) { return make(rows); },
                .is_deterministic = false};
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
                  .takes = "string",
                  .summary = "Java's hashCode of the bytes.",
                  .example = {"javaHash('abc')", "96354"},
                  .bind = row_kernel<java_hash>});
    registry.add({.name = "hiveHash",
                  .takes = "string",
                  .summary = "javaHash without its sign bit.",
                  .example = {"hiveHash('abc')", "96354"},
                  .bind = row_kernel<hive_hash>});
    registry.add({.name = "MD5",
                  .takes = "string",
                  .summary = "The 16 bytes of the MD5 digest.",
                  .example = {"left(hex(MD5('a')), 8)", "0CC175B9"},
                  .bind = digest<EVP_md5>});
    registry.add({.name = "SHA1",
                  .takes = "string",
                  .summary = "The 20 bytes of the SHA-1 digest.",
                  .example = {"left(hex(SHA1('a')), 8)", "86F7E437"},
                  .bind = digest<EVP_sha1>});
    registry.add({.name = "SHA256",
                  .takes = "string",
                  .summary = "The 32 bytes of the SHA-256 digest.",
                  .example = {"left(hex(SHA256('a')), 8)", "CA978112"},
                  .bind = digest<EVP_sha256>});
    registry.add({.name = "rand",
                  .aliases = {"rand32"},
                  .takes = "[ignored]",
                  .summary = "A random UInt32. It is not fit for secrets.",
                  .example = {"toTypeName(rand())", "UInt32"},
                  .bind = random_kernel(TypeId::uint32, random32),
                  .handles_nulls = true});
    registry.add({.name = "rand64",
                  .takes = "[ignored]",
                  .summary = "A random UInt64. It is not fit for secrets.",
                  .example = {"toTypeName(rand64())", "UInt64"},
                  .bind = random_kernel(TypeId::uint64, random64),
                  .handles_nulls = true});
    registry.add({.name = "randCanonical",
                  .aliases = {"random"},
                  .takes = "[ignored]",
                  .summary = "A random Float64 from 0 up to but without 1.",
                  .example = {"randCanonical() < 1", "1"},
                  .bind = random_kernel(TypeId::float64, random_fractions),
                  .handles_nulls = true});
    registry.add({.name = "generateUUIDv4",
                  .aliases = {"gen_random_uuid", "uuid_generate_v4"},
                  .takes = "[ignored]",
                  .summary = "A random UUID of version 4.",
                  .example = {"substring(toString(generateUUIDv4()), 15, 1)", "4"},
                  .bind = random_kernel(TypeId::uuid, random_uuids),
                  .handles_nulls = true});
}

}  // namespace howdah
