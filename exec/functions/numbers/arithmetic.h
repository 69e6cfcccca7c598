// What the files of arithmetic share.
#pragma once
#include <cstddef>

#include "core/interval.h"
#include "exec/functions/kernel.h"

namespace howdah {

/// Requires that the call has two numbers.
void require_two_numbers(const CallSite& call);

bool has_float(const CallSite& call);
bool has_signed(const CallSite& call);
bool has_decimal(const CallSite& call);
/// The bytes of the wider of two arguments.
std::size_t widest_argument(const CallSite& call);

/// The most digits that a Decimal of the same class holds: 9, 18 or 38.
constexpr unsigned decimal_capacity(unsigned digits) {
    return digits <= 9 ? 9 : digits <= 18 ? 18 : max_decimal_digits;
}
/// The Decimal that arithmetic on the call's two arguments gives: of 9, 18 or 38 digits, as the wider one needs.
Type decimal_result(const CallSite& call, unsigned scale);
/// What argument `index` is cast to, so that it is stored as `result` is and has that scale.
Type decimal_operand(const CallSite& call, std::size_t index, const Type& result, unsigned scale);
[[noreturn]] void fail_decimal_overflow();
[[noreturn]] void fail_division_by_zero();

/// Requires: a Decimal.
template <typename Visitor>
decltype(auto) visit_decimal(const Type& type, Visitor&& visitor) {
    return type.physical() == Physical::i128 ? visitor.template operator()<Int128>()
                                             : visitor.template operator()<std::int64_t>();
}

/// The call's function on each field or element, if an argument is a tuple or an array. Two tuples multiply to their
/// dot product.
std::optional<BoundFunction> bind_elementwise(const CallSite& call);

/// The call's function on the numbers that its arguments are stored as, if one is of a type that `counts`.
std::optional<BoundFunction> bind_on_stored_numbers(const CallSite& call, std::initializer_list<TypeId> counts);

/// `plus` and `minus`, where an argument is a date or a time.
BoundFunction bind_time_sum(const CallSite& call, bool subtracts);

/// Fractions of months spill into days, and those of days into time. Throws if it does not fit.
Interval scale_interval(Interval interval, long double factor);
/// What lies `fraction` of the way from one to the other.
Interval interval_between(Interval from, Interval to, double fraction);
/// Whether `+`, `-` or `*` on these arguments is left to the function below in both dialects.
bool needs_interval_arithmetic(const CallSite& call);
/// PostgreSQL's `+`, `-`, `*` or `/` on times and intervals. Nothing if the arguments are not for it.
std::optional<BoundFunction> bind_interval_arithmetic(const CallSite& call, char operation);

}  // namespace howdah
