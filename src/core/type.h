#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/numeric.h"
#include "core/value.h"

namespace howdah {
class ObjectNames;
class TimeZone;
struct AggregateSignature;
enum class Oid : std::uint32_t;

/// How values lie in memory: all that a kernel sees. physical.h gives the C++ type of each.
enum class Physical : std::uint8_t { u8, u16, u32, u64, u128, i8, i16, i32, i64, i128, f32, f64, string, array, tuple };

/// What values mean. The numbers are stored on disk: add at the end.
enum class TypeId : std::uint8_t {
    nothing,  // u8: the type of a bare NULL, and of the elements of [].
    boolean,  // u8
    uint8,
    uint16,
    uint32,
    uint64,
    int8,
    int16,
    int32,
    int64,
    float32,
    float64,
    decimal,       // The value times 10^scale: i64 up to 18 digits, else i128.
    string,        // Any bytes.
    fixed_string,  // string, padded with zero bytes to its length.
    bytea,         // string that travels as bytes, not as text.
    enum8,         // i8
    enum16,        // i16
    uuid,          // u128, whose highest byte is written first.
    ipv4,          // u32
    ipv6,          // u128, whose highest byte is written first.
    date,          // u16 days since 1970.
    date32,        // i32 days since 1970.
    date_time,     // u32 seconds since 1970.
    date_time64,   // i64 ticks of 10^-scale seconds since 1970.
    interval,      // i64 count of interval_unit().
    array,
    tuple,
    map,                 // array of (key, value) tuples.
    aggregate_function,  // string: a serialised state.
    time,                // i64 microseconds since midnight.
    postgres_interval,   // i128: a packed Interval.
    uint128,
    int128,
    numeric,  // string: a packed BigDecimal, PostgreSQL's number with a scale of its own.
    inet,     // string: a packed Network.
};

enum class IntervalUnit : std::uint8_t {
    nanosecond,
    microsecond,
    millisecond,
    second,
    minute,
    hour,
    day,
    week,
    month,
    quarter,
    year
};

/// What the Postgres port knows about a result beyond its type. Marks are never stored, and `==` ignores them.
enum class TypeMark : std::uint8_t {
    none,
    count,      // A UInt64 that cannot pass 2^63, and travels as int8.
    predicate,  // A UInt8 that is 0 or 1, and travels as bool.
};

struct EnumEntry {
    std::string name;
    std::int16_t number = 0;
    bool operator==(const EnumEntry&) const = default;
};

/// What `CREATE TYPE` called an enum.
struct DeclaredName {
    std::string name;
    Oid oid;
    bool operator==(const DeclaredName&) const = default;
};

/// A logical type. A small value: copy it freely. The factories throw on parameters out of range.
class Type {
public:
    Type() = default;
    /// For the types that need no parameters; DateTime then names no zone.
    Type(TypeId id) : id_(id) {}

    static Type decimal(unsigned precision, unsigned scale);
    static Type fixed_string(std::size_t length);
    static Type enumeration(TypeId id, std::vector<EnumEntry> entries);
    /// PostgreSQL's kind of enum: an Enum16 that goes by its own name.
    static Type declared_enumeration(DeclaredName name, std::vector<EnumEntry> entries);
    static Type date_time(const TimeZone* zone);
    static Type date_time64(unsigned scale, const TimeZone* zone = nullptr);
    static Type interval(IntervalUnit unit);
    static Type array(Type element);
    static Type tuple(std::vector<Type> fields, std::vector<std::string> names = {});
    static Type map(Type key, Type value);
    /// Requires: 1, 2, 4, 8 or 16 bytes.
    static Type integer(bool is_signed, std::size_t bytes);
    static Type aggregate_function(AggregateSignature signature);
    /// PostgreSQL's `timestamp`: a DateTime64(6, 'UTC') that shows what a clock reads, and so travels with no zone.
    static Type timestamp();
    /// PostgreSQL's `numeric`. With a precision of up to 38 it is a Decimal that rounds what it is given.
    static Type numeric(unsigned precision, unsigned scale);
    /// A length of 0 is no limit.
    static Type varchar(std::size_t max_length = 0);
    /// PostgreSQL's `char(n)`.
    static Type character(std::size_t length);
    /// `regclass` and its like: a UInt32 whose text is a name. `type_of_oid` makes PostgreSQL's other types.
    static Type object_id(Oid flavour, std::shared_ptr<const ObjectNames> names);

    TypeId id() const { return id_; }
    Physical physical() const;
    /// As ClickHouse spells it: `LowCardinality(Nullable(String))`.
    std::string name() const;

    bool is_nullable() const { return nullable_; }
    /// Only the name shows it: every string column gets a dictionary where that pays.
    bool is_low_cardinality() const { return low_cardinality_; }
    TypeMark mark() const { return mark_; }
    Type nullable(bool nullable = true) const;
    Type low_cardinality(bool low_cardinality = true) const;
    Type marked(TypeMark mark) const;
    /// The PostgreSQL type that this is, where it only gives one of ours another name and text: `name` and `json` are
    /// Strings, `oid` is a UInt32, `int2vector` an Array. Kernels need not look at it. Otherwise 0.
    Oid flavour() const { return static_cast<Oid>(flavour_); }
    bool has_flavour() const { return flavour_ != 0; }
    Type flavoured(Oid flavour) const;
    bool is_timestamp() const { return id_ == TypeId::date_time64 && has_flavour(); }
    /// The `p` of PostgreSQL's `timestamp(p)`, `timestamptz(p)` and `time(p)`, which all count microseconds.
    std::optional<unsigned> time_precision() const;
    Type with_time_precision(std::optional<unsigned> digits) const;
    /// The `f` of SimpleAggregateFunction(f, T), which is otherwise just T; else empty.
    std::string_view simple_aggregate() const {
        return simple_aggregate_ != nullptr ? *simple_aggregate_ : std::string_view();
    }
    Type with_simple_aggregate(std::string_view function) const;
    /// Without Nullable, LowCardinality, SimpleAggregateFunction and mark.
    Type bare() const;

    bool is_integer() const;  // Bool and the Int and UInt types of up to 64 bits.
    bool is_wide_integer() const { return id_ == TypeId::int128 || id_ == TypeId::uint128; }
    bool is_decimal() const { return id_ == TypeId::decimal; }
    bool is_signed() const;  // Signed integers, floats and Decimal.
    bool is_float() const;
    bool is_number() const;  // Integers of any width, floats and Decimal.
    bool is_string() const;  // String, FixedString and bytea.
    bool is_enum() const;
    bool is_date() const;       // Date and Date32.
    bool is_date_time() const;  // DateTime and DateTime64.
    bool is_nested() const;     // Array, Tuple and Map.

    unsigned precision() const { return size_; }
    unsigned scale() const { return scale_; }  // Of Decimal and DateTime64; else 0.
    std::size_t fixed_length() const { return id_ == TypeId::fixed_string ? size_ : 0; }
    std::size_t max_length() const {
        return id_ == TypeId::string ? size_ : 0;
    }  // In characters, of a varchar or char.
    const AggregateSignature& signature() const;  // Of an AggregateFunction.
    const ObjectNames* object_names() const;      // Null but for an `object_id`.
    IntervalUnit interval_unit() const { return static_cast<IntervalUnit>(size_); }
    /// The zone that the type names, or null where the session's applies.
    const TimeZone* zone() const { return zone_; }

    std::span<const EnumEntry> enum_entries() const;  // Ordered by number.
    const DeclaredName* declared_name() const;        // Null but for a `declared_enumeration`.
    std::optional<std::int16_t> enum_number(std::string_view name) const;
    std::optional<std::string_view> enum_name(std::int16_t number) const;

    /// Of an Array; of a Map, the Tuple of key and value.
    const Type& element() const;
    std::span<const Type> fields() const;
    std::span<const std::string> field_names() const;  // Empty for a Tuple without names.

    bool operator==(const Type& other) const;

private:
    struct Details;

    TypeId id_ = TypeId::nothing;
    bool nullable_ = false;
    bool low_cardinality_ = false;
    TypeMark mark_ = TypeMark::none;
    std::uint8_t scale_ = 0;
    std::uint16_t flavour_ = 0;
    std::uint32_t size_ = 0;  // Precision, length or unit.
    const TimeZone* zone_ = nullptr;
    const std::string* simple_aggregate_ = nullptr;  // Interned.
    std::shared_ptr<const Details> details_;         // Of enums, nested types, states and object ids.
};

/// Whose state an AggregateFunction holds: `quantile(0.9), Float64`.
struct AggregateSignature {
    struct Constant {
        Type type;
        Value value;
        bool operator==(const Constant& other) const { return value == other.value; }
    };

    std::string name;
    std::vector<Constant> constants;
    std::vector<Type> arguments;
    bool operator==(const AggregateSignature&) const = default;
};

struct NamedType {
    std::string name;
    Type type;
    bool operator==(const NamedType&) const = default;
};

/// The columns of a table, a part or a result.
using Schema = std::vector<NamedType>;

/// The narrowest type that holds every value of both, by ClickHouse's rules. A mark that both have is kept.
std::optional<Type> common_type(const Type& left, const Type& right);

/// Bytes per value. Requires: neither array nor tuple.
std::size_t width_of(Physical physical);

/// The values that an integer representation can hold; nothing for the others, and for those of 128 bits.
std::optional<IntegerRange> range_of(Physical physical);

}  // namespace howdah
