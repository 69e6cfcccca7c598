#include "exec/functions/kernel.h"

#include "core/vector_builder.h"

namespace howdah {
namespace {

template <typename T>
Vector blend(const std::uint8_t* flags, const Vector& then, const Vector& otherwise) {
    const auto with_reader = [](const Vector& vector, auto use) {
        const T* values = vector.values<T>();
        return vector.is_constant() ? use([constant = *values](std::size_t /*row*/) { return constant; })
                                    : use([values](std::size_t row) { return values[row]; });
    };
    return with_reader(then, [&](auto read_then) {
        return with_reader(otherwise, [&](auto read_otherwise) {
            return generate<T>(then.size(), [=](std::size_t row) {
                const T first = read_then(row);  // Both are read, so that the choice needs no branch.
                const T second = read_otherwise(row);
                return flags[row] != 0 ? first : second;
            });
        });
    });
}

Vector choose_scalars(const std::uint8_t* flags, const Vector& then, const Vector& otherwise) {
    if (then.type().physical() != Physical::string) {
        return visit_width(width_of(then.type()), [&]<typename T>() { return blend<T>(flags, then, otherwise); });
    }
    Vector result = blend<std::string_view>(flags, then, otherwise);
    result.keep_alive(then);
    result.keep_alive(otherwise);
    return result;
}

Vector choose_nested(const std::uint8_t* flags, const Vector& then, const Vector& otherwise) {
    const std::size_t rows = then.size();
    CountedVector<std::uint32_t> sources(rows);
    fill_rows(sources.data(), rows, [=](std::size_t row) { return flags[row] != 0 ? row : rows + row; });
    return concatenate(then.type().bare(), std::array{then.without_nulls(), otherwise.without_nulls()}).take(sources);
}

}  // namespace

BoundFunction always(const Type& type, const Value& value) {
    return {.result = type,
            .kernel = [constant = Vector::constant(type, value, 1)](Arguments /*arguments*/, std::size_t rows) {
                return constant.repeat(0, rows);
            }};
}

BoundFunction relabel(const Type& parameter, const Type& result) {
    return {.result = result,
            .parameters = {parameter},
            .kernel = on_first(std::identity()),
            .is_monotonic = true,
            .takes_dictionaries = true};
}

BoundFunction value_kernel(const Type& result, std::vector<Type> parameters,
                           std::function<Value(const Value::List& row)> compute) {
    const auto kernel = [result, compute = std::move(compute)](Arguments arguments, std::size_t rows) {
        VectorBuilder builder(result);
        Value::List values(arguments.size());
        for (std::size_t row = 0; row < rows; ++row) {
            std::ranges::transform(arguments, values.begin(), [row](const Vector& each) { return each.value_at(row); });
            builder.append_value(compute(values));
        }
        return builder.finish();
    };
    return {.result = result, .parameters = std::move(parameters), .kernel = kernel, .may_throw = true};
}

BoundFunction followed_by(BoundFunction function, const Type& result, std::function<Vector(const Vector&)> finish) {
    function.kernel = [first = function.kernel, type = function.result, finish = std::move(finish)](Arguments arguments,
                                                                                                    std::size_t rows) {
        return finish(first(arguments, rows).with_type(type));
    };
    function.name.clear();
    function.result = result;
    function.is_monotonic = false;
    return function;
}

BoundFunction followed_by_cast(BoundFunction function, const Type& result, const Settings& settings) {
    const FunctionPointer cast = bind_cast(function.result, result, CastMode::assign, settings);
    const bool is_monotonic = function.is_monotonic && cast->is_monotonic;
    function = followed_by(std::move(function), result,
                           [cast](const Vector& values) { return call_function(*cast, {&values, 1}, values.size()); });
    function.may_throw = function.may_throw || cast->may_throw;
    function.is_monotonic = is_monotonic;
    return function;
}

Buffer either_flag(const Buffer& left, const Buffer& right, std::size_t rows) {
    if (!left || !right) {
        return left ? left : right;
    }
    const auto* lefts = left.as<const std::uint8_t>();
    const auto* rights = right.as<const std::uint8_t>();
    return generate<std::uint8_t>(rows, [=](std::size_t row) { return lefts[row] | rights[row]; }).buffer();
}

Vector null_flags(const Vector& values) {
    if (values.is_constant() || values.nulls() == nullptr) {
        return Vector::constant(TypeId::uint8, Value::integer(values.is_null(0) ? 1 : 0), values.size());
    }
    return Vector::from_buffer(TypeId::uint8, values.size(), values.null_buffer());
}

Vector choose(const Vector& condition, const Vector& then, const Vector& otherwise) {
    if (condition.is_constant()) {
        return !condition.is_null(0) && *condition.values<std::uint8_t>() != 0 ? then : otherwise;
    }
    const auto unless_null = [](std::uint8_t value, std::uint8_t is_null) { return is_null != 0 ? 0 : value; };
    const Vector holds = condition.nulls() == nullptr
                             ? condition
                             : map_pairs<std::uint8_t, std::uint8_t>(condition, null_flags(condition), unless_null);
    const auto* flags = holds.values<std::uint8_t>();
    Vector result = then.type().is_nested() ? choose_nested(flags, then, otherwise)
                                            : choose_scalars(flags, then, otherwise).with_type(then.type().bare());
    if (then.nulls() == nullptr && otherwise.nulls() == nullptr) {
        return result;
    }
    return result.with_nulls(blend<std::uint8_t>(flags, null_flags(then), null_flags(otherwise)).buffer());
}

Type condition_type(const CallSite& call, std::size_t index) {
    const Type& type = call.type(index);
    call.require(type.is_number() || type.id() == TypeId::nothing);
    return type.physical() == Physical::u8 ? type : Type(TypeId::boolean).nullable(type.is_nullable());
}

Vector field_of(const Vector& tuples, std::size_t index) {
    const Vector& field = tuples.fields()[index];
    return tuples.is_constant() ? field.repeat(0, tuples.size()) : field;
}

}  // namespace howdah
