#include "exec/functions/array_writer.h"

#include "exec/functions/conversion/conversion.h"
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

void ArrayWriter::pick(Slice slice) {
    picked_.resize(picked_.size() + slice.size);
    std::iota(picked_.end() - slice.size, picked_.end(), slice.begin);
}

Vector without_gaps(const Vector& arrays) {
    const Rows<Slice> slices(arrays);
    ArrayWriter writer;
    for (std::size_t row = 0; row < arrays.size(); ++row) {
        writer.pick(slices[row]);
        writer.end_row();
    }
    return writer.finish(arrays.elements());
}

Vector with_elements(const Vector& arrays, const Vector& elements) {
    const Vector flat = arrays.flatten();
    return Vector::from_slices(Type::array(elements.type()), flat.size(), flat.buffer(), elements.flatten());
}

Vector arrays_of(const Type& element, std::span<const Vector> columns, std::size_t rows) {
    ArrayWriter writer;
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t column = 0; column < columns.size(); ++column) {
            writer.pick(column * rows + row);
        }
        writer.end_row();
    }
    return writer.finish(columns.empty() ? Vector::from_values(element, {}) : concatenate(element, columns));
}

Vector integer_ranges(Arguments arguments, std::size_t rows, Physical element) {
    CountedVector<Int128> values;
    SliceWriter slices;
    for (std::size_t row = 0; row < rows; ++row) {
        const auto argument = [&](std::size_t index) { return Rows<Int128>(arguments[index])[row]; };
        const Int128 begin = arguments.size() > 1 ? argument(0) : 0;
        const Int128 end = argument(arguments.size() > 1 ? 1 : 0);
        const Int128 step = arguments.size() > 2 ? argument(2) : 1;
        if (step == 0) {
            throw Error(SqlState::invalid_parameter_value, "the step of a range must not be 0");
        }
        check_element_count(values.size() + std::max<Int128>((end - begin) / step, 0));
        for (Int128 value = begin; step > 0 ? value < end : value > end; value += step) {
            values.push_back(value);
        }
        slices.end_row(values.size());
    }
    const std::size_t size = values.size();
    const Vector wide = Vector::from_buffer(type_storing<Int128>(), size, Buffer::adopt(std::move(values)));
    return slices.finish(convert_numbers(wide, element));
}

Vector take_or_default(const Vector& values, Selection rows) {
    if (std::ranges::find(rows, missing_row) == rows.end()) {
        return values.take(rows);
    }
    Vector defaults = Vector::defaults(values.type(), rows.size());
    if (values.size() == 0) {
        return defaults;
    }
    const Vector is_present = generate<bool>(rows.size(), [=](std::size_t i) { return rows[i] != missing_row; });
    CountedVector<std::uint32_t> present(rows.size());
    std::ranges::replace_copy(rows, present.begin(), missing_row, 0U);
    return choose(is_present, values.take(present), defaults);
}

}  // namespace howdah
