#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "exec/operators/evaluator.h"
#include "exec/statements/statement_context.h"

namespace howdah {

/// A bound change to the rows of a table that meet a condition. Expressions read the table's columns by position.
struct Mutation {
    struct Assignment {
        std::size_t column = 0;
        ExpressionPointer value;  // Of the column's type.
    };

    ExpressionPointer condition;
    /// Each reads the old row. With none, the rows are deleted.
    std::vector<Assignment> assignments;
};

/// Applies a mutation to parts, block by block. An update writes only the columns that it assigns, and a part in which
/// no row meets the condition stays as it is.
class PartMutator {
public:
    /// Runs the mutation's subqueries.
    PartMutator(const Mutation& mutation, const Table& table, StatementContext& context);

    /// The part as the mutation leaves it; null if no row is left.
    std::shared_ptr<const Part> mutate(const std::shared_ptr<const Part>& part);
    std::uint64_t rows_changed() const { return rows_changed_; }

private:
    using RowList = CountedVector<std::uint32_t>;

    /// For each block, the rows in it that meet the condition.
    std::vector<RowList> find_rows(const Part& part) const;
    Chunk updated_block(const Part& part, std::size_t block, const RowList& rows) const;
    std::shared_ptr<const Part> write(const Part& base, const std::function<Chunk(std::size_t block)>& block_at) const;

    const Table& table_;
    StatementContext& context_;
    ExpressionPointer condition_;
    std::vector<std::size_t> assigned_;
    Expressions values_;
    std::vector<Evaluator> evaluators_;  // One for each of `values_`.
    std::uint64_t rows_changed_ = 0;
};

}  // namespace howdah
