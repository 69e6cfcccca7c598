#pragma once
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "exec/statements/statement_context.h"

namespace howdah {

/// A bound change to the rows of a table that meet a condition. Expressions read the table's columns by position.
struct Mutation {
    struct Assignment {
        std::size_t column = 0;
        ExpressionPointer value;  // Of the column's type.
    };

    using Observer = std::function<void(const Chunk& rows)>;

    ExpressionPointer condition;
    /// Each reads the old row. With none, the rows are deleted.
    std::vector<Assignment> assignments;
    /// If it is not empty, `system.mutations` lists it, and every part takes the mutation's number as a suffix.
    std::string command;
    /// If set, it sees the deleted rows, or the new versions of the updated ones.
    Observer observer;
};

/// Throws if the column is not stored, or if it decides where a row lies or which row stays.
void require_changeable(const TableDefinition& table, std::size_t column);

/// Applies a mutation to some of a table's parts, and returns the number of rows that met its condition.
///
/// Deleted rows are only masked. An update writes the columns that it assigns and those that are computed from them,
/// in the parts where a row meets the condition. Requires: the table is locked for rewriting.
std::uint64_t apply_mutation(const Mutation& mutation, const Table& table, const StoredParts& parts,
                             StatementContext& context);

}  // namespace howdah
