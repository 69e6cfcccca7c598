#pragma once
#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "catalog/transaction.h"
#include "core/error.h"
#include "exec/rows/row_index.h"

namespace howdah {

inline constexpr std::string_view row_id_name = "_row_id";

/// One definition of a Postgres-style table, with its indexes and checks bound. Thread-safe.
class RowTable {
public:
    explicit RowTable(const Table& table);

    const Table& table() const { return table_; }
    const TableDefinition& definition() const { return table_.definition; }
    const Constraints& constraints() const { return table_.definition.constraints; }
    /// The definition as inserts fill it in: every column takes NULL, and generated ones are left for `accept`.
    const TableDefinition& input_definition() const { return input_definition_; }

    /// Those of its keys, and then one for the columns of each foreign key that has none.
    const std::deque<RowIndex>& indexes() const { return indexes_; }
    /// Null if no key has this number.
    const RowIndex* index_of_key(std::uint32_t number) const;
    /// One that has all rows, by just these columns; or null.
    const RowIndex* find_index_on(std::span<const std::size_t> columns) const;

    /// Gives rows of the `input_definition` the table's own types, and computes their generated columns.
    /// Throws not_null_violation or check_violation. An id after the columns is kept.
    Chunk accept(Chunk rows, Transaction& transaction) const;
    /// Adds new ids as a last column. Requires: the table is locked.
    void number_rows(Chunk& rows, const Transaction& transaction) const;

    /// The error for a constraint of this table, with the fields that name both.
    Error violation(Error error, const std::string& constraint, Transaction& transaction) const;

private:
    struct Generated {
        std::size_t column = 0;
        Evaluator value;
    };

    void require_value(Chunk& rows, std::size_t column, Transaction& transaction) const;
    void run_checks(const Chunk& rows, Transaction& transaction) const;
    std::string failing_row(const Chunk& rows, std::size_t row) const;

    const Table& table_;
    TableDefinition input_definition_;
    std::deque<RowIndex> indexes_;
    std::vector<Generated> generated_;
    /// For each check, where it fails. Nothing for one that reads the clock, which is bound for each use.
    std::vector<std::optional<Evaluator>> failures_;
    mutable std::once_flag ids_known_;
    mutable std::atomic<RowId> next_id_ = 0;
};

using RowTablePtr = std::shared_ptr<const RowTable>;

/// Whether its rows are stored by id, which is so for Postgres-style tables and materialized views.
bool has_row_ids(const Table& table);

/// Throws for PostgreSQL's kind of materialized view, which only REFRESH writes.
void refuse_refreshed_view(const Table& table);

/// The one RowTable of this version of the table. It keeps the table alive.
RowTablePtr row_table_of(const TablePtr& table);

/// An expression that is true for the rows that break a check.
ExpressionPointer bind_failure(const CheckConstraint& check, const TableDefinition& table);

/// `(a, b)=(1, x)`, as the details of errors show a key.
std::string key_text(const std::vector<std::string>& names, const Chunk& keys, std::size_t row);
std::vector<std::string> column_names(const TableDefinition& table, const std::vector<std::size_t>& columns);
std::vector<std::string> element_names(const TableDefinition& table, const TableKey& key);

}  // namespace howdah
