// UUIDs and Snowflake identifiers.
#include <openssl/rand.h>
#include <atomic>
#include <chrono>

#include "exec/functions/conversion/conversion.h"
#include "exec/functions/encodings/value_bytes.h"
#include "exec/functions/row_kernel.h"

namespace howdah {
namespace {

using Word = std::uint64_t;

UInt128 with_version(UInt128 uuid, unsigned version) {
    constexpr UInt128 fixed_bits = UInt128{0xF} << 76 | UInt128{0b11} << 62;
    return (uuid & ~fixed_bits) | UInt128{version} << 76 | UInt128{0b10} << 62;
}

/// Unlike `rand`, these cannot be guessed: applications use them as tokens.
Vector secret_bits(std::size_t rows) {
    Vector bits = Vector::allocate(TypeId::uuid, rows);
    if (RAND_bytes(bits.mutable_values<unsigned char>(), static_cast<int>(rows * sizeof(UInt128))) != 1) {
        throw Error(SqlState::io_error, "the system gave no random bytes");
    }
    return bits;
}

Vector random_uuids(Arguments /*arguments*/, std::size_t rows) {
    return map_values<UInt128, UInt128>(secret_bits(rows), [](UInt128 bits) { return with_version(bits, 4); });
}

/// The first of `count` numbers that this process never gave before: milliseconds since 1970, then `CounterBits` bits.
template <int CounterBits>
Word reserve_ticks(std::size_t count) {
    static std::atomic<Word> next = 0;
    const Word now =
        static_cast<Word>(std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1))
        << CounterBits;
    Word seen = next;
    while (!next.compare_exchange_weak(seen, std::max(seen, now) + count)) {
    }
    return std::max(seen, now);
}

/// After the time come 20 bits of a counter, on both sides of the version and the variant, so that they rise.
Vector timed_uuids(Arguments /*arguments*/, std::size_t rows) {
    const Vector bits = secret_bits(rows);
    return generate<UInt128>(rows, [&, first = reserve_ticks<20>(rows)](std::size_t row) {
        const UInt128 tick = first + row;
        return with_version(
            tick >> 20 << 80 | (tick >> 8 & 0xFFF) << 64 | (tick & 0xFF) << 54 | bits.values<UInt128>()[row] >> 74, 7);
    });
}

BindFunction uuid_maker(Vector (*make)(Arguments, std::size_t)) {
    return [make](const CallSite& call) -> BoundFunction {
        call.require_count(0, 1);
        return {.result = TypeId::uuid, .kernel = make, .is_deterministic = false};
    };
}

BoundFunction bind_uuid_of_time(const CallSite& call) {
    call.require(call.size() == 1 && call.type(0).is_date_time());
    const auto make = [](const Vector& times) {
        return map_pairs<UInt128, UInt128>(
            convert_numbers(times, Physical::u128), secret_bits(times.size()),
            [](UInt128 time, UInt128 bits) { return with_version(time << 80 | bits >> 48, 7); });
    };
    return {.result = TypeId::uuid,
            .parameters = {Type::date_time64(3)},
            .kernel = on_first(make),
            .is_deterministic = false};
}

BoundFunction bind_time_of_uuid(const CallSite& call) {
    call.require(call.size() <= 2 && call.type(0).id() == TypeId::uuid);
    const auto times = [](const Vector& uuids) {
        return map_values<std::int64_t, UInt128>(uuids,
                                                 [](UInt128 uuid) { return (uuid >> 76 & 0xF) == 7 ? uuid >> 80 : 0; });
    };
    return {.result = Type::date_time64(3, call.named_zone(1)), .kernel = on_first(times)};
}

/// Microsoft's form, the variant 2, has its first three groups little-endian. Changing twice changes nothing.
std::function<Vector(const Vector&)> variant_change(const CallSite& call) {
    const std::int64_t variant = call.size() > 1 ? call.constant_integer(1) : 1;
    call.require(call.size() <= 2 && (variant == 1 || variant == 2));
    return [variant](const Vector& uuids) {
        return variant == 1 ? uuids : map_values<UInt128, UInt128>(uuids, [](UInt128 uuid) {
            return UInt128{__builtin_bswap32(uuid >> 96)} << 96 | UInt128{__builtin_bswap16(uuid >> 80)} << 80 |
                   UInt128{__builtin_bswap16(uuid >> 64)} << 64 | static_cast<Word>(uuid);
        });
    };
}

BoundFunction bind_uuid_to_bytes(const CallSite& call) {
    call.require(call.type(0).id() == TypeId::uuid);
    return {.result = Type::fixed_string(16), .kernel = on_first([change = variant_change(call)](const Vector& uuids) {
                                                  return big_endian_bytes(change(uuids));
                                              })};
}

BoundFunction bind_uuid_text_to_bytes(const CallSite& call) {
    call.require(call.type(0).is_string());
    return {.result = Type::fixed_string(16),
            .kernel = on_first([change = variant_change(call)](const Vector& texts) {
                return big_endian_bytes(change(from_text(texts, TypeId::uuid, {}, OnBadText::give_default)));
            })};
}

BoundFunction bind_uuid_bytes_to_text(const CallSite& call) {
    call.require(call.type(0).fixed_length() == 16);
    return {.result = TypeId::string, .kernel = on_first([change = variant_change(call)](const Vector& bytes) {
                                          return to_text(change(from_big_endian(bytes)), {});
                                      })};
}

/// A Snowflake identifier has 41 bits of milliseconds, 10 for the machine and 12 of a counter.
constexpr int snowflake_time_shift = 22;

BoundFunction bind_snowflake(const CallSite& call) {
    call.require_count(0, 2);
    static const Word own_machine = *secret_bits(1).values<Word>();
    const Word machine = (call.size() > 1 ? call.constant_integer(1) : own_machine) & 0x3FF;
    const auto make = [machine](Arguments /*arguments*/, std::size_t rows) {
        return generate<Word>(rows, [=, first = reserve_ticks<12>(rows)](std::size_t row) {
            return (first + row) >> 12 << snowflake_time_shift | machine << 12 | ((first + row) & 0xFFF);
        });
    };
    return {.result = TypeId::uint64, .kernel = make, .is_deterministic = false};
}

template <bool InMilliseconds>
BoundFunction bind_time_of_snowflake(const CallSite& call) {
    call.require(call.size() <= 3 && call.type(0).id() == TypeId::uint64);
    const auto times = [epoch = call.size() > 1 ? call.constant_integer(1) : 0](const Vector& identifiers) {
        return map_values<std::conditional_t<InMilliseconds, std::int64_t, std::uint32_t>, Word>(
            identifiers, [=](Word identifier) {
                return ((identifier >> snowflake_time_shift) + epoch) / (InMilliseconds ? 1 : 1000);
            });
    };
    return {.result = InMilliseconds ? Type::date_time64(3, call.named_zone(2)) : Type::date_time(call.named_zone(2)),
            .kernel = on_first(times)};
}

BoundFunction bind_snowflake_of_time(const CallSite& call) {
    call.require(call.size() <= 2 && call.type(0).is_date_time());
    const auto identifiers = [epoch = call.size() > 1 ? call.constant_integer(1) : 0](const Vector& times) {
        return map_values<Word, Word>(times, [=](Word time) { return (time - epoch) << snowflake_time_shift; });
    };
    return {.result = TypeId::uint64, .parameters = {Type::date_time64(3)}, .kernel = on_first(identifiers)};
}

}  // namespace

void register_identifier_functions(FunctionRegistry& registry) {
    registry.add({.name = "generateUUIDv4",
                  .aliases = {"gen_random_uuid", "uuid_generate_v4"},
                  .takes = "[ignored]",
                  .summary = "A random UUID of version 4.",
                  .example = {"substring(toString(generateUUIDv4()), 15, 1)", "4"},
                  .bind = uuid_maker(random_uuids),
                  .handles_nulls = true});
    registry.add({.name = "generateUUIDv7",
                  .aliases = {"uuidv7"},
                  .takes = "[ignored]",
                  .summary = "A UUID of version 7, which starts with the time. Each is greater than those before.",
                  .example = {"substring(toString(generateUUIDv7()), 15, 1)", "7"},
                  .bind = uuid_maker(timed_uuids),
                  .handles_nulls = true});
    registry.add({.name = "dateTimeToUUIDv7",
                  .takes = "time",
                  .summary = "A random UUID of version 7 for that time.",
                  .example = {"left(toString(dateTimeToUUIDv7(toDateTime(1))), 15)", "00000000-03e8-7"},
                  .bind = bind_uuid_of_time});
    registry.add({.name = "UUIDv7ToDateTime",
                  .takes = "UUID[, zone]",
                  .summary = "The time in a UUID of version 7.",
                  .example = {"UUIDv7ToDateTime(dateTimeToUUIDv7(toDateTime(1)), 'UTC')", "1970-01-01 00:00:01.000"},
                  .bind = bind_time_of_uuid});
    registry.add({.name = "UUIDToNum",
                  .takes = "UUID[, variant]",
                  .summary = "The 16 bytes of a UUID; with the variant 2, in Microsoft's order.",
                  .example = {"UUIDToNum(toUUID('30313233-3435-3637-3839-616263646566'))", "0123456789abcdef"},
                  .bind = bind_uuid_to_bytes});
    registry.add({.name = "UUIDStringToNum",
                  .takes = "string[, variant]",
                  .summary = "As UUIDToNum, from its text.",
                  .example = {"UUIDStringToNum('30313233-3435-3637-3839-616263646566', 2)", "3210547689abcdef"},
                  .bind = bind_uuid_text_to_bytes});
    registry.add(
        {.name = "UUIDNumToString",
         .takes = "FixedString(16)[, variant]",
         .summary = "The text of a UUID's bytes.",
         .example = {"UUIDNumToString(toFixedString('0123456789abcdef', 16))", "30313233-3435-3637-3839-616263646566"},
         .bind = bind_uuid_bytes_to_text});
    registry.add({.name = "generateSnowflakeID",
                  .takes = "[ignored[, machine]]",
                  .summary = "A UInt64 of the time, a machine and a counter. Each is greater than those before.",
                  .example = {"generateSnowflakeID() > 0", "1"},
                  .bind = bind_snowflake,
                  .handles_nulls = true});
    registry.add({.name = "snowflakeIDToDateTime",
                  .takes = "UInt64[, epoch[, zone]]",
                  .summary = "The time in a Snowflake identifier.",
                  .example = {"snowflakeIDToDateTime(7204436857747984384, 0, 'UTC')", "2024-06-06 10:59:58"},
                  .bind = bind_time_of_snowflake<false>});
    registry.add({.name = "snowflakeIDToDateTime64",
                  .takes = "UInt64[, epoch[, zone]]",
                  .summary = "The same in milliseconds.",
                  .example = {"snowflakeIDToDateTime64(7204436857747984384, 0, 'UTC')", "2024-06-06 10:59:58.851"},
                  .bind = bind_time_of_snowflake<true>});
    registry.add({.name = "dateTimeToSnowflakeID",
                  .aliases = {"dateTime64ToSnowflakeID"},
                  .takes = "time[, epoch]",
                  .summary = "The first Snowflake identifier of that time.",
                  .example = {"dateTimeToSnowflakeID(toDateTime(1))", "4194304000"},
                  .bind = bind_snowflake_of_time});
}

}  // namespace howdah
