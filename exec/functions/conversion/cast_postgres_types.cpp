// Conversions from and to the types that only PostgreSQL has. Most go by way of text, whose reader rounds and checks.
#include "core/ascii.h"
#include "core/big_decimal.h"
#include "core/network.h"
#include "core/postgres_types.h"
#include "core/time_from_text.h"
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/kernel.h"
#include "exec/functions/string_writer.h"

namespace howdah {
namespace {

Conversion writing(std::function<std::string(const Value&)> text_of) {
    const auto write = [text_of = std::move(text_of)](const Vector& values) {
        StringWriter texts(values.size());
        for (std::size_t row = 0; row < values.size(); ++row) {
            texts.append(text_of(values.value_at(row)));
            texts.end_row();
        }
        return texts.finish();
    };
    return {.apply = write, .may_throw = true};
}

/// A float keeps only the digits that it is sure of.
Conversion digits_of(const Type& from, const Type& to) {
    if (from.is_float()) {
        return writing([digits = from.id() == TypeId::float32 ? 6 : 15](const Value& real) {
            return fmt::format("{:.{}g}", real.as_real(), digits);
        });
    }
    if (from.id() == TypeId::numeric && (to.is_integer() || to.is_wide_integer())) {
        return writing([](const Value& packed) { return BigDecimal::unpack(packed.as_string()).rounded(0).text(); });
    }
    return {.apply = [](const Vector& values) { return to_text(values, {TextStyle::postgres}); }};
}

Conversion reading(const Type& to) {
    return {.apply = [to](const Vector& texts) { return from_text(texts, to, {TextStyle::postgres}); },
            .may_throw = true};
}

std::optional<Conversion> numeric_conversion(const Type& from, const Type& to) {
    const auto is_number = [](const Type& type) { return type.is_number() || type.id() == TypeId::numeric; };
    const bool rounds = to.is_decimal() && to.has_flavour();
    if (!is_number(from) || !is_number(to) || from.id() == TypeId::boolean || to.id() == TypeId::boolean) {
        return std::nullopt;
    }
    if (from.id() == TypeId::numeric && to == TypeId::numeric) {
        return Conversion{.is_monotonic = true};
    }
    if (from.id() == TypeId::numeric || to.id() == TypeId::numeric ||
        (rounds && (from.is_float() || from.scale() > to.scale()))) {
        return chain(digits_of(from, to), reading(to));
    }
    return rounds ? std::optional(number_conversion(from, to, CastMode::assign, to)) : std::nullopt;
}

std::optional<Conversion> network_conversion(const Type& from, const Type& to) {
    const auto is_address = [](const Type& type) { return travels_as(type) == Oid::inet || type.id() == TypeId::inet; };
    if (from.id() == TypeId::inet && to.flavour() == Oid::cidr) {
        return writing([](const Value& packed) {
            const Network network = Network::unpack(packed.as_string());
            return network.masked(network.prefix_bits).pack();
        });
    }
    if (from.id() == TypeId::inet && to == TypeId::string) {
        return writing([](const Value& packed) { return Network::unpack(packed.as_string()).text(true); });
    }
    const bool has_network = from.id() == TypeId::inet || to.id() == TypeId::inet;
    return has_network && is_address(from) && is_address(to) ? std::optional(chain(digits_of(from, to), reading(to)))
                                                             : std::nullopt;
}

Conversion rounding_time(const Type& from, const Type& to, CastMode mode, const Settings& settings) {
    const FunctionPointer exact = bind_cast(from, to.with_time_precision(std::nullopt), mode, settings);
    const auto convert = [exact, to](const Vector& values) {
        return map_values<std::int64_t, std::int64_t>(
            call_function(*exact, {&values, 1}, values.size()),
            [&](std::int64_t time) { return rounded_to_precision(time, to); });
    };
    return {.apply = convert, .may_throw = exact->may_throw, .is_monotonic = exact->is_monotonic};
}

}  // namespace

Vector without_padding(const Vector& values) {
    Vector result = map_values<std::string_view, std::string_view>(values, without_trailing_spaces);
    result.keep_alive(values);
    return result;
}

std::optional<Conversion> postgres_type_conversion(const Type& from, const Type& to, CastMode mode,
                                                   const Settings& settings) {
    if (to.time_precision()) {
        return rounding_time(from, to, mode, settings);
    }
    if (from.time_precision() && from.with_time_precision(std::nullopt) == to) {
        return Conversion{.is_monotonic = true};
    }
    if (from.id() == TypeId::string && to.id() == TypeId::bytea && settings.dialect == Dialect::postgres) {
        return reading(to);
    }
    if (from.flavour() == Oid::jsonb && to.is_integer() && to.id() != TypeId::boolean) {
        return chain(reading(TypeId::numeric), chain(digits_of(TypeId::numeric, to), reading(to)));
    }
    const std::optional<Conversion> number = numeric_conversion(from, to);
    return number ? number : network_conversion(from, to);
}

}  // namespace howdah
