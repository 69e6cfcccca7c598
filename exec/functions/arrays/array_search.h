#pragma once
#include "exec/functions/call_site.h"

namespace howdah {

/// Looks for a value in each array. Values compare as `=` has it, and NULL equals NULL.
class ArraySearch {
public:
    ArraySearch(const Type& element, const Argument& needle, const Settings& settings)
        : is_same_("isNotDistinctFrom", {{element}, needle}, settings) {}

    /// For each row, the UInt32 position of the first equal element, counted from 1, or 0.
    Vector positions(const Vector& arrays, const Vector& needles) const;

private:
    InnerCall is_same_;
};

}  // namespace howdah
