// Functions of real numbers. Every argument is read as Float64.
#include <cmath>
#include <numbers>

#include "exec/functions/row_kernel.h"

namespace howdah {
namespace {

struct RealFunction {
    const char* name;
    double (*compute)(double);
    const char* summary;
    const char* sample;
    const char* result;
};

constexpr double radians_per_degree = std::numbers::pi / 180;

/// `std::lgamma` writes to a global variable.
double log_gamma(double x) {
    int sign = 0;
    return lgamma_r(x, &sign);
}

constexpr auto real_functions = std::to_array<RealFunction>({
    {"exp", std::exp, "e to the power of x.", "0", "1"},
    {"exp2", std::exp2, "2 to the power of x.", "10", "1024"},
    {"exp10", [](double x) { return std::pow(10, x); }, "10 to the power of x.", "3", "1000"},
    {"log", std::log, "The natural logarithm.", "1", "0"},
    {"ln", std::log, "The natural logarithm, in both dialects.", "1", "0"},
    {"log2", std::log2, "The logarithm to base 2.", "1024", "10"},
    {"log10", std::log10, "The logarithm to base 10.", "1000", "3"},
    {"log1p", std::log1p, "The natural logarithm of 1 + x.", "0", "0"},
    {"cbrt", std::cbrt, "The cube root.", "8", "2"},
    {"sin", std::sin, "The sine of an angle in radians.", "0", "0"},
    {"cos", std::cos, "The cosine of an angle in radians.", "0", "1"},
    {"tan", std::tan, "The tangent of an angle in radians.", "0", "0"},
    {"asin", std::asin, "The arc sine.", "1", "1.5707963267948966"},
    {"acos", std::acos, "The arc cosine.", "1", "0"},
    {"atan", std::atan, "The arc tangent.", "1", "0.7853981633974483"},
    {"sinh", std::sinh, "The hyperbolic sine.", "0", "0"},
    {"cosh", std::cosh, "The hyperbolic cosine.", "0", "1"},
    {"tanh", std::tanh, "The hyperbolic tangent.", "0", "0"},
    {"asinh", std::asinh, "The inverse of sinh.", "0", "0"},
    {"acosh", std::acosh, "The inverse of cosh.", "1", "0"},
    {"atanh", std::atanh, "The inverse of tanh.", "0", "0"},
    {"sigmoid", [](double x) { return 1 / (1 + std::exp(-x)); }, "The logistic function.", "0", "0.5"},
    {"tgamma", std::tgamma, "The gamma function.", "5", "24"},
    {"lgamma", log_gamma, "The logarithm of the gamma function's size.", "1", "0"},
    {"erfc", std::erfc, "1 less the error function.", "0", "1"},
    {"erf", std::erf, "The error function.", "0", "0"},
    {"degrees", [](double x) { return x * (180 / std::numbers::pi); }, "Converts radians to degrees.", "pi()", "180"},
    {"radians", [](double x) { return x * radians_per_degree; }, "Converts degrees to radians.", "180",
     "3.141592653589793"},
});

/// These cost far more than the call through a pointer, so they share one loop.
BindFunction real_kernel(double (*compute)(double)) {
    return [compute](const CallSite& call) -> BoundFunction {
        return {.result = TypeId::float64,
                .parameters = row_parameters<double>(call),
                .kernel =
                    on_first([compute](const Vector& values) { return map_values<double, double>(values, compute); })};
    };
}

BindFunction real_constant(double value) {
    return [value](const CallSite& call) {
        call.require_count(0);
        return always(TypeId::float64, Value::real(value));
    };
}

double square_root(double x) noexcept {
    return std::sqrt(x);
}
double power(double base, double exponent) noexcept {
    return std::pow(base, exponent);
}
double arc_tangent(double y, double x) noexcept {
    return std::atan2(y, x);
}
double hypotenuse(double x, double y) noexcept {
    return std::hypot(x, y);
}
std::int8_t sign(double x) noexcept {
    return x < 0 ? -1 : x == 0 ? 0 : 1;
}
bool is_nan(double x) noexcept {
    return std::isnan(x);
}
bool is_finite(double x) noexcept {
    return std::isfinite(x);
}
bool is_infinite(double x) noexcept {
    return std::isinf(x);
}

double smaller(double x, double y) noexcept {
    return x < y ? x : y;
}
double larger(double x, double y) noexcept {
    return x > y ? x : y;
}

std::uint32_t width_bucket(double value, double low, double high, std::uint32_t count) {
    if (count == 0 || count == UINT32_MAX || std::isnan(value) || !std::isfinite(high - low)) {
        throw Error(SqlState::invalid_parameter_value,
                    "widthBucket needs a number, finite bounds and at least one bucket");
    }

    return value < low || low >= high ? 0
           : value >= high            ? count + 1
                                      : static_cast<std::uint32_t>((value - low) / (high - low) * count) + 1;
}

BoundFunction bind_width_bucket(const CallSite& call) {
    const BoundFunction function = row_kernel<width_bucket>(call);
    return followed_by_cast(function, Type::integer(false, std::min<std::size_t>(2 * width_of(call.type(3)), 8)),
                            call.settings());
}

BoundFunction bind_clamp(const CallSite& call) {
    call.require_count(3);
    const Type type = call.common_type_of(call.types());
    const std::vector<Argument> pair(2, {type});
    const auto clamp = [least = InnerCall("least", pair, call.settings()),
                        greatest = InnerCall("greatest", pair, call.settings()),
                        is_above = InnerCall("greater", pair, call.settings())](Arguments arguments, std::size_t rows) {
        const Vector crossed = is_above({arguments[1], arguments[2]}).flatten();
        if (std::ranges::count(std::span(crossed.values<std::uint8_t>(), rows), 1) > 0) {
            throw Error(SqlState::invalid_parameter_value, "the lower bound of clamp is above the upper");
        }
        return least({greatest({arguments[0], arguments[1]}), arguments[2]});
    };
    return {.result = type, .parameters = {type, type, type}, .kernel = clamp, .may_throw = true};
}

}  // namespace

void register_math_functions(FunctionRegistry& registry) {
    for (const RealFunction& function : real_functions) {
        registry.add({.name = function.name,
                      .takes = "number",
                      .summary = function.summary,
                      .example = {fmt::format("{}({})", function.name, function.sample), function.result},
                      .bind = real_kernel(function.compute)});
    }
    registry.add({.name = "sqrt",
                  .takes = "number",
                  .summary = "The square root.",
                  .example = {"sqrt(16)", "4"},
                  .bind = row_kernel<square_root>});
    registry.add({.name = "pow",
                  .aliases = {"power"},
                  .takes = "number, number",
                  .summary = "The first to the power of the second.",
                  .example = {"pow(2, 10)", "1024"},
                  .bind = row_kernel<power>});
    registry.add({.name = "atan2",
                  .takes = "y, x",
                  .summary = "The angle of a point, in radians.",
                  .example = {"atan2(0, 1)", "0"},
                  .bind = row_kernel<arc_tangent>});
    registry.add({.name = "hypot",
                  .takes = "x, y",
                  .summary = "The distance of a point from the origin.",
                  .example = {"hypot(3, 4)", "5"},
                  .bind = row_kernel<hypotenuse>});
    registry.add({.name = "sign",
                  .takes = "number",
                  .summary = "-1, 0 or 1.",
                  .example = {"sign(-2.5)", "-1"},
                  .bind = row_kernel<sign>});
    registry.add({.name = "isNaN",
                  .takes = "number",
                  .summary = "Whether it is NaN.",
                  .example = {"isNaN(0 / 0)", "1"},
                  .bind = row_kernel<is_nan>});
    registry.add({.name = "isFinite",
                  .takes = "number",
                  .summary = "Whether it is neither infinite nor NaN.",
                  .example = {"isFinite(1 / 0)", "0"},
                  .bind = row_kernel<is_finite>});
    registry.add({.name = "isInfinite",
                  .takes = "number",
                  .summary = "Whether it is infinite.",
                  .example = {"isInfinite(1 / 0)", "1"},
                  .bind = row_kernel<is_infinite>});
    registry.add({.name = "pi",
                  .takes = "",
                  .summary = "The ratio of a circle's circumference to its diameter.",
                  .example = {"pi()", "3.141592653589793"},
                  .bind = real_constant(std::numbers::pi)});
    registry.add({.name = "e",
                  .takes = "",
                  .summary = "The base of the natural logarithm.",
                  .example = {"e()", "2.718281828459045"},
                  .bind = real_constant(std::numbers::e)});
    registry.add({.name = "min2",
                  .takes = "number, number",
                  .summary = "The smaller, as Float64.",
                  .example = {"min2(1, 2.5)", "1"},
                  .bind = row_kernel<smaller>});
    registry.add({.name = "max2",
                  .takes = "number, number",
                  .summary = "The larger, as Float64.",
                  .example = {"max2(1, 2.5)", "2.5"},
                  .bind = row_kernel<larger>});
    registry.add({.name = "widthBucket",
                  .aliases = {"width_bucket"},
                  .takes = "number, low, high, buckets",
                  .summary = "Which of that many equal buckets it is in, from 1; 0 below them, and one more above.",
                  .example = {"widthBucket(5, 0, 10, 4)", "3"},
                  .bind = bind_width_bucket});
    registry.add({.name = "clamp",
                  .takes = "value, least, most",
                  .summary = "The nearest value within the bounds.",
                  .example = {"clamp(12, 0, 10)", "10"},
                  .bind = bind_clamp});
}

}  // namespace howdah
