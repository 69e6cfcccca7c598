// Functions of PostgreSQL's numeric. Those that refuse one are given a Float64 in its place.
#include "exec/functions/postgres/numeric.h"

#include <charconv>
#include <cmath>

#include "core/big_decimal.h"
#include "exec/functions/postgres/families.h"
#include "exec/functions/row_kernel.h"

namespace howdah {
namespace {

using Number = const BigDecimal&;

bool is_exact(const Type& type) {
    return type.id() == TypeId::numeric || (type.is_number() && !type.is_float());
}

bool has_fraction(const Type& type) {
    return type.id() == TypeId::numeric || type.is_decimal();
}

/// `compute` takes the first argument and the second, which is zero if there is only one.
BoundFunction on_numerics(const CallSite& call, std::size_t least, std::size_t most,
                          std::function<BigDecimal(Number, Number)> compute) {
    call.require_count(least, most);
    call.require(std::ranges::all_of(call.types(), is_exact));
    return value_kernel(TypeId::numeric, std::vector<Type>(call.size(), TypeId::numeric),
                        [compute = std::move(compute)](const Value::List& row) {
                            const BigDecimal second = BigDecimal::unpack(row.size() > 1 ? row[1].as_string() : "");
                            return Value::string(compute(BigDecimal::unpack(row[0].as_string()), second).pack());
                        });
}

/// Nothing unless it is a whole number of 32 bits.
std::optional<std::int32_t> small_integer(Number number) {
    const std::string text = number.trimmed().text();
    std::int32_t value = 0;
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
    return failure == std::errc() && *end == '\0' ? std::optional(value) : std::nullopt;
}

BoundFunction bind_rounding(const CallSite& call, BigDecimal::Rounding rounding) {
    call.require(call.size() == 1 || call.type(1).is_integer());
    return on_numerics(call, 1, 2, [rounding](Number number, Number places) {
        return number.rounded(small_integer(places).value_or(places.sign() * BigDecimal::max_digits), rounding);
    });
}

double real_square_root(double number) {
    if (number < 0) {
        throw Error(SqlState::invalid_argument_for_power_function, "cannot take square root of a negative number");
    }
    return std::sqrt(number);
}

BoundFunction bind_square_root(const CallSite& call) {
    return has_fraction(call.type(0)) ? on_numerics(call, 1, 1, [](Number x, Number) { return x.square_root(); })
                                      : row_kernel<real_square_root>(call);
}

double real_power(double base, double exponent) {
    if ((base == 0 && exponent < 0) || (base < 0 && exponent > std::floor(exponent))) {
        throw Error(SqlState::invalid_argument_for_power_function, "{} to the power of {} is undefined", base,
                    exponent);
    }
    const double power = std::pow(base, exponent);
    if (std::isinf(power) && std::isfinite(base) && std::isfinite(exponent)) {
        throw Error(SqlState::numeric_value_out_of_range, "value out of range: overflow");
    }
    return power;
}

BoundFunction bind_power(const CallSite& call) {
    if (!has_fraction(call.type(0)) || !call.type(1).is_integer()) {
        return row_kernel<real_power>(call);
    }
    return on_numerics(call, 2, 2, [](Number base, Number exponent) {
        return base.power(small_integer(exponent).value_or(INT32_MAX));
    });
}

BoundFunction bind_sign(const CallSite& call) {
    if (!has_fraction(call.type(0))) {
        return followed_by_cast(call.bind_as("sign"), TypeId::float64, call.settings());
    }
    return on_numerics(call, 1, 1, [](Number x, Number) { return x.text() == "NaN" ? x : BigDecimal::of(x.sign()); });
}

BoundFunction bind_whole_quotient(const CallSite& call) {
    return std::ranges::any_of(call.types(), has_fraction) ? on_numerics(call, 2, 2, &BigDecimal::whole_quotient)
                                                           : call.bind_as("intDiv");
}

BindFunction measuring_scale(bool trims) {
    return [trims](const CallSite& call) {
        call.require(call.size() == 1 && is_exact(call.type(0)));
        return value_kernel(Type(TypeId::int32).nullable(), {TypeId::numeric}, [trims](const Value::List& row) {
            const BigDecimal number = BigDecimal::unpack(row[0].as_string());
            return number.is_finite() ? Value::integer((trims ? number.trimmed() : number).scale()) : Value();
        });
    };
}

}  // namespace

bool has_numeric(const CallSite& call) {
    return std::ranges::count(call.types(), TypeId::numeric, &Type::id) > 0;
}

BoundFunction bind_numeric_operator(const CallSite& call, char symbol) {
    return on_numerics(call, 2, 2, [symbol](Number left, Number right) {
        switch (symbol) {
            case '+': return left + right;
            case '-': return left - right;
            case '*': return left * right;
            case '/': return left / right;
            default: return left % right;
        }
    });
}

BoundFunction bind_numeric_function(const CallSite& call, std::string_view name) {
    using enum BigDecimal::Rounding;
    if (name == "negate" || name == "abs") {
        return on_numerics(call, 1, 1,
                           [negates = name == "negate"](Number x, Number) { return negates || x.sign() < 0 ? -x : x; });
    }
    return bind_rounding(call, name == "round"   ? half_away_from_zero
                               : name == "floor" ? down
                               : name == "ceil"  ? up
                                                 : toward_zero);
}

void register_postgres_numeric_functions(FunctionRegistry& registry) {
    registry.add_postgres_meaning("sqrt", {.name = "pg_sqrt",
                                           .takes = "number",
                                           .summary = "The square root, which is a numeric if the number is one.",
                                           .example = {"pg_sqrt(toDecimal32(2, 0))", "1.414213562373095"},
                                           .bind = bind_square_root});
    registry.add_postgres_meaning("pow", {.name = "pg_power",
                                          .takes = "base, exponent",
                                          .summary = "`a ^ b`. A numeric to an integer's power is a numeric.",
                                          .example = {"pg_power(toDecimal32(1.5, 1), 2)", "2.2500000000000000"},
                                          .bind = bind_power});
    registry.add_postgres_meaning("sign", {.name = "pg_sign",
                                           .takes = "number",
                                           .summary = "-1, 0 or 1, as a numeric or a float.",
                                           .example = {"pg_sign(-2.5)", "-1"},
                                           .bind = bind_sign});
    registry.add_postgres_meaning("intDiv", {.name = "pg_div",
                                             .takes = "number, number",
                                             .summary = "The quotient without its fraction.",
                                             .example = {"pg_div(toDecimal32(9.5, 1), 4)", "2"},
                                             .bind = bind_whole_quotient});
    registry.add({.name = "trim_scale",
                  .takes = "numeric",
                  .summary = "Drops the zeros at the end of the fraction.",
                  .example = {"trim_scale(toDecimal32(1.5, 3))", "1.5"},
                  .bind = [](const CallSite& call) {
                      return on_numerics(call, 1, 1, [](Number x, Number) { return x.trimmed(); });
                  }});
    registry.add({.name = "scale",
                  .takes = "numeric",
                  .summary = "The number of digits after the point.",
                  .example = {"scale(toDecimal32(1.5, 3))", "3"},
                  .bind = measuring_scale(false)});
    registry.add({.name = "min_scale",
                  .takes = "numeric",
                  .summary = "The number of digits after the point that the value needs.",
                  .example = {"min_scale(toDecimal32(1.5, 3))", "1"},
                  .bind = measuring_scale(true)});
}

}  // namespace howdah
