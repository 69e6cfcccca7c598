#include "exec/aggregates/families/distributions.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace howdah {
namespace {

/// `std::lgamma` writes to a global.
double log_gamma(double x) {
    int sign = 0;
    return ::lgamma_r(x, &sign);
}

/// The regularised incomplete beta function, by its continued fraction and Lentz's method.
double incomplete_beta(double a, double b, double x) {
    if (!(a > 0 && b > 0 && x >= 0 && x <= 1)) {
        return NAN;
    }
    const bool is_mirrored = x > (a + 1) / (a + b + 2);  // The fraction converges quickly only below that.
    if (is_mirrored) {
        std::swap(a, b);
        x = 1 - x;
    }
    const auto nonzero = [](double value) { return std::abs(value) < 1e-300 ? 1e-300 : value; };
    double numerators = 1;
    double denominators = 0;
    double fraction = 1;
    for (int term = 1; term < 100'000; ++term) {
        const double m = std::floor(term / 2.0);
        const double coefficient =
            (term % 2 == 0 ? m * (b - m) : -(a + m) * (a + b + m)) * x / ((a + term - 1) * (a + term));
        denominators = 1 / nonzero(1 + coefficient * denominators);
        numerators = nonzero(1 + coefficient / numerators);
        fraction *= numerators * denominators;
        if (std::abs(numerators * denominators - 1) < 1e-15) {
            break;
        }
    }
    const double value =
        std::exp(log_gamma(a + b) - log_gamma(a) - log_gamma(b) + a * std::log(x) + b * std::log1p(-x)) / a / fraction;
    return is_mirrored ? 1 - value : value;
}

}  // namespace

double normal_tail(double z) {
    return std::erfc(z / std::numbers::sqrt2) / 2;
}

double student_tails(double t, double freedom) {
    return fisher_tail(t * t, 1, freedom);
}

double fisher_tail(double f, double freedom_between, double freedom_within) {
    return incomplete_beta(freedom_within / 2, freedom_between / 2,
                           freedom_within / (freedom_within + freedom_between * f));
}

double kolmogorov_tail(double x) {
    if (x < 0.1) {
        return 1;
    }
    double sum = 0;
    for (int term = 100; term >= 1; --term) {
        sum = 2 * std::exp(-2 * term * term * x * x) - sum;
    }
    return std::clamp(sum, 0.0, 1.0);
}

double critical_value(const std::function<double(double)>& tail, double chance) {
    if (std::isnan(tail(1))) {
        return NAN;
    }
    double low = 0;
    double high = 0x1p60;
    for (int step = 0; step < 128; ++step) {
        const double middle = std::midpoint(low, high);
        (tail(middle) > chance ? low : high) = middle;
    }
    return high;
}

}  // namespace howdah
