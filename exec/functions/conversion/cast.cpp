// `bind_cast`: which conversion joins two types, and what happens to NULL.
#include "exec/functions/postgres/cast.h"
#include "core/postgres_types.h"
#include "core/setting_list.h"
#include "exec/aggregates/aggregate.h"
#include "exec/functions/array_writer.h"
#include "exec/functions/characters.h"
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/dates/date_parsing.h"
#include "exec/functions/dates/local_time.h"
#include "exec/functions/row_kernel.h"
#include "exec/recipes.h"

namespace howdah {
namespace {

Conversion pad_with_zeros(const Type& to) {
    const auto pad = [to](const Vector& values) {
        StringWriter writer(values.size());
        for (std::size_t row = 0; row < values.size(); ++row) {
            const std::string_view text = values.string_at(row);
            if (text.size() > to.fixed_length()) {
                throw BadValue(Error(SqlState::string_data_right_truncation, "value {} is too long for type {}",
                                     to_literal(values, row), to.name()),
                               row);
            }
            writer.append(text);
            std::fill_n(writer.extend(to.fixed_length() - text.size()), to.fixed_length() - text.size(), '\0');
            writer.end_row();
        }
        return writer.finish();
    };
    return {.apply = pad, .may_throw = true};
}

Conversion keep_characters(std::size_t count) {
    return {.apply = [count](const Vector& values) {
        Vector result = map_values<std::string_view, std::string_view>(
            values, [count](std::string_view text) { return cut<CodePoints>(text, 0, count); });
        result.keep_alive(values);
        return result;
    }};
}

Conversion parse_as(const Type& to, OnBadText on_bad, const Settings& settings) {
    const auto parse = [=, options = TextOptions{.zone = settings.time_zone}](const Vector& texts) {
        return from_text(texts, to, options, on_bad);
    };
    return {.apply = parse, .may_throw = true};
}

Conversion to_string(const Type& from, const Type& to, CastMode mode, const Settings& settings) {
    Conversion text;
    if (!from.is_string()) {
        const TextStyle style = from.has_flavour() || is_json(to) ? TextStyle::postgres : TextStyle::clickhouse;
        text.apply = [options = TextOptions{style, settings.time_zone}](const Vector& values) {
            return to_text(values, options);
        };
        text.may_throw = from.is_enum();  // What lies under a NULL need not have a name.
    } else if (from.id() == TypeId::fixed_string && to.id() == TypeId::string) {
        text.apply = without_trailing_zeros;
    } else if (from.flavour() == Oid::bpchar && to.flavour() != Oid::bpchar) {
        text.apply = without_padding;
    } else {
        text.is_monotonic = true;
    }
    if (to.has_flavour() && from.flavour() == to.flavour() && to.max_length() == 0) {
        return text;
    }
    if (to.max_length() > 0 && mode == CastMode::convert) {
        text = chain(text, keep_characters(to.max_length()));
    }
    if (is_json(to) || (to.max_length() > 0 && (mode == CastMode::assign || to.flavour() == Oid::bpchar))) {
        return chain(text, parse_as(to, OnBadText::fail, settings));
    }
    return to.id() == TypeId::fixed_string ? chain(text, pad_with_zeros(to)) : text;
}

Vector addresses_of_bytes(const Vector& values) {
    return map_values<UInt128, std::string_view>(values, [](std::string_view bytes) {
        UInt128 address = 0;
        for (const unsigned char byte : bytes) {
            address = address << 8 | byte;
        }
        return address;
    });
}

Conversion from_string(const Type& from, const Type& to, CastMode mode, OnBadText on_bad, const Settings& settings) {
    if (mode == CastMode::convert && on_bad == OnBadText::fail && to.is_integer() && to.id() != TypeId::boolean &&
        !to.has_flavour()) {
        const Type wide = Type::integer(to.is_signed(), 8);  // As in ClickHouse, '300' wraps as 300 does.
        return chain(from_string(from, wide, CastMode::assign, on_bad, settings),
                     number_conversion(wide, to, mode, to));
    }
    if (to.id() == TypeId::ipv6 && from.fixed_length() == sizeof(UInt128)) {
        return {.apply = addresses_of_bytes};
    }
    const Conversion text = to_string(from, TypeId::string, mode, settings);
    // Where PostgreSQL's clients write `::date`, a day out of range must not turn into another.
    const bool is_postgres_type = to.is_timestamp() || (to.id() == TypeId::date32 && settings.postgres_manners) ||
                                  settings.dialect == Dialect::postgres;
    if (mode == CastMode::convert && is_date_or_time(to) && !is_postgres_type) {
        return chain(text, time_parsing(to, on_bad, settings));
    }
    const bool is_address = to.id() == TypeId::ipv4 || to.id() == TypeId::ipv6;
    if (is_address && on_bad == OnBadText::fail &&
        is_switched_on(settings, "cast_ipv4_ipv6_default_on_conversion_error")) {
        on_bad = OnBadText::give_default;
    }
    return chain(text, parse_as(to, on_bad, settings));
}

Conversion number_to_enum(const Type& from, const Type& to) {
    const auto check = [to](const Vector& values) {
        const Vector numbers = convert_numbers(values, Physical::i16);
        for (std::size_t row = 0; row < values.size(); ++row) {
            if (!to.enum_name(Rows<std::int16_t>(numbers)[row])) {
                fail_to_fit(values, row, to);
            }
        }
        return values;
    };
    return chain(number_conversion(from, *number_behind(to), CastMode::assign, to),
                 {.apply = check, .may_throw = true});
}

constexpr UInt128 ipv4_mapped_prefix = UInt128{0xFFFF} << 32;

Vector ipv4_to_ipv6(const Vector& values) {
    return map_values<UInt128, std::uint32_t>(values,
                                              [](std::uint32_t address) { return ipv4_mapped_prefix | address; });
}

Vector ipv6_to_ipv4(const Vector& values) {
    return generate<std::uint32_t>(values.size(), [&, addresses = Rows<UInt128>(values)](std::size_t row) {
        if (addresses[row] >> 32 != ipv4_mapped_prefix >> 32) {
            fail_to_fit(values, row, TypeId::ipv4);
        }
        return addresses[row];
    });
}

std::optional<Conversion> scalar_conversion(const Type& from, const Type& to, CastMode mode, const Settings& settings) {
    if (to.id() == TypeId::postgres_interval || (is_interval(from) && is_interval(to))) {
        return interval_conversion(from, to);
    }
    if (from.physical() == Physical::u128 &&
        (to.id() == TypeId::uint128 || (from.is_number() && to.id() == TypeId::ipv6))) {
        return Conversion{.is_monotonic = true};
    }
    if (is_date_or_time(from) || is_date_or_time(to)) {
        const bool uses_own_zone = from.is_date_time() && !(from.is_timestamp() && to.is_date_time());
        return time_conversion(from, to, mode, zone_of(uses_own_zone ? from : to, settings));
    }
    if (from.id() == TypeId::ipv4 && to.id() == TypeId::ipv6) {
        return Conversion{.apply = ipv4_to_ipv6, .is_monotonic = true};
    }
    if (from.id() == TypeId::ipv6 && to.id() == TypeId::ipv4) {
        return Conversion{.apply = ipv6_to_ipv4, .may_throw = true};
    }
    if (from.is_enum() && to.is_enum()) {
        return chain(to_string(from, TypeId::string, mode, settings),
                     from_string(TypeId::string, to, mode, OnBadText::fail, settings));
    }
    const std::optional<Type> from_number = number_behind(from);
    const std::optional<Type> to_number = number_behind(to);
    if (!from_number || !to_number || to.id() == TypeId::nothing || !(from.is_number() || to.is_number())) {
        return std::nullopt;
    }
    return to.is_enum() ? number_to_enum(from, to) : number_conversion(*from_number, *to_number, mode, to);
}

/// The result keeps the Nullable of the elements.
BoundFunction cast_arrays(const Type& from, const Type& to, CastMode mode, const Settings& settings) {
    const FunctionPointer cast = bind_cast(from.element(), to.element(), mode, settings);
    const auto convert = [cast](const Vector& values) {
        const Vector arrays = without_gaps(values);
        try {
            return with_elements(arrays, call_function(*cast, {&arrays.elements(), 1}, arrays.elements().size()));
        } catch (const BadValue& bad) {
            const std::span slices(arrays.values<Slice>(), arrays.size());
            throw BadValue(bad, std::ranges::upper_bound(slices, bad.row(), {}, &Slice::begin) - slices.begin() - 1);
        }
    };
    const Type& element = cast->result;
    return {.result = to.id() == TypeId::map ? Type::map(element.fields()[0], element.fields()[1])
                                             : Type::array(element).flavoured(to.flavour()),
            .kernel = on_first(convert),
            .may_throw = cast->may_throw};
}

/// For each field of `to`, the field of `from` that it is made of, or past the last for none. Tuples that share a name
/// are matched by names, and others by position. Nothing if they do not match.
std::optional<std::vector<std::size_t>> source_fields(const Type& from, const Type& to) {
    const std::span<const std::string> names = from.field_names();
    const bool by_name = std::ranges::find_first_of(names, to.field_names()) != names.end();
    std::vector<std::size_t> sources;
    for (std::size_t i = 0; i < to.fields().size(); ++i) {
        sources.push_back(by_name ? std::ranges::find(names, to.field_names()[i]) - names.begin() : i);
    }
    return by_name || from.fields().size() == to.fields().size() ? std::optional(sources) : std::nullopt;
}

BoundFunction cast_tuples(const Type& from, const Type& to, CastMode mode, const Settings& settings) {
    const std::vector<std::size_t> sources = *source_fields(from, to);
    std::vector<FunctionPointer> casts;
    std::vector<Type> types;
    for (std::size_t i = 0; i < to.fields().size(); ++i) {
        const Type& source = sources[i] < from.fields().size() ? from.fields()[sources[i]] : to.fields()[i];
        casts.push_back(bind_cast(source, to.fields()[i], mode, settings));
        types.push_back(casts.back()->result);
    }
    const Type result = Type::tuple(types, {to.field_names().begin(), to.field_names().end()});
    const auto convert = [casts, sources, result](const Vector& tuples) {
        std::vector<Vector> fields;
        for (const FunctionPointer& cast : casts) {
            const std::size_t source = sources[fields.size()];
            const Vector field = source < tuples.fields().size() ? field_of(tuples, source)
                                                                 : Vector::defaults(cast->result, tuples.size());
            fields.push_back(call_function(*cast, {&field, 1}, tuples.size()).flatten());
        }
        return Vector::from_fields(result, tuples.size(), std::move(fields));
    };
    return {.result = result,
            .kernel = on_first(convert),
            .may_throw = std::ranges::any_of(casts, [](const FunctionPointer& cast) { return cast->may_throw; })};
}

bool is_pair_of_arrays(const Type& type) {
    return type.fields().size() == 2 && type.fields()[0].id() == TypeId::array &&
           type.fields()[1].id() == TypeId::array;
}

BoundFunction cast_pair_to_map(const Type& from, const Type& to, CastMode mode, const Settings& settings) {
    const InnerCall zip("arrayZip", {{from.fields()[0]}, {from.fields()[1]}}, settings);
    BoundFunction function = cast_arrays(zip.result(), to, mode, settings);
    function.kernel = [zip, cast = function.kernel](Arguments arguments, std::size_t rows) {
        return cast(std::array{zip({field_of(arguments[0], 0), field_of(arguments[0], 1)})}, rows);
    };
    function.may_throw = true;
    return function;
}

/// Between types without Nullable.
BoundFunction cast_values(const Type& from, const Type& to, CastMode mode, OnBadText on_bad, const Settings& settings) {
    std::optional<Conversion> conversion;
    if (from == to) {
        conversion = Conversion{.is_monotonic = true};
    } else if (from.id() == TypeId::nothing) {
        conversion = Conversion{.apply = [to](const Vector& values) { return Vector::defaults(to, values.size()); }};
    } else if (from.id() == TypeId::aggregate_function && to.id() == TypeId::aggregate_function) {
        conversion = states_are_compatible(from, to) ? std::optional(Conversion()) : std::nullopt;
    } else if (const std::optional<Conversion> special = postgres_type_conversion(from, to, mode, settings)) {
        conversion = special;
    } else if (to.is_string()) {
        conversion = to_string(from, to, mode, settings);
    } else if (from.is_string()) {
        conversion = from_string(from, to, mode, on_bad, settings);
    } else if (from.physical() == Physical::array && to.physical() == Physical::array) {
        return cast_arrays(from, to, mode, settings);
    } else if (from.id() == TypeId::tuple && to.id() == TypeId::tuple && source_fields(from, to)) {
        return cast_tuples(from, to, mode, settings);
    } else if (to.id() == TypeId::map && is_pair_of_arrays(from)) {
        return cast_pair_to_map(from, to, mode, settings);
    } else if (!from.is_nested() && !to.is_nested()) {
        conversion = scalar_conversion(from, to, mode, settings);
    }
    if (!conversion) {
        throw Error(SqlState::cannot_coerce, "cannot cast type {} to {}", from.name(), to.name());
    }
    return {.result = to,
            .kernel = on_first(*conversion),
            .may_throw = conversion->may_throw,
            .is_monotonic = conversion->is_monotonic,
            .takes_dictionaries = !conversion->apply};
}

BoundFunction assign_defaults_for_nulls(const Type& from, const Type& to, const Settings& settings) {
    const FunctionPointer cast = bind_cast(from, to.nullable(), CastMode::assign, settings);
    const auto convert = [cast, to](Arguments arguments, std::size_t rows) {
        const Vector values = call_function(*cast, arguments, rows);
        return choose(null_flags(values), Vector::defaults(to, rows), values.without_nulls());
    };
    return {.result = to, .kernel = convert, .handles_nulls = true, .may_throw = cast->may_throw};
}

}  // namespace

const TimeZone& zone_of(const Type& type, const Settings& settings) {
    return type.zone() != nullptr ? *type.zone() : *settings.time_zone;
}

Vector without_trailing_zeros(const Vector& values) {
    Vector result = map_values<std::string_view, std::string_view>(
        values, [](std::string_view text) { return text.substr(0, text.find_last_not_of('\0') + 1); });
    result.keep_alive(values);
    return result;
}

Conversion chain(const Conversion& first, const Conversion& second) {
    Conversion both = first.apply ? first : second;
    if (first.apply && second.apply) {
        both.apply = [first, second](const Vector& values) { return second(first(values)); };
    }
    both.may_throw = first.may_throw || second.may_throw;
    both.is_monotonic = first.is_monotonic && second.is_monotonic;
    return both;
}

FunctionPointer bind_cast(const Type& from, const Type& to, CastMode mode, const Settings& settings) {
    BoundFunction function;
    if (mode == CastMode::assign && from.is_nullable() && !to.is_nullable()) {
        function = assign_defaults_for_nulls(from, to, settings);
    } else {
        const OnBadText on_bad = mode == CastMode::convert && to.is_nullable() ? OnBadText::give_null : OnBadText::fail;
        const FunctionPointer as_postgres =
            mode == CastMode::assign && settings.dialect == Dialect::postgres
                ? bind_postgres_assignment(from.bare().marked(from.mark()), to.bare(), settings)
                : nullptr;
        function = as_postgres ? *as_postgres : cast_values(from.bare(), to.bare(), mode, on_bad, settings);
        function.result = function.result.nullable(from.is_nullable() || to.is_nullable())
                              .low_cardinality(to.is_low_cardinality())
                              .marked(to.mark());
    }
    function.name = "CAST";
    function.parameters = {from};
    const FunctionPointer bound = std::make_shared<const BoundFunction>(std::move(function));
    return keeps_recipes() ? with_recipe(bound, CastRecipe{from, to, mode, settings}) : bound;
}

}  // namespace howdah
