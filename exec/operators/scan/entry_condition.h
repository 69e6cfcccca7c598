#pragma once
#include <cstddef>
#include <functional>

#include "exec/expression.h"
#include "storage/part/part_layout.h"

namespace howdah {

/// Whether some row that an entry of a skip index stands for may meet a condition.
using EntryCondition = std::function<bool(const Vector& entries, std::size_t entry)>;

/// Empty if the index says nothing about `condition`, in which the column `subject` stands for what is indexed.
EntryCondition make_entry_condition(const ExpressionPointer& condition, const SkipIndex& index, ColumnId subject);

}  // namespace howdah
