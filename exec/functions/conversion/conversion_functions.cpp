// toUInt8, toDateOrNull and their kin.
#include "exec/functions/conversion/accurate_cast.h"
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/conversion/families.h"
#include "exec/functions/dates/local_time.h"
#include "exec/functions/row_kernel.h"
#include "exec/functions/varying_argument.h"

namespace howdah {
namespace {

/// Reads the type to convert to from the first `count` arguments, of which the first is the value.
using ChooseTarget = std::function<Type(const CallSite&, std::size_t count)>;

struct Target {
    std::string name;
    ChooseTarget type;
    std::string sample;          // Text that converts to it, and reads the same afterwards.
    std::string zero = "0";      // Its default, as text.
    std::string more_takes;      // The arguments after the first, in words.
    std::string more_arguments;  // Those of the examples.
};

BoundFunction bind_conversion(const CallSite& call, const Type& to) {
    BoundFunction function = *bind_cast(call.type(0), to, CastMode::convert, call.settings());
    function.kernel = [cast = function.kernel](Arguments arguments, std::size_t rows) {
        return cast(arguments.first(1), rows);
    };
    if (call.size() > 1) {
        function.name.clear();
    }
    return function;
}

/// The optional second argument is the zone in which an instant is read.
BoundFunction bind_conversion_in_zone(const CallSite& call, const Type& to) {
    call.require_count(1, 2);
    if (call.size() == 1) {
        return bind_conversion(call, to);
    }
    if (to.is_string() && !call.is_constant(1)) {
        return bind_for_each_string(call, 1, to);
    }
    call.require(!call.constant_string(1).empty());
    Settings settings = call.settings();
    settings.time_zone = &call.zone(1);
    const Type& given = call.type(0);
    const Type from = given.is_timestamp() ? Type::date_time64(given.scale()) : in_zone(given, nullptr);
    const FunctionPointer cast = bind_cast(from, to, CastMode::convert, settings);
    const auto convert = [cast, from](const Vector& values) {
        return call_function(*cast, std::array{values.with_type(from)}, values.size());
    };
    return {
        .result = to, .kernel = on_first(convert), .may_throw = cast->may_throw, .is_monotonic = cast->is_monotonic};
}

BoundFunction bind_lenient(const CallSite& call, const Type& to, OnBadText on_bad) {
    if (call.type(0).is_integer() && is_date_or_time(to)) {
        return bind_accurate_cast(call, to, on_bad, call.size());
    }
    call.require(call.type(0).is_string());
    const auto parse =
        [on_bad, zero = zero_of(to),
         cast = bind_cast(TypeId::string, to.nullable(), CastMode::convert, call.settings())](const Vector& texts) {
            const Vector values = call_function(*cast, {&texts, 1}, texts.size());
            return on_bad == OnBadText::give_null
                       ? values
                       : choose(null_flags(values), zero.repeat(0, values.size()), values.without_nulls());
        };
    return {.result = to.nullable(on_bad == OnBadText::give_null),
            .parameters = {TypeId::string},
            .kernel = on_first(parse)};
}

ChooseTarget plain(TypeId id) {
    return [id](const CallSite& call, std::size_t count) {
        call.require(count == 1);
        return Type(id);
    };
}

ChooseTarget decimal(unsigned precision) {
    return [precision](const CallSite& call, std::size_t count) {
        call.require(count == 2);
        return Type::decimal(precision, size_argument(call, 1));
    };
}

ChooseTarget time(TypeId id) {
    return [id](const CallSite& call, std::size_t count) { return time_type_of_call(call, id, count); };
}

/// The default comes last, and is told from the arguments that name the type by being neither a scale nor a zone.
BoundFunction bind_or_default(const CallSite& call, const Target& target) {
    const bool needs_scale = target.more_takes.starts_with(", scale");
    std::size_t fixed = std::min<std::size_t>(needs_scale ? 2 : 1, call.size());
    if (target.more_takes.ends_with("zone]") && fixed < call.size() && call.type(fixed).is_string()) {
        ++fixed;
    }
    return bind_accurate_cast(call, target.type(call, fixed), OnBadText::give_default, fixed);
}

std::vector<Target> targets() {
    std::vector<Target> all;
    for (const TypeId id :
         {TypeId::uint8, TypeId::uint16, TypeId::uint32, TypeId::uint64, TypeId::uint128, TypeId::int8, TypeId::int16,
          TypeId::int32, TypeId::int64, TypeId::int128, TypeId::float32, TypeId::float64}) {
        all.push_back({Type(id).name(), plain(id), "42"});
    }
    all.insert(
        all.end(),
        {{"Bool", plain(TypeId::boolean), "true", "false"},
         {"Decimal32", decimal(9), "1.25", "0", ", scale", ", 2"},
         {"Decimal64", decimal(18), "1.25", "0", ", scale", ", 2"},
         {"Decimal128", decimal(38), "1.25", "0", ", scale", ", 2"},
         {"Date", plain(TypeId::date), "2024-02-29", "1970-01-01"},
         {"Date32", plain(TypeId::date32), "1924-02-29", "1900-01-01"},
         {"DateTime", time(TypeId::date_time), "2024-02-29 21:05:09", "1970-01-01 00:00:00", "[, zone]"},
         {"DateTime64", time(TypeId::date_time64), "2024-02-29 21:05:09.25", "1970-01-01 00:00:00.00",
          ", scale[, zone]", ", 2"},
         {"UUID", plain(TypeId::uuid), "0f8fad5b-d9cb-469f-a165-70867728950e", "00000000-0000-0000-0000-000000000000"},
         {"IPv4", plain(TypeId::ipv4), "192.0.2.1", "0.0.0.0"},
         {"IPv6", plain(TypeId::ipv6), "2001:db8::1", "::"}});
    return all;
}

[[gnu::cold]] void add_conversions(FunctionRegistry& registry, const Target& target) {
    const bool is_date = target.name == "Date" || target.name == "Date32";
    const std::string name = "to" + target.name;
    const std::map<std::string, std::vector<std::string>> aliases = {{"toDate", {"date"}},
                                                                     {"toDateTime", {"toDateTime32"}}};
    registry.add({.name = name,
                  .aliases = aliases.contains(name) ? aliases.at(name) : std::vector<std::string>(),
                  .takes = "value" + (is_date ? "[, zone]" : target.more_takes),
                  .summary = fmt::format("Converts to {}.", target.name),
                  .example = {fmt::format("{}('{}'{})", name, target.sample, target.more_arguments), target.sample},
                  .bind = [target, is_date](const CallSite& call) {
                      return is_date
                                 ? bind_conversion_in_zone(call, target.name == "Date" ? TypeId::date : TypeId::date32)
                                 : bind_conversion(call, target.type(call, call.size()));
                  }});
    for (const OnBadText on_bad : {OnBadText::give_null, OnBadText::give_default}) {
        const std::string lenient = name + (on_bad == OnBadText::give_null ? "OrNull" : "OrZero");
        const std::string fallback = on_bad == OnBadText::give_null ? "NULL" : target.zero;
        registry.add({.name = lenient,
                      .takes = "string" + target.more_takes,
                      .summary = fmt::format("Reads text as {}, or gives {}.", target.name, fallback),
                      .example = {fmt::format("{}('x'{})", lenient, target.more_arguments), fallback},
                      .bind = [type = target.type, on_bad](const CallSite& call) {
                          return bind_lenient(call, type(call, call.size()), on_bad);
                      }});
    }
    registry.add(
        {.name = name + "OrDefault",
         .takes = "value" + target.more_takes + "[, default]",
         .summary = fmt::format("Converts to {}, or gives the default if the value does not fit.", target.name),
         .example = {fmt::format("{}OrDefault('x'{})", name, target.more_arguments), target.zero},
         .bind = [target](const CallSite& call) { return bind_or_default(call, target); },
         .handles_nulls = true});
}

std::string_view cut_to_zero(std::string_view text) noexcept {
    return text.substr(0, text.find('\0'));
}

BoundFunction bind_to_fixed_string(const CallSite& call) {
    call.require(call.size() == 2 && call.type(0).is_string());
    return bind_conversion(call, Type::fixed_string(size_argument(call, 1)));
}

BoundFunction bind_to_low_cardinality(const CallSite& call) {
    call.require(call.size() == 1 && !call.type(0).is_nested());
    return relabel(call.type(0), call.type(0).low_cardinality());
}

}  // namespace

unsigned size_argument(const CallSite& call, std::size_t index) {
    const std::int64_t size = call.constant_integer(index);
    call.require(size >= 0 && size <= INT32_MAX);
    return size;
}

Type time_type_of_call(const CallSite& call, TypeId id, std::size_t count) {
    count = std::min(count, call.size());
    const bool has_scale = count > 1 && (id == TypeId::date_time64 || call.type(1).is_integer());
    const std::size_t zone_index = has_scale ? 2 : 1;
    call.require(count >= 1 && count <= zone_index + 1);
    const unsigned scale = has_scale ? size_argument(call, 1) : id == TypeId::date_time64 ? 3 : 0;
    const TimeZone* zone = call.named_zone(zone_index < count ? zone_index : call.size());
    return id == TypeId::date_time64 || scale > 0 ? Type::date_time64(scale, zone) : Type::date_time(zone);
}

void register_conversion_functions(FunctionRegistry& registry) {
    for (const Target& target : targets()) {
        add_conversions(registry, target);
    }
    registry.add({.name = "toString",
                  .takes = "value[, zone]",
                  .summary = "Gives the text of a value.",
                  .example = {"toString([1, 2])", "[1,2]"},
                  .bind = [](const CallSite& call) { return bind_conversion_in_zone(call, TypeId::string); }});
    registry.add({.name = "toStringCutToZero",
                  .takes = "string",
                  .summary = "The string up to its first zero byte.",
                  .example = {"toStringCutToZero(toFixedString('a', 3))", "a"},
                  .bind = row_kernel<cut_to_zero>});
    registry.add({.name = "toFixedString",
                  .takes = "string, length",
                  .summary = "Pads a string with zero bytes. A longer one is an error.",
                  .example = {"hex(toFixedString('a', 2))", "6100"},
                  .bind = bind_to_fixed_string});
    registry.add({.name = "toLowCardinality",
                  .takes = "value",
                  .summary = "Gives the value under a LowCardinality type.",
                  .example = {"toTypeName(toLowCardinality('a'))", "LowCardinality(String)"},
                  .bind = bind_to_low_cardinality,
                  .handles_nulls = true});
}

}  // namespace howdah
