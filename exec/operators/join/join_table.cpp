#include "exec/operators/join/join_table.h"

#include <numeric>

namespace howdah {
namespace {

/// The same strings, with a code for each row.
Vector as_dictionary(const Vector& strings) {
    CountedVector<std::uint32_t> codes(strings.size());
    std::iota(codes.begin(), codes.end(), 0);
    auto dictionary =
        std::make_shared<const Dictionary>(Dictionary{.values = strings.without_nulls(), .is_complete = false});
    const Vector coded =
        Vector::from_codes(strings.type(), strings.size(), Buffer::adopt(std::move(codes)), std::move(dictionary));
    return strings.nulls() != nullptr ? coded.with_nulls(strings.null_buffer()) : coded;
}

}  // namespace

JoinTable::JoinTable(Chunk rows, std::vector<Vector> keys, bool needs_default_row)
    : rows_(rows.rows), index_(std::make_shared<const KeyIndex>(std::move(keys), rows_)) {
    if (!has_unique_keys()) {
        list_rows_by_key();
    }
    for (Vector& column : rows.columns) {
        const Type type = column.type();
        if (needs_default_row) {
            column = concatenate(type, std::array{std::move(column), Vector::defaults(type, 1)});
        }
        columns_.push_back(type.is_string() && column.is_flat() ? as_dictionary(column) : std::move(column));
    }
}

void JoinTable::list_rows_by_key() {
    const Selection keys = row_keys();
    starts_.assign(distinct_keys() + 1, 0);
    for (const std::uint32_t key : keys) {
        ++starts_[key];
    }
    std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
    rows_by_key_.resize(rows_);
    for (std::size_t row = rows_; row-- > 0;) {
        rows_by_key_[--starts_[keys[row]]] = row;
    }
}

ExpressionPointer JoinTable::key_number(const Expressions& keys) const {
    BoundFunction function{.name = "joinKeyNumber", .result = TypeId::uint32, .handles_nulls = true};
    function.kernel = [index = index_](std::span<const Vector> arguments, std::size_t rows) {
        Vector numbers = Vector::allocate(TypeId::uint32, rows);
        index->find(arguments, rows, numbers.mutable_values<std::uint32_t>());
        return numbers;
    };
    for (const ExpressionPointer& key : keys) {
        function.parameters.push_back(key->type);
    }
    return make_call(std::make_shared<const BoundFunction>(std::move(function)), keys, {});
}

}  // namespace howdah
