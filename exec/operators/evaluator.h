#pragma once
#include <memory>
#include <span>
#include <vector>

#include "core/chunk.h"
#include "exec/expression.h"

namespace howdah {

/// Computes expressions over chunks. Thread-safe.
///
/// Equal parts are computed once. What can fail runs only on the rows that reach it through `if`, `multiIf`, `and`
/// and `or`. What depends on one dictionary column alone runs once for each entry in use, not for each row.
class Evaluator {
public:
    /// `inputs` are the ids of the chunk's columns; without them, each id is a position.
    /// Requires: no subquery is left in the expressions.
    explicit Evaluator(const Expressions& expressions, std::span<const ColumnId> inputs = {});
    Evaluator(Evaluator&& other) noexcept;
    ~Evaluator();

    /// A column, of any layout, for each expression.
    Chunk evaluate(const Chunk& input) const;

private:
    class Program;
    std::unique_ptr<Program> program_;
};

/// The rows in which `condition`, a number of any layout, is neither zero nor NULL.
CountedVector<std::uint32_t> true_rows(const Vector& condition);

}  // namespace howdah
