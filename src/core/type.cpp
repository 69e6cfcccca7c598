#include "core/type.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <map>
#include <mutex>
#include <set>

#include "core/ascii.h"
#include "core/calendar.h"
#include "core/error.h"
#include "core/escaping.h"
#include "core/physical.h"
#include "core/postgres_types.h"
#include "core/text.h"

namespace howdah {

struct Type::Details {
    std::vector<EnumEntry> entries;
    std::map<std::string, std::int16_t, std::less<>> numbers;
    std::vector<Type> children;
    std::vector<std::string> names;
    std::size_t depth = 0;
    AggregateSignature signature;
    std::optional<DeclaredName> declared_name;
    std::shared_ptr<const ObjectNames> object_names;

    /// Code that walks a type recurses, so the depth has a limit.
    static std::shared_ptr<Details> nesting(std::vector<Type> children, std::vector<std::string> names = {}) {
        constexpr std::size_t max_depth = 256;
        std::size_t depth = 1;
        for (const Type& child : children) {
            depth = std::max(depth, child.details_ ? child.details_->depth + 1 : 1);
        }
        if (depth > max_depth) {
            throw Error(SqlState::program_limit_exceeded, "a type is nested more than {} levels deep", max_depth);
        }
        return std::make_shared<Details>(
            Details{.children = std::move(children), .names = std::move(names), .depth = depth});
    }
};

namespace {

struct Family {
    std::string_view name;
    Physical physical;
};

/// In the order of TypeId.
constexpr auto families = std::to_array<Family>({
    {"Nothing", Physical::u8},     {"Bool", Physical::u8},        {"UInt8", Physical::u8},
    {"UInt16", Physical::u16},     {"UInt32", Physical::u32},     {"UInt64", Physical::u64},
    {"Int8", Physical::i8},        {"Int16", Physical::i16},      {"Int32", Physical::i32},
    {"Int64", Physical::i64},      {"Float32", Physical::f32},    {"Float64", Physical::f64},
    {"Decimal", Physical::i64},    {"String", Physical::string},  {"FixedString", Physical::string},
    {"bytea", Physical::string},   {"Enum8", Physical::i8},       {"Enum16", Physical::i16},
    {"UUID", Physical::u128},      {"IPv4", Physical::u32},       {"IPv6", Physical::u128},
    {"Date", Physical::u16},       {"Date32", Physical::i32},     {"DateTime", Physical::u32},
    {"DateTime64", Physical::i64}, {"Interval", Physical::i64},   {"Array", Physical::array},
    {"Tuple", Physical::tuple},    {"Map", Physical::array},      {"AggregateFunction", Physical::string},
    {"time", Physical::i64},       {"interval", Physical::i128},  {"UInt128", Physical::u128},
    {"Int128", Physical::i128},    {"numeric", Physical::string}, {"inet", Physical::string},
});

const Family& family_of(TypeId id) {
    return families[static_cast<std::size_t>(id)];
}

std::string field_name_text(std::string_view name) {
    const auto is_word = [](char c) { return is_ascii_letter(c) || is_ascii_digit(c) || c == '_'; };
    const bool is_plain = !name.empty() && !is_ascii_digit(name[0]) && std::ranges::all_of(name, is_word);
    return is_plain ? std::string(name) : quote_with_backslashes(name, '`');
}

std::string with_parameters(std::string_view name, std::span<const std::string> parameters) {
    return fmt::format("{}({})", name, fmt::join(parameters, ", "));
}

std::vector<std::string> parameters_of(const AggregateSignature& signature) {
    std::vector<std::string> constants;
    std::ranges::transform(signature.constants, std::back_inserter(constants), [](const auto& constant) {
        return to_literal(Vector::constant(constant.type, constant.value, 1), 0);
    });
    std::vector<std::string> parameters = {constants.empty() ? signature.name
                                                             : with_parameters(signature.name, constants)};
    std::ranges::transform(signature.arguments, std::back_inserter(parameters), &Type::name);
    return parameters;
}

/// What stands between the parentheses of a type's name.
std::vector<std::string> parameters_of(const Type& type) {
    std::vector<std::string> parameters;
    switch (type.id()) {
        case TypeId::decimal: return {std::to_string(type.precision()), std::to_string(type.scale())};
        case TypeId::fixed_string: return {std::to_string(type.fixed_length())};
        case TypeId::array: return {type.element().name()};
        case TypeId::map: return parameters_of(type.element());
        case TypeId::aggregate_function: return parameters_of(type.signature());
        case TypeId::date_time64: parameters.push_back(std::to_string(type.scale())); break;
        default: break;
    }
    if (type.zone() != nullptr) {
        parameters.push_back(quote_with_backslashes(type.zone()->name()));
    }
    for (const EnumEntry& entry : type.enum_entries()) {
        parameters.push_back(fmt::format("{} = {}", quote_with_backslashes(entry.name), entry.number));
    }
    for (std::size_t i = 0; i < type.fields().size(); ++i) {
        const std::string label = type.field_names().empty() ? "" : field_name_text(type.field_names()[i]) + " ";
        parameters.push_back(label + type.fields()[i].name());
    }
    return parameters;
}

std::string bare_name(const Type& type) {
    static constexpr std::array units = {"Nanosecond", "Microsecond", "Millisecond", "Second",  "Minute", "Hour",
                                         "Day",        "Week",        "Month",       "Quarter", "Year"};
    if (type.has_flavour() || type.id() == TypeId::numeric || type.time_precision()) {
        return format_type(travels_as(type), type_modifier(type));
    }
    if (const DeclaredName* declared = type.declared_name()) {
        return declared->name;
    }
    std::string name(family_of(type.id()).name);
    if (type.id() == TypeId::interval) {
        return name + units[static_cast<std::size_t>(type.interval_unit())];
    }
    const std::vector<std::string> parameters = parameters_of(type);
    if (parameters.empty() && type.id() != TypeId::tuple) {
        return name;
    }
    return with_parameters(name, parameters);
}

}  // namespace

Type Type::decimal(unsigned precision, unsigned scale) {
    if (precision < 1 || precision > max_decimal_digits) {
        throw Error(precision < 1 ? SqlState::invalid_parameter_value : SqlState::feature_not_supported,
                    "Decimal precision {} is not between 1 and {}", precision, max_decimal_digits);
    }
    if (scale > precision) {
        throw Error(SqlState::invalid_parameter_value, "Decimal scale {} is greater than its precision {}", scale,
                    precision);
    }
    Type type(TypeId::decimal);
    type.size_ = precision;
    type.scale_ = scale;
    return type;
}

Type Type::fixed_string(std::size_t length) {
    constexpr std::size_t max_length = 0xFFFFFF;
    if (length < 1 || length > max_length) {
        throw Error(SqlState::invalid_parameter_value, "FixedString length {} is not between 1 and {}", length,
                    max_length);
    }
    Type type(TypeId::fixed_string);
    type.size_ = length;
    return type;
}

Type Type::enumeration(TypeId id, std::vector<EnumEntry> entries) {
    if (entries.empty()) {
        throw Error(SqlState::invalid_parameter_value, "an Enum needs at least one value");
    }
    Type type(id);
    auto details = std::make_shared<Details>();
    std::ranges::sort(entries, {}, &EnumEntry::number);
    if (const auto twin = std::ranges::adjacent_find(entries, {}, &EnumEntry::number); twin != entries.end()) {
        throw Error(SqlState::invalid_parameter_value, "Enum number {} is given twice", twin->number);
    }
    for (const EnumEntry& entry : entries) {
        if (!range_of(type.physical())->contains(entry.number)) {
            throw Error(SqlState::numeric_value_out_of_range, "number {} is out of range for {}", entry.number,
                        family_of(id).name);
        }
        if (!details->numbers.emplace(entry.name, entry.number).second) {
            throw Error(SqlState::invalid_parameter_value, "Enum name \"{}\" is given twice", entry.name);
        }
    }
    details->entries = std::move(entries);
    type.details_ = std::move(details);
    return type;
}

Type Type::declared_enumeration(DeclaredName name, std::vector<EnumEntry> entries) {
    Type type = enumeration(TypeId::enum16, std::move(entries));
    auto details = std::make_shared<Details>(*type.details_);
    details->declared_name = std::move(name);
    type.details_ = std::move(details);
    return type;
}

Type Type::date_time(const TimeZone* zone) {
    Type type(TypeId::date_time);
    type.zone_ = zone;
    return type;
}

Type Type::date_time64(unsigned scale, const TimeZone* zone) {
    if (scale > 9) {
        throw Error(SqlState::invalid_parameter_value, "DateTime64 precision {} is not between 0 and 9", scale);
    }
    Type type(TypeId::date_time64);
    type.scale_ = scale;
    type.zone_ = zone;
    return type;
}

Type Type::interval(IntervalUnit unit) {
    Type type(TypeId::interval);
    type.size_ = static_cast<std::uint32_t>(unit);
    return type;
}

Type Type::array(Type element) {
    Type type(TypeId::array);
    type.details_ = Details::nesting({std::move(element)});
    return type;
}

Type Type::tuple(std::vector<Type> fields, std::vector<std::string> names) {
    if (!names.empty() && names.size() != fields.size()) {
        throw Error(SqlState::invalid_parameter_value, "a Tuple must name all of its fields or none");
    }
    std::vector<std::string_view> sorted(names.begin(), names.end());
    std::ranges::sort(sorted);
    if (const auto twin = std::ranges::adjacent_find(sorted); twin != sorted.end()) {
        throw Error(SqlState::duplicate_column, "Tuple field \"{}\" is given twice", *twin);
    }
    Type type(TypeId::tuple);
    type.details_ = Details::nesting(std::move(fields), std::move(names));
    return type;
}

Type Type::map(Type key, Type value) {
    if (key.is_nullable()) {
        throw Error(SqlState::datatype_mismatch, "the keys of a Map cannot be of type {}", key.name());
    }
    Type type(TypeId::map);
    type.details_ = Details::nesting({tuple({std::move(key), std::move(value)})});
    return type;
}

Type Type::integer(bool is_signed, std::size_t bytes) {
    HOWDAH_ASSERT(std::has_single_bit(bytes) && bytes <= 16);
    if (bytes == 16) {
        return is_signed ? TypeId::int128 : TypeId::uint128;
    }
    return static_cast<TypeId>(static_cast<int>(is_signed ? TypeId::int8 : TypeId::uint8) + std::countr_zero(bytes));
}

Type Type::aggregate_function(AggregateSignature signature) {
    Type type(TypeId::aggregate_function);
    std::shared_ptr<Details> details = Details::nesting(signature.arguments);
    details->signature = std::move(signature);
    type.details_ = std::move(details);
    return type;
}

Type Type::timestamp() {
    return date_time64(6, &TimeZone::utc()).flavoured(Oid::timestamp);
}

Type Type::numeric(unsigned precision, unsigned scale) {
    constexpr unsigned max_precision = 1000;
    if (precision < 1 || precision > max_precision) {
        throw Error(SqlState::invalid_parameter_value, "NUMERIC precision {} must be between 1 and {}", precision,
                    max_precision);
    }
    if (precision <= max_decimal_digits && scale <= precision) {
        return decimal(precision, scale).flavoured(Oid::numeric);
    }
    if (scale > UINT8_MAX) {
        throw Error(SqlState::program_limit_exceeded, "NUMERIC scale {} is above {}", scale, UINT8_MAX);
    }
    Type type(TypeId::numeric);
    type.size_ = precision;
    type.scale_ = scale;
    return type;
}

std::optional<unsigned> Type::time_precision() const {
    const bool is_time = id_ == TypeId::date_time64 || id_ == TypeId::time;
    return is_time && size_ > 0 ? std::optional(size_ - 1) : std::nullopt;
}

Type Type::with_time_precision(std::optional<unsigned> digits) const {
    constexpr unsigned most_digits = 6;
    Type type = *this;
    type.size_ = digits ? std::min(*digits, most_digits) + 1 : 0;
    return type;
}

Type Type::varchar(std::size_t max_length) {
    constexpr std::size_t longest = 10'485'760;
    if (max_length > longest) {
        throw Error(SqlState::invalid_parameter_value, "length for type varchar cannot exceed {}", longest);
    }
    Type type = Type(TypeId::string).flavoured(Oid::varchar);
    type.size_ = max_length;
    return type;
}

Type Type::character(std::size_t length) {
    Type type = varchar(length);
    type.flavour_ = static_cast<std::uint16_t>(Oid::bpchar);
    return type;
}

Type Type::object_id(Oid flavour, std::shared_ptr<const ObjectNames> names) {
    Type type = Type(TypeId::uint32).flavoured(flavour);
    type.details_ = std::make_shared<Details>(Details{.object_names = std::move(names)});
    return type;
}

Type Type::flavoured(Oid flavour) const {
    Type type = id_ == TypeId::string || id_ == TypeId::uint32 ? Type(id_).nullable(nullable_) : *this;
    type.flavour_ = static_cast<std::uint16_t>(flavour);
    return type;
}

Type Type::with_simple_aggregate(std::string_view function) const {
    static std::mutex mutex;
    static std::set<std::string, std::less<>> names;
    const std::scoped_lock lock(mutex);
    Type type = *this;
    type.simple_aggregate_ = function.empty() ? nullptr : &*names.emplace(function).first;
    return type;
}

const AggregateSignature& Type::signature() const {
    HOWDAH_ASSERT(id_ == TypeId::aggregate_function && details_);
    return details_->signature;
}

const ObjectNames* Type::object_names() const {
    return details_ ? details_->object_names.get() : nullptr;
}

Physical Type::physical() const {
    return id_ == TypeId::decimal && size_ > 18 ? Physical::i128 : family_of(id_).physical;
}

std::string Type::name() const {
    std::string name = nullable_ ? fmt::format("Nullable({})", bare_name(*this)) : bare_name(*this);
    if (low_cardinality_) {
        name = fmt::format("LowCardinality({})", name);
    }
    return simple_aggregate_ != nullptr ? fmt::format("SimpleAggregateFunction({}, {})", *simple_aggregate_, name)
                                        : name;
}

Type Type::nullable(bool nullable) const {
    Type type = *this;
    type.nullable_ = nullable;
    return type;
}

Type Type::low_cardinality(bool low_cardinality) const {
    Type type = *this;
    type.low_cardinality_ = low_cardinality;
    return type;
}

Type Type::marked(TypeMark mark) const {
    Type type = *this;
    type.mark_ = mark;
    return type;
}

Type Type::bare() const {
    Type type = marked(TypeMark::none);
    type.nullable_ = false;
    type.low_cardinality_ = false;
    type.simple_aggregate_ = nullptr;
    return type;
}

bool Type::is_integer() const {
    return id_ >= TypeId::boolean && id_ <= TypeId::int64;
}
bool Type::is_signed() const {
    return (id_ >= TypeId::int8 && id_ <= TypeId::decimal) || id_ == TypeId::int128;
}
bool Type::is_float() const {
    return id_ == TypeId::float32 || id_ == TypeId::float64;
}
bool Type::is_number() const {
    return (id_ >= TypeId::boolean && id_ <= TypeId::decimal) || is_wide_integer();
}
bool Type::is_string() const {
    return id_ >= TypeId::string && id_ <= TypeId::bytea;
}
bool Type::is_enum() const {
    return id_ == TypeId::enum8 || id_ == TypeId::enum16;
}
bool Type::is_date() const {
    return id_ == TypeId::date || id_ == TypeId::date32;
}
bool Type::is_date_time() const {
    return id_ == TypeId::date_time || id_ == TypeId::date_time64;
}
bool Type::is_nested() const {
    return id_ >= TypeId::array && id_ <= TypeId::map;
}

std::span<const EnumEntry> Type::enum_entries() const {
    return details_ ? details_->entries : std::span<const EnumEntry>();
}

const DeclaredName* Type::declared_name() const {
    return details_ && details_->declared_name ? &*details_->declared_name : nullptr;
}

std::optional<std::int16_t> Type::enum_number(std::string_view name) const {
    const auto found = details_->numbers.find(name);
    return found == details_->numbers.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::string_view> Type::enum_name(std::int16_t number) const {
    const auto found = std::ranges::lower_bound(details_->entries, number, {}, &EnumEntry::number);
    if (found == details_->entries.end() || found->number != number) {
        return std::nullopt;
    }
    return found->name;
}

const Type& Type::element() const {
    HOWDAH_ASSERT(physical() == Physical::array && details_);
    return details_->children[0];
}

std::span<const Type> Type::fields() const {
    return id_ == TypeId::tuple && details_ ? details_->children : std::span<const Type>();
}

std::span<const std::string> Type::field_names() const {
    return details_ ? details_->names : std::span<const std::string>();
}

bool Type::operator==(const Type& other) const {
    if (id_ != other.id_ || nullable_ != other.nullable_ || low_cardinality_ != other.low_cardinality_ ||
        scale_ != other.scale_ || size_ != other.size_ || zone_ != other.zone_ || flavour_ != other.flavour_ ||
        simple_aggregate_ != other.simple_aggregate_) {
        return false;
    }
    if (details_ == other.details_ || id_ == TypeId::uint32) {
        return true;
    }
    return details_ && other.details_ && details_->entries == other.details_->entries &&
           details_->children == other.details_->children && details_->names == other.details_->names &&
           details_->signature == other.details_->signature && details_->declared_name == other.details_->declared_name;
}

std::size_t width_of(Physical physical) {
    return visit_scalar(physical, []<typename T>() { return sizeof(T); });
}

std::optional<IntegerRange> range_of(Physical physical) {
    if (physical == Physical::u128 || physical > Physical::i64) {
        return std::nullopt;
    }
    return visit_integer(physical, []<typename T>() {
        return IntegerRange{std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};
    });
}

}  // namespace howdah
