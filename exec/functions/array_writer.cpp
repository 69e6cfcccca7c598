#include "exec/functions/array_writer.h"

#include "exec/functions/kernel.h"

namespace howdah {

void check_element_count(UInt128 count) {
    constexpr std::size_t max_elements = 500'000'000;
    if (count > max_elements) {
        throw Error(SqlState::program_limit_exceeded, "arrays would hold more than the limit of {} elements",
                    max_elements);
    }
}

void SliceWriter::end_row(std::size_t end) {
    check_element_count(end);
    slices_.push_back({begin_, static_cast<std::uint32_t>(end - begin_)});
    begin_ = end;
}

Vector SliceWriter::finish(const Vector& elements) {
    const std::size_t rows = slices_.size();
    return Vector::from_slices(Type::array(elements.type()), rows, Buffer::adopt(std::move(slices_)),
                               elements.flatten());
}

void ArrayWriter::grow(std::size_t count) {
    check_element_count(UInt128{used_} + count);
    CountedVector<std::uint32_t> larger(std::max(used_ + count, 4 * used_));
    std::copy_n(picked_.data(), used_, larger.data());
    picked_ = std::move(larger);
}

/// The `total` elements of `runs`, one run after another.
static Vector copy_runs(const Vector& elements, std::span<const Slice> runs, std::size_t total) {
    if (elements.type().is_nested() || elements.nulls() != nullptr || total == 0) {
        CountedVector<std::uint32_t> picked(total + 1);
        std::uint32_t* out = picked.data();
        for (const Slice run : runs) {
            fill_run(std::exchange(out, out + run.size), run.size, run.begin, 1);
        }
        return elements.take({picked.data(), total});
    }
    constexpr std::size_t block = 32;  // Whole blocks are copied, past a run's end into the next or into padding.
    const std::size_t width = width_of(elements.type());
    Vector result = Vector::allocate(elements.type(), total);
    auto* out = result.mutable_values<std::byte>();
    for (const Slice run : runs) {
        const std::byte* source = elements.values<std::byte>() + run.begin * width;
#pragma clang loop unroll(disable)
        for (std::size_t done = 0; done < run.size * width; done += block) {
            std::memcpy(out + done, source + done, block);
        }
        out += run.size * width;
    }
    result.keep_alive(elements);
    return result;
}

Vector without_gaps(const Vector& arrays) {
    Vector flat = arrays.without_nulls().flatten();
    const std::size_t rows = flat.size();
    const auto* slices = flat.values<Slice>();
    std::size_t total = rows == 0 ? 0 : slices[0].size;
    std::uint64_t gaps = 0;
    for (std::size_t row = 1; row < rows; ++row) {
        // A slice is read as one word, whose low half is `begin`, so that the loops vectorise.
        const auto before = std::bit_cast<std::uint64_t>(slices[row - 1]);
        const auto own = std::bit_cast<std::uint64_t>(slices[row]);
        total += own >> 32;
        gaps |= (own ^ (before + (before >> 32))) & UINT32_MAX;
    }
    if (gaps == 0 && total == flat.elements().size()) {
        return flat;
    }
    check_element_count(total);
    Buffer packed(rows * sizeof(Slice));
    if (gaps == 0) {
        fill_rows(packed.as<std::uint64_t>(), rows, [slices, first = rows == 0 ? 0 : slices[0].begin](std::size_t row) {
            return std::bit_cast<std::uint64_t>(slices[row]) - first;
        });
    } else {
        auto* __restrict out = packed.as<Slice>();
        for (std::uint32_t row = 0, next = 0; row < rows; next += slices[row++].size) {
            out[row] = {next, slices[row].size};
        }
    }
    const Vector elements = gaps == 0 ? flat.elements().slice(total == 0 ? 0 : slices[0].begin, total)
                                      : copy_runs(flat.elements(), {slices, rows}, total);
    return Vector::from_slices(flat.type(), rows, std::move(packed), elements);
}

Vector with_elements(const Vector& arrays, const Vector& elements) {
    const Vector flat = arrays.flatten();
    return Vector::from_slices(Type::array(elements.type()), flat.size(), flat.buffer(), elements.flatten());
}

Vector arrays_of(const Type& element, std::span<const Vector> columns, std::size_t rows) {
    const auto size = static_cast<std::uint32_t>(columns.size());
    check_element_count(UInt128{size} * rows);
    Buffer slices(rows * sizeof(Slice));
    fill_rows(slices.as<Slice>(), rows, [size](std::uint32_t row) { return Slice{row * size, size}; });
    const Vector elements = columns.empty() ? Vector::from_values(element, {}) : concatenate(element, columns);
    if (size <= 1) {
        return Vector::from_slices(Type::array(element), rows, std::move(slices), elements);
    }
    CountedVector<std::uint32_t> picked(size * rows + 1);
    for (std::uint32_t row = 0; row < rows; ++row) {
        fill_run(picked.data() + std::size_t{row} * size, size, row, rows);
    }
    return Vector::from_slices(Type::array(element), rows, std::move(slices),
                               elements.take({picked.data(), size * rows}));
}

template <typename Bound>
static Vector ranges_between(Arguments arguments, std::size_t rows, Physical element) {
    const Vector zero = Vector::defaults(type_storing<Bound>(), rows);
    const Vector one = Vector::constant(zero.type(), Value::integer(1), rows);
    const Rows<Bound> begins(arguments.size() > 1 ? arguments[0] : zero);
    const Rows<Bound> ends(arguments[arguments.size() > 1 ? 1 : 0]);
    const Rows<Bound> steps(arguments.size() > 2 ? arguments[2] : one);
    Buffer slices(rows * sizeof(Slice));
    std::uint32_t total = 0;
    for (std::size_t row = 0; row < rows; ++row) {
        const Int128 step = steps[row];
        if (step == 0) {
            throw Error(SqlState::invalid_parameter_value, "the step of a range must not be 0");
        }
        const Int128 span = Int128{ends[row]} - begins[row];
        const Int128 size = std::max<Int128>(step == 1 ? span : (span + step - (step > 0 ? 1 : -1)) / step, 0);
        check_element_count(total + size);
        slices.as<Slice>()[row] = {total, static_cast<std::uint32_t>(size)};
        total += size;
    }
    const Type type = Type::integer(element >= Physical::i8, width_of(element));
    Vector values = Vector::allocate(type, total);
    visit_width(width_of(element), [&]<typename T>() {
        for (std::size_t row = 0; row < rows; ++row) {
            const Slice slice = slices.as<Slice>()[row];
            T* out = values.mutable_values<T>() + slice.begin;
            T value = static_cast<T>(begins[row]);
            const T step = static_cast<T>(steps[row]);

            // Four at a time, past the end into the next array or into padding.
#pragma clang loop unroll(disable) vectorize(disable)
            for (std::size_t done = 0; done < slice.size; done += 4) {
                for (std::size_t i = 0; i < 4; ++i, value += step) {
                    out[done + i] = value;
                }
            }
        }
    });
    return Vector::from_slices(Type::array(type), rows, std::move(slices), values);
}

/// Each `range(end)` is the start of the longest, so all share its elements. Requires: 64-bit `ends`.
static Vector ranges_from_zero(const Vector& ends, Physical element) {
    const Vector sizes =
        map_values<std::int64_t, std::int64_t>(ends, [is_signed = ends.type().is_signed()](std::int64_t end) {
            return std::clamp<std::int64_t>(end < 0 && !is_signed ? INT64_MAX : end, 0, UINT32_MAX);
        });
    std::uint64_t total = 0;
    std::uint32_t longest = 0;
    for (const std::uint32_t size : std::span(sizes.values<std::int64_t>(), sizes.size())) {
        total += size;
        longest = std::max(longest, size);
    }
    check_element_count(total);
    const Vector slices =
        map_values<std::uint64_t, std::uint64_t>(sizes, [](std::uint64_t size) { return size << 32; });
    const Vector values =
        visit_width(width_of(element), [&]<typename T>() { return generate<T>(longest, std::identity()); });
    const Type type = Type::integer(element >= Physical::i8, width_of(element));
    return Vector::from_slices(Type::array(type), ends.size(), slices.buffer(), values.with_type(type));
}

Vector integer_ranges(Arguments arguments, std::size_t rows, Physical element) {
    if (arguments.size() == 1 && width_of(arguments[0].type()) == sizeof(std::int64_t)) {
        return ranges_from_zero(arguments[0], element);
    }
    switch (arguments[0].type().physical()) {
        case Physical::i64: return ranges_between<std::int64_t>(arguments, rows, element);
        case Physical::u64: return ranges_between<std::uint64_t>(arguments, rows, element);
        default: return ranges_between<Int128>(arguments, rows, element);
    }
}

/// Requires: flat numbers, at least one.
static Vector take_or_zero(const Vector& numbers, Selection rows) {
    const Vector taken = visit_width(width_of(numbers.type()), [&]<typename T>() {
        return generate<T>(rows.size(), [rows, values = numbers.values<T>()](std::size_t i) {
            const std::int32_t present = rows[i] != missing_row ? -1 : 0;
            return values[rows[i] & present] & static_cast<T>(present);
        });
    });
    return taken.with_type(numbers.type());
}

Vector take_or_default(const Vector& values, Selection rows) {
    if (values.type().is_number() && !values.type().is_nullable() && values.is_flat() && values.size() > 0) {
        return take_or_zero(values, rows);
    }
    if (std::ranges::find(rows, missing_row) == rows.end()) {
        return values.take(rows);
    }
    Vector defaults = Vector::defaults(values.type(), rows.size());
    if (values.size() == 0) {
        return defaults;
    }
    const Vector is_present = generate<bool>(rows.size(), [=](std::size_t i) { return rows[i] != missing_row; });
    CountedVector<std::uint32_t> present(rows.size());
    fill_rows(present.data(), rows.size(), [=](std::size_t i) { return rows[i] != missing_row ? rows[i] : 0; });
    return choose(is_present, values.take(present), defaults);
}

}  // namespace howdah
