// toUInt8, toDateOrNull and their kin.
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/dates/local_time.h"
#include "exec/functions/kernel.h"

namespace howdah {
namespace {

/// Reads the type to convert to from the arguments after the first.
using ChooseTarget = std::function<Type(const CallSite&)>;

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
    Settings settings = call.settings();
    settings.time_zone = &call.zone(1);
    const Type& given = call.type(0);
    const Type from = given.id() == TypeId::date_time64 ? Type::date_time64(given.scale())
                      : given.is_date_time()            ? TypeId::date_time
                                                        : given;
    const FunctionPointer cast = bind_cast(from, to, CastMode::convert, settings);
    const auto convert = [cast, from](const Vector& values) {
        return call_function(*cast, std::array{values.with_type(from)}, values.size());
    };
    return {
        .result = to, .kernel = on_first(convert), .may_throw = cast->may_throw, .is_monotonic = cast->is_monotonic};
}

BoundFunction bind_lenient(const CallSite& call, const Type& to, OnBadText on_bad) {
    call.require(call.type(0).is_string());
    const TextOptions options = {.zone = call.settings().time_zone};
    const Vector zero =
        to.id() == TypeId::date32 ? Vector::constant(to, Value::integer(first_day), 1) : Vector::defaults(to, 1);
    const auto parse = [=](const Vector& texts) {
        const Vector values = from_text(texts, to, options, OnBadText::give_null);
        return on_bad == OnBadText::give_null
                   ? values
                   : choose(null_flags(values), zero.repeat(0, values.size()), values.without_nulls());
    };
    return {.result = to.nullable(on_bad == OnBadText::give_null),
            .parameters = {TypeId::string},
            .kernel = on_first(parse)};
}

unsigned size_argument(const CallSite& call, std::size_t index) {
    const std::int64_t size = call.constant_integer(index);
    call.require(size >= 0 && size <= INT32_MAX);
    return size;
}

ChooseTarget plain(TypeId id) {
    return [id](const CallSite& call) {
        call.require_count(1);
        return Type(id);
    };
}

ChooseTarget decimal(unsigned precision) {
    return [precision](const CallSite& call) {
        call.require_count(2);
        return Type::decimal(precision, size_argument(call, 1));
    };
}

Type date_time_target(const CallSite& call) {
    call.require_count(1, 2);
    return Type::date_time(call.named_zone(1));
}

Type date_time64_target(const CallSite& call) {
    call.require_count(1, 3);
    return Type::date_time64(call.size() > 1 ? size_argument(call, 1) : 3, call.named_zone(2));
}

std::vector<Target> targets() {
    std::vector<Target> all;
    for (const TypeId id : {TypeId::uint8, TypeId::uint16, TypeId::uint32, TypeId::uint64, TypeId::int8, TypeId::int16,
                            TypeId::int32, TypeId::int64, TypeId::float32, TypeId::float64}) {
        all.push_back({Type(id).name(), plain(id), "42"});
    }
    all.insert(all.end(), {{"Bool", plain(TypeId::boolean), "true", "false"},
                           {"Decimal32", decimal(9), "1.25", "0", ", scale", ", 2"},
                           {"Decimal64", decimal(18), "1.25", "0", ", scale", ", 2"},
                           {"Decimal128", decimal(38), "1.25", "0", ", scale", ", 2"},
                           {"Date", plain(TypeId::date), "2024-02-29", "1970-01-01"},
                           {"Date32", plain(TypeId::date32), "1924-02-29", "1900-01-01"},
                           {"DateTime", date_time_target, "2024-02-29 21:05:09", "1970-01-01 00:00:00", "[, zone]"},
                           {"DateTime64", date_time64_target, "2024-02-29 21:05:09.25", "1970-01-01 00:00:00.00",
                            ", scale[, zone]", ", 2"},
                           {"UUID", plain(TypeId::uuid), "0f8fad5b-d9cb-469f-a165-70867728950e",
                            "00000000-0000-0000-0000-000000000000"},
                           {"IPv4", plain(TypeId::ipv4), "192.0.2.1", "0.0.0.0"},
                           {"IPv6", plain(TypeId::ipv6), "2001:db8::1", "::"}});
    return all;
}

[[gnu::cold]] void add_conversions(FunctionRegistry& registry, const Target& target) {
    const bool is_date = target.name == "Date" || target.name == "Date32";
    const std::string name = "to" + target.name;
    registry.add({.name = name,
                  .takes = "value" + (is_date ? "[, zone]" : target.more_takes),
                  .summary = fmt::format("Converts to {}.", target.name),
                  .example = {fmt::format("{}('{}'{})", name, target.sample, target.more_arguments), target.sample},
                  .bind = [target, is_date](const CallSite& call) {
                      return is_date
                                 ? bind_conversion_in_zone(call, target.name == "Date" ? TypeId::date : TypeId::date32)
                                 : bind_conversion(call, target.type(call));
                  }});
    for (const OnBadText on_bad : {OnBadText::give_null, OnBadText::give_default}) {
        const std::string lenient = name + (on_bad == OnBadText::give_null ? "OrNull" : "OrZero");
        const std::string fallback = on_bad == OnBadText::give_null ? "NULL" : target.zero;
        registry.add({.name = lenient,
                      .takes = "string" + target.more_takes,
                      .summary = fmt::format("Reads text as {}, or gives {}.", target.name, fallback),
                      .example = {fmt::format("{}('x'{})", lenient, target.more_arguments), fallback},
                      .bind = [type = target.type, on_bad](const CallSite& call) {
                          return bind_lenient(call, type(call), on_bad);
                      }});
    }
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

void register_conversion_functions(FunctionRegistry& registry) {
    for (const Target& target : targets()) {
        add_conversions(registry, target);
    }
    registry.add({.name = "toString",
                  .takes = "value[, zone]",
                  .summary = "Gives the text of a value.",
                  .example = {"toString([1, 2])", "[1,2]"},
                  .bind = [](const CallSite& call) { return bind_conversion_in_zone(call, TypeId::string); }});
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
