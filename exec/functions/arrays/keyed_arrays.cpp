#include "exec/functions/arrays/keyed_arrays.h"

#include "exec/operators/key_index.h"

namespace howdah {

Positions keys_of(std::vector<Vector> columns, std::size_t& key_count) {
    const std::size_t rows = columns[0].size();
    if (rows == 0) {
        key_count = 0;
        return {};
    }
    const KeyIndex index(std::move(columns), rows);
    key_count = index.distinct_keys();
    return {index.row_keys().begin(), index.row_keys().end()};
}

KeyedArrays::KeyedArrays(Arguments columns) {
    std::size_t total = 0;
    for (const Vector& arrays : columns) {
        columns_.push_back(arrays.is_constant() ? without_gaps(arrays.repeat(0, 1)).repeat(0, arrays.size())
                                                : without_gaps(arrays));
        starts_.push_back(total);
        check_element_count(total += columns_.back().elements().size());
    }
    elements_ = concatenate(columns[0].elements().type(), elements_of(columns_));
    keys_ = keys_of({elements_}, key_count_);
}

}  // namespace howdah
