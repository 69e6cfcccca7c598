#include "exec/dictionaries/loaded_dictionary.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/physical.h"
#include "exec/engines/columns.h"
#include "exec/operators/evaluator.h"

namespace howdah {
namespace {

Chunk keys_of(const TableDefinition& dictionary, const Chunk& rows) {
    Chunk keys{.rows = rows.rows};
    for (const std::size_t column : dictionary_key(dictionary)) {
        keys.columns.push_back(
            cast_vector(rows.columns[column], lookup_type(dictionary.columns[column].type), CastMode::convert, {}));
    }
    return keys;
}

}  // namespace

std::vector<std::size_t> dictionary_key(const TableDefinition& dictionary) {
    std::vector<std::size_t> positions;
    for (const ast::ExpressionPtr& name : ast::key_elements(dictionary.storage.primary_key)) {
        positions.push_back(column_position(dictionary, name->as<ast::Identifier>()->parts[0]));
    }
    return positions;
}

Type lookup_type(const Type& key) {
    return (key.is_integer() ? Type::integer(key.is_signed(), sizeof(std::uint64_t)) : key.bare())
        .nullable(key.is_nullable());
}

RowsByKey::RowsByKey(Chunk keys)
    : index_(std::move(keys.columns), keys.rows), starts_(index_.distinct_keys() + 1, 0), rows_(keys.rows) {
    for (const std::uint32_t key : index_.row_keys()) {
        ++starts_[key];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (std::uint32_t row = keys.rows; row-- > 0;) {
        rows_[--starts_[index_.row_keys()[row]]] = row;
    }
}

Selection RowsByKey::rows_of(std::uint32_t key) const {
    return key == KeyIndex::not_found ? Selection()
                                      : Selection(rows_).subspan(starts_[key], starts_[key + 1] - starts_[key]);
}

LoadedDictionary::LoadedDictionary(const TableDefinition& dictionary, Chunk rows) : rows_(std::move(rows)) {
    const DictionaryOptions options = DictionaryOptions::of(dictionary);
    has_ranges_ = !options.range_start.empty();
    prefers_last_range_ = options.prefers_last_range;
    by_key_.emplace(keys_of(dictionary, rows_));
    if (!has_ranges_ && by_key_->index().distinct_keys() < rows_.rows) {
        rows_ = rows_.take(by_key_->index().first_rows());
        by_key_.emplace(keys_of(dictionary, rows_));
    }
    for (std::size_t column = 0; column < rows_.columns.size(); ++column) {
        const Vector absent = Evaluator({bind_default(dictionary, column)}).evaluate({.rows = 1}).columns[0];
        with_defaults_.push_back(
            concatenate(dictionary.columns[column].type, std::array{rows_.columns[column], absent}).compact());
        rows_.columns[column] = with_defaults_.back().slice(0, rows_.rows);
    }
    if (has_ranges_) {
        const Vector& starts = rows_.columns[column_position(dictionary, {options.range_start, true})];
        const Vector& ends = rows_.columns[column_position(dictionary, {options.range_end, true})];
        const Int128 endless = Int128{1} << 126;
        for (std::size_t row = 0; row < rows_.rows; ++row) {
            ranges_.push_back({starts.is_null(row) ? -endless : starts.value_at(row).as_integer(),
                               ends.is_null(row) ? endless : ends.value_at(row).as_integer()});
        }
    }
}

std::uint32_t LoadedDictionary::find_range(Selection candidates, Int128 point) const {
    std::uint32_t best = rows_.rows;
    for (const std::uint32_t row : candidates) {
        const Range& range = ranges_[row];
        if (range.start <= point && point <= range.end &&
            (best == rows_.rows || (prefers_last_range_ ? range > ranges_[best] : range < ranges_[best]))) {
            best = row;
        }
    }
    return best;
}

Vector LoadedDictionary::find(std::span<const Vector> arguments, std::size_t count) const {
    Vector result = Vector::allocate(TypeId::uint32, count);
    const std::span found(result.mutable_values<std::uint32_t>(), count);
    by_key_->index().find(arguments.first(arguments.size() - (has_ranges_ ? 1 : 0)), count, found.data());
    if (!has_ranges_) {
        // Keys are numbered as they first appear, which is by row.
        std::ranges::transform(
            found, found.begin(),
            [absent = static_cast<std::uint32_t>(rows_.rows)](std::uint32_t key) { return std::min(key, absent); });
        return result;
    }
    const Vector points = arguments.back().flatten();
    visit_number(points.type().physical(), [&]<typename T>() {
        for (std::size_t row = 0; row < count; ++row) {
            found[row] = find_range(by_key_->rows_of(found[row]), static_cast<Int128>(points.values<T>()[row]));
        }
    });
    return result;
}

}  // namespace howdah
