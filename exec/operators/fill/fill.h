// ORDER BY ... WITH FILL.
#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "exec/operators/fill/fill_key.h"
#include "exec/operators/operator.h"

namespace howdah {

/// A column's value in an added row.
struct Interpolation {
    std::size_t column = 0;
    /// Over the row before, with positions as ids. Of the column's type.
    ExpressionPointer value;
};

struct FillSpec {
    std::vector<Type> types;
    /// The sorting keys before the first filled one. Each run of their values is filled on its own.
    std::vector<std::size_t> prefix;
    std::vector<FillKey> keys;
    std::vector<Interpolation> interpolations;
};

/// The sorted input with rows added to its gaps. Their other columns have their types' defaults.
/// With `limit`, it may stop after that many rows.
OperatorPointer make_fill(OperatorPointer input, std::shared_ptr<const FillSpec> spec,
                          std::optional<std::uint64_t> limit, const QueryContext& context);

}  // namespace howdah
