#include "exec/functions/comparison_key.h"

#include "core/ascii.h"
#include "core/big_decimal.h"
#include "core/json_text.h"
#include "core/postgres_types.h"
#include "exec/functions/array_writer.h"
#include "exec/functions/kernel.h"
#include "exec/functions/string_writer.h"

namespace howdah {
namespace {

Vector starts_of(const Vector& strings, std::string_view (*start)(std::string_view)) {
    Vector starts = map_values<std::string_view, std::string_view>(strings, start);
    starts.keep_alive(strings);
    return starts;
}

/// What lies under a NULL may be any text.
Vector json_keys(const Vector& values) {
    StringWriter keys(values.size());
    for (std::size_t row = 0; row < values.size(); ++row) {
        keys.append(values.is_null(row) ? "" : json_text::order_key(values.string_at(row)));
        keys.end_row();
    }
    return keys.finish();
}

Vector tuple_keys(const Vector& tuples) {
    std::vector<Vector> fields(tuples.fields().size());
    std::vector<Type> types(fields.size());
    std::ranges::transform(tuples.fields(), fields.begin(), equality_key);
    std::ranges::transform(fields, types.begin(), &Vector::type);
    return Vector::from_fields(Type::tuple(std::move(types)), tuples.size(), std::move(fields));
}

/// Of flat values. The result has no NULLs of its own.
Vector plain_keys(const Vector& values) {
    switch (values.type().id()) {
        case TypeId::numeric: return starts_of(values, BigDecimal::without_scale);
        case TypeId::postgres_interval:
            return map_values<std::int64_t, Int128>(values, [](Int128 packed) { return packed >> 64; });
        case TypeId::tuple: return tuple_keys(values);
        case TypeId::array: {
            const Vector arrays = without_gaps(values.without_nulls());
            const Vector keys = equality_key(arrays.elements());
            return Vector::from_slices(Type::array(keys.type()), arrays.size(), arrays.buffer(), keys);
        }
        default: return is_json(values.type()) ? json_keys(values) : starts_of(values, without_trailing_spaces);
    }
}

}  // namespace

bool has_comparison_key(const Type& type) {
    switch (type.id()) {
        case TypeId::numeric: return type.precision() == 0;
        case TypeId::postgres_interval: return true;
        case TypeId::string:
            return type.flavour() == Oid::jsonb || (type.flavour() == Oid::bpchar && type.max_length() == 0);
        case TypeId::array: return has_comparison_key(type.element());
        case TypeId::tuple: return std::ranges::any_of(type.fields(), has_comparison_key);
        default: return false;
    }
}

Vector equality_key(const Vector& values) {
    if (!has_comparison_key(values.type())) {
        return values;
    }
    if (values.is_constant() && values.size() > 1) {
        return equality_key(values.repeat(0, 1)).repeat(0, values.size());
    }
    const Vector flat = values.flatten();
    return values.type().is_nullable() ? plain_keys(flat).with_nulls(flat.null_buffer()) : plain_keys(flat);
}

FunctionPointer bind_comparison_key(const Type& type) {
    return std::make_shared<const BoundFunction>(BoundFunction{.name = "comparisonKey",
                                                               .result = equality_key(Vector::defaults(type, 1)).type(),
                                                               .parameters = {type},
                                                               .kernel = on_first(equality_key),
                                                               .handles_nulls = true});
}

}  // namespace howdah
