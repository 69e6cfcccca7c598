// Type names of both dialects.
#include "exec/binder/type_names.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

#include "core/calendar.h"
#include "core/postgres_types.h"
#include "exec/binder/binder.h"
#include "exec/binder/binding.h"
#include "exec/binder/literals.h"
#include "exec/functions/dates/time_units.h"

namespace howdah {

namespace {

using enum TypeId;

struct PlainName {
    std::string_view name;
    TypeId id;
};

/// ClickHouse's names for the types that take no parameters.
constexpr auto clickhouse_names = std::to_array<PlainName>({
    {"Bool", boolean},    {"UInt8", uint8},     {"UInt16", uint16},   {"UInt32", uint32}, {"UInt64", uint64},
    {"UInt128", uint128}, {"Int8", int8},       {"Int16", int16},     {"Int32", int32},   {"Int64", int64},
    {"Int128", int128},   {"Float32", float32}, {"Float64", float64}, {"String", string}, {"UUID", uuid},
    {"IPv4", ipv4},       {"IPv6", ipv6},       {"Date", date},       {"Date32", date32}, {"Nothing", nothing},
});

/// SQL's names, as ClickHouse reads them. A length or width after one changes nothing.
constexpr auto sql_names = std::to_array<PlainName>({
    {"boolean", boolean},
    {"tinyint", int8},
    {"int1", int8},
    {"byte", int8},
    {"smallint", int16},
    {"int2", int16},
    {"int", int32},
    {"integer", int32},
    {"mediumint", int32},
    {"int4", int32},
    {"bigint", int64},
    {"signed", int64},
    {"unsigned", uint64},
    {"float", float32},
    {"real", float32},
    {"single", float32},
    {"float4", float32},
    {"double", float64},
    {"double precision", float64},
    {"float8", float64},
    {"text", string},
    {"char", string},
    {"character", string},
    {"varchar", string},
    {"char varying", string},
    {"character varying", string},
    {"nchar", string},
    {"nvarchar", string},
    {"bpchar", string},
    {"name", string},
    {"tinytext", string},
    {"mediumtext", string},
    {"longtext", string},
    {"blob", string},
    {"clob", string},
    {"varbinary", string},
    {"bytea", string},
    {"tinyblob", string},
    {"mediumblob", string},
    {"longblob", string},
    {"varchar2", string},
    {"nchar varying", string},
    {"binary varying", string},
    {"char large object", string},
    {"character large object", string},
    {"nchar large object", string},
    {"binary large object", string},
    {"year", uint16},
    {"inet4", ipv4},
    {"inet6", ipv6},
});

/// The names that PostgreSQL reads otherwise.
constexpr auto postgres_names = std::to_array<PlainName>({{"int8", int64}, {"float", float64}});

constexpr std::array<std::string_view, 14> parameterized_names = {
    "Nullable",  "LowCardinality", "Array",      "Tuple",    "Map",        "FixedString", "Decimal",
    "Decimal32", "Decimal64",      "Decimal128", "DateTime", "DateTime64", "Enum8",       "Enum16"};

constexpr auto unbuilt_names = std::to_array<std::string_view>(
    {"int256", "uint256", "decimal256", "bfloat16", "time64", "variant", "dynamic", "point", "serial", "bigserial"});

constexpr auto unbuilt_postgres_names = std::to_array<std::string_view>({"timetz",      "time with time zone",
                                                                         "money",       "bit",
                                                                         "bit varying", "varbit",
                                                                         "macaddr",     "macaddr8",
                                                                         "tsvector",    "tsquery",
                                                                         "point",       "line",
                                                                         "lseg",        "box",
                                                                         "path",        "polygon",
                                                                         "circle",      "int4range",
                                                                         "int8range",   "numrange",
                                                                         "tsrange",     "tstzrange",
                                                                         "daterange",   "jsonpath",
                                                                         "citext",      "hstore",
                                                                         "ltree"});

constexpr unsigned postgres_timestamp_scale = 6;

bool has_modifiers(Oid oid) {
    constexpr std::array types = {Oid::varchar, Oid::bpchar, Oid::numeric, Oid::time, Oid::timestamp, Oid::timestamptz};
    return std::ranges::count(types, oid) > 0;
}

std::optional<TypeId> find_name(std::span<const PlainName> names, const std::string& lower) {
    const auto found = std::ranges::find_if(names, [&](const PlainName& entry) {
        return entry.name.size() == lower.size() && ast::lower_case(entry.name) == lower;
    });
    return found == names.end() ? std::nullopt : std::optional(found->id);
}

/// Where a type's name stands, which decides the names that the dialects read differently.
enum class Place : std::uint8_t { column, cast, postgres_cast };

/// Reads one name with its arguments.
class TypeReader {
public:
    TypeReader(const ast::TypeName& name, Place place)
        : name_(name), lower_(ast::lower_case(name.name)), place_(place) {}

    Type read() const {
        return binder::pointing_at(name_.offset, [&] {
            for (const auto family :
                 {&TypeReader::postgres, &TypeReader::plain, &TypeReader::number_or_text, &TypeReader::time,
                  &TypeReader::wrapper, &TypeReader::aggregate, &TypeReader::postgres_only}) {
                if (std::optional<Type> type = (this->*family)()) {
                    return std::move(*type);
                }
            }
            throw unknown();
        });
    }

    std::optional<Type> read_postgres() const {
        const auto* element = count() == 1 ? std::get_if<ast::TypeName>(&name_.arguments[0].value) : nullptr;
        if (name_.name == "Array" && element != nullptr) {
            const std::optional<Type> inner = TypeReader(*element, place_).read_postgres();
            return inner ? std::optional(Type::array(inner->nullable())) : std::nullopt;
        }
        if (std::ranges::count(unbuilt_postgres_names, lower_) > 0) {
            throw Error(SqlState::feature_not_supported, "type {} is not supported", name_.name).at(name_.offset);
        }
        const PostgresType* known = find_postgres_type(lower_ == "char varying" ? "varchar" : lower_);
        if (known == nullptr || known->stored_as == nothing) {
            return std::nullopt;
        }
        return binder::pointing_at(name_.offset, [&] { return with_modifiers(known->oid); });
    }

private:
    Type with_modifiers(Oid oid) const {
        expect_count(0, oid == Oid::numeric ? 2 : 1, "fewer modifiers");
        if (count() == 0) {
            return oid == Oid::bpchar && lower_ != "bpchar" ? Type::character(1) : type_of_oid(oid);
        }
        if (number(0) == 0 && (oid == Oid::varchar || oid == Oid::bpchar)) {
            throw Error(SqlState::invalid_parameter_value, "length for type {} must be at least 1", lower_);
        }
        switch (oid) {
            case Oid::varchar: return Type::varchar(number(0));
            case Oid::bpchar: return Type::character(number(0));
            case Oid::numeric: return Type::numeric(number(0), count() > 1 ? number(1) : 0);
            case Oid::time:
            case Oid::timestamp:
            case Oid::timestamptz: return type_of_oid(oid).with_time_precision(number(0));
            default: break;
        }
        if (lower_ == "float") {
            return number(0) <= std::numeric_limits<float>::digits ? float32 : float64;
        }
        if (oid != Oid::interval || number(0) < postgres_timestamp_scale) {
            throw Error(oid == Oid::interval ? SqlState::feature_not_supported : SqlState::syntax_error,
                        "type modifier is not allowed for type \"{}\"", lower_);
        }
        return postgres_interval;
    }

    std::size_t count() const { return name_.arguments.size(); }

    Error misused(std::string_view arguments) const {
        return {SqlState::syntax_error, "type {} takes {}", name_.name, arguments};
    }

    void expect_count(std::size_t least, std::size_t most, std::string_view arguments) const {
        if (count() < least || count() > most) {
            throw misused(arguments);
        }
    }

    const std::string& literal(std::size_t index, ast::LiteralKind kind, std::string_view what) const {
        const auto* value = std::get_if<ast::Literal>(&name_.arguments[index].value);
        if (!value || value->kind != kind) {
            throw misused(fmt::format("{} as argument {}", what, index + 1));
        }
        return value->text;
    }

    template <typename Integer = unsigned>
    Integer number(std::size_t index) const {
        const std::string& text = literal(index, ast::LiteralKind::integer, "a whole number");
        Integer value = 0;
        if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc()) {
            throw Error(SqlState::invalid_parameter_value, "{} is out of range for type {}", text, name_.name);
        }
        return value;
    }

    const TimeZone* zone(std::size_t index) const {
        return index < count() ? &TimeZone::named(literal(index, ast::LiteralKind::string, "a time zone")) : nullptr;
    }

    Type type(std::size_t index) const {
        const auto* inner = std::get_if<ast::TypeName>(&name_.arguments[index].value);
        if (!inner) {
            throw misused(fmt::format("a type as argument {}", index + 1));
        }
        return TypeReader(*inner, place_).read();
    }

    std::optional<Type> postgres() const {
        if (lower_ == "bytea" && place_ != Place::column) {
            return bytea;
        }
        if (place_ != Place::postgres_cast || std::ranges::count(clickhouse_names, name_.name, &PlainName::name) > 0) {
            return std::nullopt;
        }
        const PostgresType* known = name_.name == "Decimal" ? nullptr : find_postgres_type(lower_);
        if (known != nullptr && (has_modifiers(known->oid) || known->oid == Oid::name || known->oid == Oid::date)) {
            return read_postgres();
        }
        return find_name(postgres_names, lower_);
    }

    /// The names that only PostgreSQL has, such as `oid` and `interval`. Only casts take them.
    std::optional<Type> postgres_only() const {
        const PostgresType* known = find_postgres_type(lower_);
        if (known && known->stored_as == nothing) {
            throw Error(SqlState::feature_not_supported, "type {} is not supported", name_.name);
        }
        if (known && place_ == Place::column) {
            throw Error(SqlState::feature_not_supported, "type {} is not supported for a column of a ClickHouse table",
                        name_.name)
                .with_hint("{}", lower_.starts_with("json")
                                     ? "Use String, and read it with JSONExtract."
                                     : "Use String, or a Postgres-style table, which has no ENGINE.");
        }
        if (const PostgresType* element = lower_.starts_with('_') ? find_postgres_type(lower_.substr(1)) : nullptr) {
            return type_of_oid(element->array);
        }
        return known ? std::optional(type_of_oid(known->oid)) : std::nullopt;
    }

    std::optional<Type> aggregate() const {
        if (lower_ != "aggregatefunction" && lower_ != "simpleaggregatefunction") {
            return std::nullopt;
        }
        const auto* function = count() > 0 ? std::get_if<ast::TypeName>(&name_.arguments[0].value) : nullptr;
        if (!function) {
            throw misused("a function and the types of its arguments");
        }
        if (lower_ == "simpleaggregatefunction") {
            expect_count(2, 2, "a function and a type");
            return simple_aggregate_type(function->name, type(1));
        }
        std::vector<Vector> constants;
        for (const ast::TypeArgument& argument : function->arguments) {
            const auto* constant = std::get_if<ast::Literal>(&argument.value);
            if (!constant) {
                throw misused("constants as its function's parameters");
            }
            constants.push_back(binder::bind_literal(*constant, nullptr, false)->constant);
        }
        std::vector<Type> arguments;
        for (std::size_t i = 1; i < count(); ++i) {
            arguments.push_back(type(i));
        }
        return aggregate_state_type(function->name, arguments, constants);
    }

    std::optional<Type> plain() const {
        if (const auto id = find_name(clickhouse_names, lower_)) {
            expect_count(0, 0, "no arguments");
            return id;
        }
        const std::size_t space = lower_.rfind(' ');
        if (space != std::string::npos && lower_.ends_with("signed")) {
            const Type base = find_name(sql_names, lower_.substr(0, space)).value_or(nothing);
            if (base.is_integer()) {
                return Type::integer(!lower_.ends_with("unsigned"), width_of(base.physical()));
            }
        }
        return find_name(sql_names, lower_);
    }

    std::optional<Type> number_or_text() const {
        if (lower_ == "decimal" || lower_ == "numeric" || lower_ == "dec" || lower_ == "fixed") {
            expect_count(0, 2, "a precision and a scale");
            return Type::decimal(count() > 0 ? number(0) : 10, count() > 1 ? number(1) : 0);
        }
        for (const auto& [name, precision] : {std::pair{"decimal32", 9U}, {"decimal64", 18U}, {"decimal128", 38U}}) {
            if (lower_ == name) {
                expect_count(1, 1, "a scale");
                return Type::decimal(precision, number(0));
            }
        }
        if (lower_ == "fixedstring" || lower_ == "binary") {
            expect_count(1, 1, "a length");
            return Type::fixed_string(number(0));
        }
        return lower_ == "enum" || lower_ == "enum8" || lower_ == "enum16" ? std::optional(enumeration())
                                                                           : std::nullopt;
    }

    /// An entry without a number has the one after the entry before it.
    Type enumeration() const {
        expect_count(1, count(), "at least one entry");
        std::vector<EnumEntry> entries;
        for (std::size_t i = 0; i < count(); ++i) {
            if (const auto& label = name_.arguments[i].label) {
                entries.push_back({*label, number<std::int16_t>(i)});
            } else if (i > 0 && entries.back().number == std::numeric_limits<std::int16_t>::max()) {
                throw misused("numbers up to 32767");
            } else {
                entries.push_back({literal(i, ast::LiteralKind::string, "'name' = number"),
                                   static_cast<std::int16_t>(i == 0 ? 1 : entries.back().number + 1)});
            }
        }
        const bool fits_byte = std::ranges::all_of(
            entries, [](const EnumEntry& entry) { return range_of(Physical::i8)->contains(entry.number); });
        return Type::enumeration(lower_ == "enum8" || (lower_ == "enum" && fits_byte) ? enum8 : enum16,
                                 std::move(entries));
    }

    std::optional<Type> time() const {
        for (const TimeUnit& unit : time_units) {
            if (lower_.starts_with("interval") && name_.name == Type::interval(unit.id).name()) {
                expect_count(0, 0, "no arguments");
                return Type::interval(unit.id);
            }
        }
        if (lower_ == "timestamptz" || lower_ == "timestamp with time zone" ||
            lower_ == "timestamp without time zone") {
            expect_count(0, 1, "a precision");
            return Type::date_time64(count() > 0 ? number(0) : postgres_timestamp_scale);
        }
        const bool in_seconds = lower_ == "datetime" || lower_ == "datetime32" || lower_ == "timestamp";
        if (!in_seconds && lower_ != "datetime64") {
            return std::nullopt;
        }
        const auto* first = count() > 0 ? std::get_if<ast::Literal>(&name_.arguments[0].value) : nullptr;
        if (in_seconds && (!first || first->kind != ast::LiteralKind::integer)) {
            expect_count(0, 1, "a time zone");
            return Type::date_time(zone(0));
        }
        expect_count(0, 2, "a precision and a time zone");
        const unsigned scale = count() > 0 ? number(0) : 3;
        return in_seconds && scale == 0 ? Type::date_time(zone(1)) : Type::date_time64(scale, zone(1));
    }

    std::optional<Type> wrapper() const {
        if (lower_ == "tuple") {
            return named_tuple();
        }
        if (lower_ == "nested") {
            return Type::array(named_tuple());
        }
        if (lower_ == "map") {
            expect_count(2, 2, "the types of its keys and of its values");
            return Type::map(type(0), type(1));
        }
        if (lower_ != "array" && lower_ != "nullable" && lower_ != "lowcardinality") {
            return std::nullopt;
        }
        expect_count(1, 1, "one type");
        const Type inner = type(0);
        if (lower_ == "array") {
            return Type::array(inner);
        }
        if (inner.is_nested() || inner.is_low_cardinality() || (lower_ == "nullable" && inner.is_nullable())) {
            throw Error(SqlState::datatype_mismatch, "type {} cannot be inside {}", inner.name(), name_.name);
        }
        return lower_ == "nullable" ? inner.nullable() : inner.low_cardinality();
    }

    Type named_tuple() const {
        expect_count(1, count(), "at least one type");
        std::vector<Type> fields;
        std::vector<std::string> names;
        for (std::size_t i = 0; i < count(); ++i) {
            fields.push_back(type(i));
            if (const auto& label = name_.arguments[i].label) {
                names.push_back(*label);
            }
        }
        if (!names.empty() && names.size() != fields.size()) {
            throw misused("a name for all of its elements or for none");
        }
        return Type::tuple(std::move(fields), std::move(names));
    }

    Error unknown() const {
        if (std::ranges::count(unbuilt_names, lower_) + std::ranges::count(unbuilt_postgres_names, lower_) > 0) {
            return {SqlState::feature_not_supported, "type {} is not supported", name_.name};
        }
        std::vector<std::string> candidates(parameterized_names.begin(), parameterized_names.end());
        for (const auto names : {std::span<const PlainName>(clickhouse_names), {sql_names}}) {
            std::ranges::transform(names, std::back_inserter(candidates),
                                   [](const auto& entry) { return std::string(entry.name); });
        }
        return Error(SqlState::undefined_object, "type \"{}\" does not exist", name_.name)
            .suggesting(name_.name, candidates);
    }

    const ast::TypeName& name_;
    std::string lower_;
    Place place_;
};

}  // namespace

Type bind_type(const ast::TypeName& name) {
    return TypeReader(name, Place::column).read();
}

std::optional<Type> binder::find_postgres_column_type(const ast::TypeName& name) {
    return TypeReader(name, Place::postgres_cast).read_postgres();
}

Type binder::bind_cast_type(const ast::TypeName& name, const Settings& settings) {
    return TypeReader(name, settings.postgres_manners ? Place::postgres_cast : Place::cast).read();
}

}  // namespace howdah
