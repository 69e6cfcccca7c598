#pragma once
#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "catalog/definitions.h"
#include "core/text.h"
#include "exec/operators/evaluator.h"

namespace howdah {

/// What each row of a table must meet: its CHECK constraints, and that the arrays of a Nested column are equally long.
/// Thread-safe.
class RowChecks {
public:
    explicit RowChecks(const TableDefinition& table);

    /// The columns that the checks read.
    std::vector<ColumnId> inputs() const;
    /// Keeps only the checks that read one of `columns`.
    void narrow_to(const std::vector<std::size_t>& columns);

    /// The error for the first row that fails, if any does.
    std::optional<BadValue> find_violation(const Chunk& rows) const;

private:
    struct Check {
        ExpressionPointer fails;
        std::shared_ptr<const Evaluator> evaluator;
        Error error;
    };

    void add(ExpressionPointer fails, Error error);

    std::vector<Check> checks_;
};

/// The other arrays of the Nested column that `column` belongs to: those whose names agree up to the first dot.
std::vector<std::size_t> nested_siblings(const TableDefinition& table, std::size_t column);

}  // namespace howdah
