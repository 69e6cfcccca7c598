// The probabilities that tests of hypotheses need. Each gives NaN for NaN.
#pragma once
#include <functional>

namespace howdah {

/// The chance that a standard normal variable exceeds `z`.
double normal_tail(double z);
/// The chance that Student's t exceeds `t` in size.
double student_tails(double t, double freedom);
/// The chance that Fisher's F exceeds `f`.
double fisher_tail(double f, double freedom_between, double freedom_within);
/// The chance that Kolmogorov's variable exceeds `x`.
double kolmogorov_tail(double x);

/// The x of at least 0 at which the falling `tail` is `chance`.
double critical_value(const std::function<double(double)>& tail, double chance);

}  // namespace howdah
