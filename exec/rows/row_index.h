#pragma once
#include <optional>
#include <vector>

#include "catalog/definitions.h"
#include "exec/operators/evaluator.h"
#include "storage/rows/table_rows.h"

namespace howdah {

using RowPositions = CountedVector<std::uint32_t>;

/// The rows that have some keys.
struct KeyMatches {
    Chunk rows;
    /// For each row, which of the keys it has.
    RowPositions sought;
};

/// An index of a Postgres-style table, bound. `rows` have the table's layout, and `keys` a column for each element.
/// Thread-safe.
class RowIndex {
public:
    RowIndex(const TableDefinition& table, TableKey key, std::size_t number);
    RowIndex(const RowIndex&) = delete;
    RowIndex& operator=(const RowIndex&) = delete;

    const TableKey& definition() const { return key_; }
    const HashedIndex& stored() const { return stored_; }
    /// Over the table's columns, by position.
    const Expressions& elements() const { return elements_; }
    /// Null unless it is partial.
    const ExpressionPointer& predicate() const { return predicate_; }
    /// The columns that it reads.
    const std::vector<std::size_t>& inputs() const { return inputs_; }

    /// Requires: the rows are in the index.
    Chunk keys_of(const Chunk& rows) const;
    std::vector<KeyHash> hash_keys(const Chunk& keys) const;
    std::vector<KeyHash> hash_rows(const Chunk& rows) const;

    /// With `whole`, all columns are read, and otherwise only the id and the `inputs`.
    KeyMatches find(const TableRows& table, const Chunk& keys, bool whole) const;

private:
    TableKey key_;
    Expressions elements_;
    ExpressionPointer predicate_;
    std::vector<std::size_t> inputs_;
    std::optional<Evaluator> computed_elements_;  // Unless all are columns.
    std::optional<Evaluator> computed_predicate_;
    HashedIndex stored_;
};

/// The keys in the form in which equal ones hash and compare alike.
Chunk comparable_keys(Chunk keys);
/// Requires: both are `comparable_keys`.
bool same_key(const Chunk& left, std::size_t left_row, const Chunk& right, std::size_t right_row);
/// For each row, whether an earlier one has its key.
std::vector<bool> repeated_keys(const Chunk& keys);

/// The values as an index of this type would hold them; NULL where it has no equal value.
Vector as_key_of(const Vector& values, const Type& type);

}  // namespace howdah
