// Arithmetic and mathematics with PostgreSQL's meaning: integers keep their width, and overflow is an error.
#include <cmath>
#include <numeric>

#include "exec/functions/conversion/conversion.h"
#include "exec/functions/numbers/arithmetic.h"
#include "exec/functions/postgres/numeric.h"
#include "exec/functions/row_kernel.h"

namespace howdah {
namespace {

using Number = std::int64_t;

/// smallint, integer or bigint: the one that holds every integer argument.
Type integer_result(const CallSite& call) {
    std::size_t width = 2;
    for (const Type& type : call.types()) {
        width = std::max(width, std::min<std::size_t>(width_of(type) * (type.is_signed() ? 1 : 2), 8));
    }
    return Type::integer(true, width);
}

[[noreturn]] void fail_integer_overflow(const Type& result) {
    throw Error(SqlState::numeric_value_out_of_range, "{} out of range",
                width_of(result) == 2   ? "smallint"
                : width_of(result) == 4 ? "integer"
                                        : "bigint");
}

/// `operation(left, right, result)` returns whether it overflowed.
template <typename Operation>
BoundFunction checked_integers(const CallSite& call, Operation operation) {
    const Type result = integer_result(call);
    const auto widening = [&](std::size_t index) {
        return number_conversion(call.type(index), TypeId::int64, CastMode::assign, TypeId::int64);
    };
    const auto compute = [=, widen_left = widening(0), widen_right = widening(call.size() - 1),
                          most = static_cast<Number>(range_of(result.physical())->max)](Arguments arguments,
                                                                                        std::size_t /*rows*/) {
        const auto checked = [&](Number left, Number right) {
            Number value = 0;
            if (operation(left, right, value) || value > most || value < -most - 1) [[unlikely]] {
                fail_integer_overflow(result);
            }
            return value;
        };
        return convert_numbers(
            map_pairs<Number, Number>(widen_left(arguments.front()), widen_right(arguments.back()), checked),
            result.physical());
    };
    return {.result = result, .kernel = compute, .may_throw = true};
}

bool are_integers(const CallSite& call, std::size_t count) {
    return call.size() == count && std::ranges::all_of(call.types(), &Type::is_integer);
}

Type numeric(unsigned scale) {
    return Type::decimal(max_decimal_digits, scale);
}

/// ClickHouse's function, on the widest Decimals, unless only a numeric can hold the result. Two reals give a real.
BoundFunction bind_inexact_or_numeric(const CallSite& call, std::string_view name, char symbol) {
    constexpr unsigned most_product_scale = 18;
    if (has_numeric(call)) {
        return bind_numeric_operator(call, symbol);
    }
    require_two_numbers(call);
    if (!has_float(call)) {
        if (symbol == '/' || (symbol == '*' && call.type(0).scale() + call.type(1).scale() > most_product_scale)) {
            return bind_numeric_operator(call, symbol);
        }
        return call.bind_as(name, {numeric(call.type(0).scale()), numeric(call.type(1).scale())});
    }
    const bool are_reals = call.type(0).id() == TypeId::float32 && call.type(1).id() == TypeId::float32;
    return are_reals ? followed_by_cast(call.bind_as(name), TypeId::float32, call.settings()) : call.bind_as(name);
}

bool are_numbers(const CallSite& call) {
    return std::ranges::all_of(call.types(),
                               [](const Type& type) { return type.is_number() || type.id() == TypeId::numeric; });
}

/// For all but two integers.
BoundFunction bind_other(const CallSite& call, std::string_view name, char operation) {
    if (auto function = bind_interval_arithmetic(call, operation)) {
        return *function;
    }
    return are_numbers(call) ? bind_inexact_or_numeric(call, name, operation) : call.bind_as(name);
}

BoundFunction bind_plus(const CallSite& call) {
    if (are_integers(call, 2)) {
        return checked_integers(call,
                                [](Number x, Number y, Number& sum) { return __builtin_add_overflow(x, y, &sum); });
    }
    return bind_other(call, "plus", '+');
}

BoundFunction bind_minus(const CallSite& call) {
    if (are_integers(call, 2)) {
        return checked_integers(call,
                                [](Number x, Number y, Number& rest) { return __builtin_sub_overflow(x, y, &rest); });
    }

    return bind_other(call, "minus", '-');
}

BoundFunction bind_multiply(const CallSite& call) {
    if (are_integers(call, 2)) {
        return checked_integers(
            call, [](Number x, Number y, Number& product) { return __builtin_mul_overflow(x, y, &product); });
    }
    return bind_other(call, "multiply", '*');
}

BoundFunction bind_divide(const CallSite& call) {
    if (are_integers(call, 2)) {
        return checked_integers(call, [](Number dividend, Number divisor, Number& quotient) {
            if (divisor == 0) {
                fail_division_by_zero();
            }
            const bool overflows = dividend == INT64_MIN && divisor == -1;
            quotient = overflows ? 0 : dividend / divisor;
            return overflows;
        });
    }
    if (!are_numbers(call)) {
        return call.bind_as("divide");
    }
    BoundFunction function = bind_inexact_or_numeric(call, "divide", '/');
    if (!function.result.is_float()) {
        return function;
    }
    function.kernel = [divide = function.kernel](Arguments arguments, std::size_t rows) {
        const std::span divisors(arguments[1].values<double>(), arguments[1].is_constant() ? 1 : rows);
        if (std::ranges::count(divisors, 0.0) > 0) {
            fail_division_by_zero();
        }
        return divide(arguments, rows);
    };
    function.name.clear();
    function.may_throw = true;
    return function;
}

BoundFunction bind_modulo(const CallSite& call) {
    return are_integers(call, 2) ? followed_by_cast(call.bind_as("modulo"), integer_result(call), call.settings())
                                 : bind_inexact_or_numeric(call, "modulo", '%');
}

BoundFunction bind_negate(const CallSite& call) {
    if (are_integers(call, 1)) {
        return checked_integers(
            call, [](Number x, Number /*same*/, Number& result) { return __builtin_sub_overflow(0, x, &result); });
    }
    return has_numeric(call) ? bind_numeric_function(call, "negate") : call.bind_as("negate");
}

BoundFunction bind_abs(const CallSite& call) {
    if (has_numeric(call)) {
        return bind_numeric_function(call, "abs");
    }
    return are_integers(call, 1) ? followed_by_cast(call.bind_as("abs"), integer_result(call), call.settings())
                                 : call.bind_as("abs");
}

/// A numeric keeps only the places that it was rounded to.
BindFunction rounding(const char* name) {
    return [name](const CallSite& call) {
        if (call.type(0).is_float()) {
            return call.bind_as(name);
        }
        if (has_numeric(call) || (call.size() > 1 && !call.is_constant(1))) {
            return bind_numeric_function(call, name);
        }
        call.require(call.type(0).is_number());
        const std::int64_t places = call.size() > 1 ? call.constant_integer(1) : 0;
        const Type result = numeric(std::clamp<std::int64_t>(places, 0, max_decimal_digits));
        return followed_by_cast(call.bind_as(name, {numeric(call.type(0).scale())}), result, call.settings());
    };
}

double logarithm(double first, std::optional<double> second) {
    if (first <= 0 || second.value_or(1) <= 0) {
        throw Error(SqlState::invalid_argument_for_logarithm, "cannot take the logarithm of zero or a negative number");
    }
    return second ? std::log2(*second) / std::log2(first) : std::log10(first);
}

Number greatest_common_divisor(Number x, Number y) {
    if (x == INT64_MIN || y == INT64_MIN) {
        fail_integer_overflow(TypeId::int64);
    }
    return std::gcd(x, y);
}

Number least_common_multiple(Number x, Number y) {
    Number product = 0;
    if (x != 0 && __builtin_mul_overflow(std::abs(x / greatest_common_divisor(x, y)), std::abs(y), &product)) {
        fail_integer_overflow(TypeId::int64);
    }
    return product;
}

std::int32_t width_bucket(double value, double from, double to, Number count) {
    if (count <= 0 || count >= INT32_MAX || from == to || !std::isfinite(to - from) || std::isnan(value)) {
        throw Error(SqlState::invalid_parameter_value,
                    "width_bucket needs two different finite bounds and a positive count");
    }
    const auto buckets = static_cast<double>(count);
    return static_cast<std::int32_t>(
        std::clamp(std::floor(buckets * (value - from) / (to - from)) + 1, 0.0, buckets + 1));
}

}  // namespace

void register_postgres_arithmetic_functions(FunctionRegistry& registry) {
    registry.add_postgres_meaning("plus", {.name = "pg_plus",
                                           .takes = "number or date, number or interval",
                                           .summary = "`a + b`, in the wider argument's type.",
                                           .example = {"pg_plus(200, 100)", "300"},
                                           .bind = bind_plus});
    registry.add_postgres_meaning("minus", {.name = "pg_minus",
                                            .takes = "number or date, number or interval or date",
                                            .summary = "`a - b`. Two times give an interval.",
                                            .example = {"pg_minus(1, 3)", "-2"},
                                            .bind = bind_minus});
    registry.add_postgres_meaning("multiply", {.name = "pg_multiply",
                                               .takes = "number or interval, number",
                                               .summary = "`a * b`.",
                                               .example = {"pg_multiply(20, 30)", "600"},
                                               .bind = bind_multiply});
    registry.add_postgres_meaning(
        "divide",
        {.name = "pg_divide",
         .takes = "number or interval, number",
         .summary = "`a / b`. Integers drop the fraction, numerics keep at least 16 digits, and zero is an error.",
         .example = {"pg_divide(7, 2)", "3"},
         .bind = bind_divide});
    registry.add_postgres_meaning("modulo", {.name = "pg_modulo",
                                             .takes = "number, number",
                                             .summary = "`a % b`.",
                                             .example = {"pg_modulo(-7, 2)", "-1"},
                                             .bind = bind_modulo});
    registry.add_postgres_meaning("negate", {.name = "pg_negate",
                                             .takes = "number or interval",
                                             .summary = "`-a`.",
                                             .example = {"pg_negate(5)", "-5"},
                                             .bind = bind_negate});
    registry.add_postgres_meaning("abs", {.name = "pg_abs",
                                          .takes = "number",
                                          .summary = "Drops the sign, and keeps the type.",
                                          .example = {"pg_abs(-5)", "5"},
                                          .bind = bind_abs});
    registry.add_postgres_meaning("round", {.name = "pg_round",
                                            .takes = "number[, places]",
                                            .summary = "Rounds to the nearest, and keeps only those places.",
                                            .example = {"pg_round(toDecimal64('2.567', 3), 2)", "2.57"},
                                            .bind = rounding("round")});
    registry.add_postgres_meaning("floor", {.name = "pg_floor",
                                            .takes = "number",
                                            .summary = "Rounds down.",
                                            .example = {"pg_floor(-1.5)", "-2"},
                                            .bind = rounding("floor")});
    registry.add_postgres_meaning("ceil", {.name = "pg_ceil",
                                           .takes = "number",
                                           .summary = "Rounds up.",
                                           .example = {"pg_ceil(1.5)", "2"},
                                           .bind = rounding("ceil")});
    registry.add_postgres_meaning("trunc", {.name = "pg_trunc",
                                            .takes = "number[, places]",
                                            .summary = "Rounds toward zero.",
                                            .example = {"pg_trunc(-1.5)", "-1"},
                                            .bind = rounding("trunc")});
    registry.add_postgres_meaning("log", {.name = "pg_log",
                                          .takes = "[base, ]number",
                                          .summary = "The logarithm, to base 10 unless another is given.",
                                          .example = {"pg_log(2, 8)", "3"},
                                          .bind = row_kernel<logarithm>});
    registry.add_postgres_meaning("gcd", {.name = "pg_gcd",
                                          .takes = "integer, integer",
                                          .summary = "The greatest common divisor.",
                                          .example = {"pg_gcd(12, 18)", "6"},
                                          .bind = row_kernel<greatest_common_divisor>});
    registry.add_postgres_meaning("lcm", {.name = "pg_lcm",
                                          .takes = "integer, integer",
                                          .summary = "The least common multiple.",
                                          .example = {"pg_lcm(4, 6)", "12"},
                                          .bind = row_kernel<least_common_multiple>});
    registry.add_postgres_meaning("width_bucket",
                                  {.name = "pg_width_bucket",
                                   .takes = "number, from, to, count",
                                   .summary = "Which of that many equal buckets the number falls in, counted from 1.",
                                   .example = {"pg_width_bucket(5.35, 0, 10, 5)", "3"},
                                   .bind = row_kernel<width_bucket>});
}

}  // namespace howdah
