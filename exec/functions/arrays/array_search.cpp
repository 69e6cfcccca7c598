#include "exec/functions/arrays/array_search.h"

#include "exec/operators/key_index.h"

namespace howdah {
namespace {

const Type& searched_type(const Type& arrays) {
    return arrays.id() == TypeId::map ? arrays.element().fields()[0] : arrays.element();
}

const Vector& searched_elements(const Vector& arrays) {
    return arrays.type().id() == TypeId::map ? arrays.elements().fields()[0] : arrays.elements();
}

/// `first_flag` of at most eight flags, without a branch. It reads eight.
std::uint32_t first_of_few(const std::uint8_t* flags, std::uint32_t count) {
    std::uint64_t word = 0;
    std::memcpy(&word, flags, sizeof(word));
    const std::uint32_t found = std::countr_zero(word) / 8;
    return found < count ? found : missing_row;
}

}  // namespace

ValueIndex::ValueIndex(const Vector& values) : index_(std::make_shared<KeyIndex>(std::vector{values}, values.size())) {
    for (std::size_t row = values.size(); values.nulls() != nullptr && row-- > 0;) {
        first_null_ = values.is_null(row) ? row : first_null_;
    }
}

Positions ValueIndex::find(const Vector& needles) const {
    Positions found(needles.size());
    if (!found.empty()) {
        index_->find({&needles, 1}, found.size(), found.data());
    }
    const Selection first_rows = index_->first_rows();
    for (std::uint32_t& key : found) {
        key = key == KeyIndex::not_found ? missing_row : first_rows[key];
    }
    for (std::size_t row = 0; needles.nulls() != nullptr && row < found.size(); ++row) {
        found[row] = needles.is_null(row) ? first_null_ : found[row];
    }
    return found;
}

ArraySearch::ArraySearch(const Argument& arrays, const Argument& needle, const Settings& settings)
    : is_same_("isNotDistinctFrom", {{searched_type(arrays.type)}, needle}, settings) {
    const Type& element = searched_type(arrays.type);
    const std::optional<Type> common = common_type(element.bare(), needle.type.bare());
    if (!common || needle.constant || common->is_nested() || common->is_float()) {
        return;
    }
    cast_elements_ = bind_cast(element, common->nullable(element.is_nullable()), CastMode::convert, settings);
    cast_needles_ = bind_cast(needle.type, common->nullable(needle.type.is_nullable()), CastMode::convert, settings);
    if (arrays.constant) {
        known_index_ = index_of(*arrays.constant);
    }
}

ValueIndex ArraySearch::index_of(const Vector& constant_array) const {
    const Vector elements = searched_elements(without_gaps(constant_array.repeat(0, 1)));
    return ValueIndex(call_function(*cast_elements_, {&elements, 1}, elements.size()));
}

Vector ArraySearch::matches(const Vector& dense, const Vector& needles) const {
    const Vector& elements = searched_elements(dense);
    return is_same_({elements, for_each_element(needles, dense)}).flatten();
}

Positions ArraySearch::offsets(const Vector& arrays, const Vector& needles) const {
    if (cast_needles_ && arrays.is_constant()) {
        const Vector wanted = call_function(*cast_needles_, {&needles, 1}, needles.size());
        return known_index_ ? known_index_->find(wanted) : index_of(arrays).find(wanted);
    }
    const Vector dense = without_gaps(arrays);
    Positions offsets(dense.size());
    if (dense.elements().size() == 0) {
        std::ranges::fill(offsets, missing_row);
        return offsets;
    }
    const Vector same = matches(dense, needles);
    std::ranges::transform(slices_of(dense), offsets.begin(), [flags = same.values<std::uint8_t>()](Slice slice) {
        return slice.size <= 8 ? first_of_few(flags + slice.begin, slice.size)
                               : first_flag({flags + slice.begin, slice.size});
    });
    return offsets;
}

Vector elements_at(const Vector& arrays, const Vector& elements, Positions offsets) {
    const Vector flat = arrays.flatten();
    std::uint32_t* __restrict positions = offsets.data();
    const auto* slices = flat.values<Slice>();
    for (std::size_t row = 0, rows = offsets.size(); row < rows; ++row) {
        const auto word = std::bit_cast<std::uint64_t>(slices[row]);  // As one word, so that the loop vectorises.
        const auto begin = static_cast<std::uint32_t>(word);
        const auto size = static_cast<std::uint32_t>(word >> 32);
        positions[row] = positions[row] < size ? begin + positions[row] : missing_row;
    }
    return take_or_default(elements, offsets);
}

Type nullable_if_possible(const Type& type) {
    return type.physical() == Physical::array ? type : type.nullable();
}

}  // namespace howdah
