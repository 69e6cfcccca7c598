#pragma once
#include <cstddef>
#include <memory>
#include <vector>

#include "core/type.h"

namespace howdah {

/// What all parts of a table have in common.
struct PartLayout {
    /// The table's columns, then any key expressions that are not columns, under their SQL text.
    Schema schema;
    /// The positions in `schema` by which rows ascend.
    std::vector<std::size_t> sorting_key;
    /// The positions that the primary index holds: a prefix of `sorting_key`.
    std::vector<std::size_t> primary_key;
};

using PartLayoutPtr = std::shared_ptr<const PartLayout>;

}  // namespace howdah
