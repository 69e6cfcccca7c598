// The operators that turn each chunk into another, and keep their input's morsels.
#pragma once
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "exec/expression.h"
#include "exec/operators/operator.h"

namespace howdah {

/// `transform` is called from many threads, and may return no rows.
OperatorPointer make_transform(OperatorPointer input, std::function<std::string()> describe,
                               std::function<Chunk(const Chunk&)> transform);

/// Gives a column for each expression. `inputs` are the ids of the input's columns.
OperatorPointer make_projection(OperatorPointer input, std::span<const ColumnId> inputs, Expressions expressions);

/// Gives the rows in which `condition` holds.
OperatorPointer make_filter(OperatorPointer input, std::span<const ColumnId> inputs, ExpressionPointer condition);

/// Takes the input's last `arrays` columns apart: each gives way to its elements, and the other columns are repeated.
/// With `keep_empty`, empty arrays give one row of defaults.
OperatorPointer make_array_join(OperatorPointer input, std::size_t arrays, bool keep_empty);

}  // namespace howdah
