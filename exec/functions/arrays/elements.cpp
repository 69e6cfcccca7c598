#include "exec/functions/arrays/elements.h"

namespace howdah {

Positions all_positions(std::size_t count) {
    Positions positions(count);
    std::iota(positions.begin(), positions.end(), 0);
    return positions;
}

const Type& array_argument(const CallSite& call, std::size_t index) {
    call.require(call.type(index).id() == TypeId::array);
    return call.type(index);
}

Type element_type_for(const CallSite& call, std::span<const Type> types) {
    return call.common_type_of(types).low_cardinality(!types.empty() &&
                                                      std::ranges::all_of(types, &Type::is_low_cardinality));
}

std::vector<Vector> aligned(Arguments arrays, std::string_view function) {
    std::vector<Vector> dense;
    for (const Vector& each : arrays) {
        dense.push_back(without_gaps(each));
        const std::span<const Slice> first = slices_of(dense.front());
        const std::span<const Slice> last = slices_of(dense.back());
        if (first.data() == last.data()) {
            continue;
        }
        if (const auto [one, other] = std::ranges::mismatch(first, last, {}, &Slice::size, &Slice::size);
            one != first.end()) {
            throw Error(SqlState::array_subscript_error,
                        "the arrays of {} must have equal sizes, but have {} and {} elements", function, one->size,
                        other->size);
        }
    }
    return dense;
}

Positions owners_of(const Vector& dense) {
    Positions owners(dense.elements().size());
    if (owners.empty()) {
        return owners;  // It has no memory, and so no padding for fill_run to write to.
    }
    const std::span<const Slice> slices = slices_of(dense);
    for (std::uint32_t row = 0; row < slices.size(); ++row) {
        fill_run(owners.data() + slices[row].begin, slices[row].size, row, 0);
    }
    return owners;
}

Vector for_each_element(const Vector& values, const Vector& dense) {
    return values.is_constant() ? values.repeat(0, dense.elements().size()) : values.take(owners_of(dense));
}

std::vector<Vector> elements_of(Arguments arrays) {
    std::vector<Vector> elements;
    std::ranges::transform(arrays, std::back_inserter(elements), &Vector::elements);
    return elements;
}

CountedVector<Slice> slices_below(std::span<const Slice> slices, const Vector& dense) {
    const std::span<const Slice> inner = slices_of(dense);
    const auto start = [&](std::uint32_t row) -> std::uint32_t {
        return row < inner.size() ? inner[row].begin : dense.elements().size();
    };
    CountedVector<Slice> below(slices.size());
    std::ranges::transform(slices, below.begin(), [&](Slice slice) {
        return Slice{start(slice.begin), start(slice.begin + slice.size) - start(slice.begin)};
    });
    return below;
}

Vector joined(Arguments columns) {
    const std::size_t rows = columns[0].size();
    std::vector<Vector> dense;
    std::ranges::transform(columns, std::back_inserter(dense), without_gaps);
    const Vector all = concatenate(dense[0].type(), dense);
    CountedVector<Slice> runs(all.size());
    CountedVector<Slice> slices(rows);
    const Slice* given = all.values<Slice>();
    std::uint32_t next = 0;
    for (std::size_t row = 0; row < rows; ++row) {
        const std::uint32_t begin = next;
        for (std::size_t i = 0; i < columns.size(); ++i) {
            next += (runs[row * columns.size() + i] = given[i * rows + row]).size;
        }
        slices[row] = {begin, next - begin};
    }
    return arrays_from(std::move(slices), without_gaps(arrays_from(std::move(runs), all.elements())).elements());
}

Vector arrays_from(CountedVector<Slice> slices, const Vector& elements) {
    const std::size_t rows = slices.size();
    return Vector::from_slices(Type::array(elements.type()), rows, Buffer::adopt(std::move(slices)), elements);
}

Vector emptied_where(const Vector& arrays, const std::uint8_t* flags) {
    const Rows<Slice> given(arrays);
    CountedVector<Slice> slices(arrays.size());
    fill_rows(slices.data(), slices.size(), [=](std::size_t row) { return flags[row] != 0 ? Slice() : given[row]; });
    return arrays_from(std::move(slices), arrays.elements());
}

Vector keep_flagged(const Vector& dense, const std::uint8_t* flags) {
    const std::size_t count = dense.elements().size();
    Positions kept_before(count + 1);
    std::uint32_t total = 0;
    for (std::size_t i = 0; i < count; ++i) {
        kept_before[i] = std::exchange(total, total + (flags[i] != 0 ? 1 : 0));
    }
    kept_before[count] = total;
    CountedVector<Slice> slices(dense.size());
    std::ranges::transform(slices_of(dense), slices.begin(), [&](Slice slice) {
        return Slice{kept_before[slice.begin], kept_before[slice.begin + slice.size] - kept_before[slice.begin]};
    });
    Positions kept(count + 1);
    kept.resize(count == 0 ? 0 : select_flagged(flags, count, kept.data()));
    return arrays_from(std::move(slices), dense.elements().take(kept));
}

Vector truth_flags(const Vector& conditions) {
    if (conditions.type().mark() == TypeMark::predicate && conditions.nulls() == nullptr) {
        return conditions.flatten();
    }
    const Vector flags = visit_number(conditions.type().physical(), [&]<typename T>() {
        return map_values<std::uint8_t, T>(conditions, [](T value) { return value != 0; });
    });
    return conditions.nulls() == nullptr
               ? flags
               : map_pairs<std::uint8_t, std::uint8_t>(flags, null_flags(conditions), std::greater());
}

Vector tuples_of(std::vector<Vector> fields, std::size_t rows) {
    std::vector<Type> types;
    std::ranges::transform(fields, std::back_inserter(types), &Vector::type);
    return Vector::from_fields(Type::tuple(std::move(types)), rows, std::move(fields));
}

BindFunction passing_null_arrays(BindFunction bind) {
    return [bind = std::move(bind)](const CallSite& call) {
        if (call.type(0).id() == TypeId::nothing) {
            return always(Type(TypeId::nothing).nullable(), Value());
        }
        BoundFunction function = bind(call);
        if (call.type(0).is_nullable()) {
            function.result = function.result.nullable();
            function.kernel = [kernel = function.kernel](Arguments arguments, std::size_t rows) {
                const Vector result = kernel(arguments, rows).flatten();
                return result.with_nulls(either_flag(arguments[0].flatten().null_buffer(), result.null_buffer(), rows));
            };
        }
        return function;
    };
}

Type sum_type(const Type& number) {
    if (number.is_decimal()) {
        return Type::decimal(max_decimal_digits, number.scale());
    }
    return number.is_float() ? TypeId::float64 : Type::integer(number.is_signed(), number.is_wide_integer() ? 16 : 8);
}

}  // namespace howdah
