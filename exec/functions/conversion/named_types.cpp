// Functions that are given a type by name, or that tell about their argument's type.
#include "exec/binder/binder.h"
#include "exec/functions/conversion/accurate_cast.h"
#include "exec/functions/conversion/families.h"
#include "exec/functions/conversion/reinterpret.h"
#include "exec/functions/kernel.h"
#include "sql/parser.h"

namespace howdah {
namespace {

Type type_argument(const CallSite& call, std::size_t index) {
    return bind_type(parse_type_name(call.constant_string(index)));
}

template <OnBadText OnBad>
BoundFunction bind_accurate(const CallSite& call) {
    return bind_accurate_cast(call, type_argument(call, 1), OnBad, 2);
}

BoundFunction default_value(const CallSite& call, const Type& type) {
    call.require_count(1);
    return always(type, zero_of(type).value_at(0));
}

BoundFunction bind_is_nullable(const CallSite& call) {
    call.require_count(1);
    return always(predicate_type(), Value::integer(call.type(0).is_nullable() ? 1 : 0));
}

BoundFunction bind_size_of_enum(const CallSite& call) {
    call.require(call.size() == 1 && call.type(0).is_enum());
    const std::size_t size = call.type(0).enum_entries().size();
    return always(Type::integer(false, size > UINT16_MAX  ? 4
                                       : size > UINT8_MAX ? 2
                                                          : width_of(call.type(0))),
                  Value::integer(size));
}

}  // namespace

void register_named_type_functions(FunctionRegistry& registry) {
    registry.add({.name = "accurateCast",
                  .takes = "value, name of a type",
                  .summary = "As CAST, but a value that does not fit is an error.",
                  .example = {"accurateCast(255, 'UInt8')", "255"},
                  .bind = bind_accurate<OnBadText::fail>,
                  .handles_nulls = true});
    registry.add({.name = "accurateCastOrNull",
                  .takes = "value, name of a type that can be Nullable",
                  .summary = "As CAST, but a value that does not fit gives NULL.",
                  .example = {"accurateCastOrNull(256, 'UInt8')", "NULL"},
                  .bind = bind_accurate<OnBadText::give_null>,
                  .handles_nulls = true});
    registry.add({.name = "accurateCastOrDefault",
                  .takes = "value, name of a type[, default]",
                  .summary = "As CAST, but a value that does not fit gives the default.",
                  .example = {"accurateCastOrDefault(1.5, 'UInt8', 7)", "7"},
                  .bind = bind_accurate<OnBadText::give_default>,
                  .handles_nulls = true});
    registry.add({.name = "reinterpret",
                  .takes = "number, date, time, UUID or string, name of such a type or of an array",
                  .summary = "Reads the value's bytes, lowest first, as that type.",
                  .example = {"reinterpret('abcd', 'Array(UInt16)')", "[25185,25699]"},
                  .bind = [](const CallSite& call) {
                      call.require_count(2);
                      return bind_reinterpret(call, type_argument(call, 1));
                  }});
    registry.add({.name = "defaultValueOfTypeName",
                  .takes = "name of a type",
                  .summary = "The type's default value.",
                  .example = {"defaultValueOfTypeName('Array(String)')", "[]"},
                  .bind = [](const CallSite& call) { return default_value(call, type_argument(call, 0)); }});
    registry.add({.name = "defaultValueOfArgumentType",
                  .takes = "value",
                  .summary = "The default value of the argument's type.",
                  .example = {"defaultValueOfArgumentType(7)", "0"},
                  .bind = [](const CallSite& call) { return default_value(call, call.type(0)); },
                  .handles_nulls = true});
    registry.add({.name = "isNullable",
                  .takes = "value",
                  .summary = "Whether the argument's type is Nullable.",
                  .example = {"isNullable(toNullable(1))", "1"},
                  .bind = bind_is_nullable,
                  .handles_nulls = true});
    registry.add({.name = "getSizeOfEnumType",
                  .takes = "Enum",
                  .summary = "How many values the Enum has.",
                  .example = {"getSizeOfEnumType(CAST('a' AS Enum('a', 'b')))", "2"},
                  .bind = bind_size_of_enum,
                  .handles_nulls = true});
}

}  // namespace howdah
