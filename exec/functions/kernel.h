// The loops and small pieces that kernels are made of. A kernel's result need only have the right physical shape:
// `call_function` gives it the function's result type.
#pragma once
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

#include "core/error.h"
#include "core/physical.h"
#include "exec/functions/call_site.h"
#include "exec/functions/families.h"

namespace howdah {

using Arguments = std::span<const Vector>;

inline Type predicate_type() {
    return Type(TypeId::uint8).marked(TypeMark::predicate);
}
inline Type count_type() {
    return Type(TypeId::uint64).marked(TypeMark::count);
}
inline std::size_t width_of(const Type& type) {
    return width_of(type.physical());
}

/// The plainest SQL type whose values are stored as T.
template <typename T>
Type type_storing() {
    if constexpr (std::is_same_v<T, std::string_view>) {
        return TypeId::string;
    } else if constexpr (std::is_floating_point_v<T>) {
        return sizeof(T) == 4 ? TypeId::float32 : TypeId::float64;
    } else if constexpr (sizeof(T) == 16) {
        return std::is_signed_v<T> ? Type::decimal(max_decimal_digits, 0) : TypeId::uuid;
    } else {
        return Type::integer(std::is_signed_v<T>, sizeof(T));
    }
}

/// Reads a flat or a constant vector by row. It keeps a loop from vectorising: hot numeric loops use `map_pairs`.
template <typename T>
class Rows {
public:
    explicit Rows(const Vector& vector) : values_(vector.values<T>()), mask_(vector.is_constant() ? 0 : SIZE_MAX) {}
    const T& operator[](std::size_t row) const { return values_[row & mask_]; }

private:
    const T* values_;
    std::size_t mask_;
};

/// Kept apart from its callers, because only a parameter's `__restrict` tells the compiler that a store of a byte
/// changes nothing that the loop reads.
template <typename Result, typename Compute>
void fill_rows(Result* __restrict results, std::size_t rows, Compute compute) {
    for (std::size_t row = 0; row < rows; ++row) {
        results[row] = static_cast<Result>(compute(row));
    }
}

/// A flat vector of `compute(row)`.
template <typename Result, typename Compute>
Vector generate(std::size_t rows, Compute compute) {
    Vector result = Vector::allocate(type_storing<Result>(), rows);
    fill_rows(result.mutable_values<Result>(), rows, compute);
    return result;
}

/// A flat vector of `operation(value)`.
template <typename Result, typename Input, typename Operation>
Vector map_values(const Vector& input, Operation operation) {
    const Vector flat = input.flatten();
    const Input* values = flat.values<Input>();
    return generate<Result>(flat.size(), [=](std::size_t row) { return operation(values[row]); });
}

/// A flat vector of `operation(left, right)`, with a loop of its own for a constant on either side.
template <typename Result, typename Input, typename Operation>
Vector map_pairs(const Vector& left, const Vector& right, Operation operation) {
    const Input* lefts = left.values<Input>();
    const Input* rights = right.values<Input>();
    if (right.is_constant()) {
        return map_values<Result, Input>(left,
                                         [=, constant = *rights](Input value) { return operation(value, constant); });
    }
    if (left.is_constant()) {
        return map_values<Result, Input>(right,
                                         [=, constant = *lefts](Input value) { return operation(constant, value); });
    }
    return generate<Result>(left.size(), [=](std::size_t row) { return operation(lefts[row], rights[row]); });
}

/// The kernel of a function of its first argument alone.
template <typename Operation>
Kernel on_first(Operation operation) {
    return [operation = std::move(operation)](Arguments arguments, std::size_t /*rows*/) {
        return operation(arguments[0]);
    };
}

/// The kernel of a function of its first two arguments.
template <typename Operation>
Kernel on_pair(Operation operation) {
    return [operation = std::move(operation)](Arguments arguments, std::size_t /*rows*/) {
        return operation(arguments[0], arguments[1]);
    };
}

/// A function whose result is known when it is bound.
BoundFunction always(const Type& type, const Value& value);

/// A function that gives its first argument, cast to `parameter`, under another type of the same shape.
BoundFunction relabel(const Type& parameter, const Type& result);

/// A function that is computed row by row on Values, for those that are never hot. It may give NULL if `result` is
/// Nullable.
BoundFunction value_kernel(const Type& result, std::vector<Type> parameters,
                           std::function<Value(const Value::List& row)> compute);

/// `function`, and then `finish` on its result.
BoundFunction followed_by(BoundFunction function, const Type& result, std::function<Vector(const Vector&)> finish);
BoundFunction followed_by_cast(BoundFunction function, const Type& result, const Settings& settings);

/// 1 where either has one. No buffer stands for all zeros.
Buffer either_flag(const Buffer& left, const Buffer& right, std::size_t rows);

/// A UInt8 vector that is 1 for each NULL. It is constant if `values` is, or if that has no NULL.
Vector null_flags(const Vector& values);

/// For each row, `then` where the UInt8 `condition` is neither zero nor NULL, and else `otherwise`.
/// Requires: flat or constant vectors; both choices have the same shape.
Vector choose(const Vector& condition, const Vector& then, const Vector& otherwise);

/// What a condition is cast to: a type stored as UInt8, in which all but zero is true. Refuses all but numbers.
Type condition_type(const CallSite& call, std::size_t index);

/// Field `index` of flat or constant tuples, with as many rows as they have.
Vector field_of(const Vector& tuples, std::size_t index);

}  // namespace howdah
