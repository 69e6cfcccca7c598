#pragma once
#include <cstddef>
#include <cstdint>
#include <vector>

#include "catalog/definitions.h"
#include "core/error.h"
#include "core/settings.h"
#include "exec/operators/evaluator.h"

namespace howdah {
struct QueryContext;

/// Rows as an insert gives them: the columns that it lists, of their types.
struct InputRows {
    Chunk chunk;
    /// For each column, the rows that are to take its default. It may be shorter than the list of columns.
    std::vector<CountedVector<std::uint32_t>> defaulted;
};

/// The positions of the named columns or, if none is named, of all but the MATERIALIZED, ALIAS and EPHEMERAL ones.
std::vector<std::size_t> listed_columns(const TableDefinition& table, const ast::Names& names,
                                        bool allow_materialized = false);

/// The way from the columns that one insert lists to all of its table's. Thread-safe.
class InputColumns {
public:
    /// Throws if the defaults depend on each other in a circle. With a `context`, they can use sequences.
    InputColumns(const TableDefinition& table, std::vector<std::size_t> listed, QueryContext* context = nullptr);

    const Schema& schema() const { return schema_; }

    /// Converts a query's rows to the listed columns' types. A NULL that its column cannot hold takes the default.
    /// `rows_before` is for the error that a value does not fit.
    InputRows convert(Chunk rows, std::uint64_t rows_before, const Settings& settings) const;

    /// The rows with all the table's columns.
    Chunk complete(InputRows input) const;

private:
    struct Default {
        std::size_t column = 0;
        Evaluator value;
    };

    /// An array of a Nested column that is not listed, while another is.
    struct OmittedArray {
        std::size_t column = 0;
        std::size_t model = 0;
    };

    std::vector<Type> types_;  // Of all columns.
    std::vector<std::size_t> listed_;
    Schema schema_;
    std::vector<OmittedArray> omitted_arrays_;
    std::vector<std::size_t> ephemeral_;
    std::vector<Default> defaults_;  // Each after those that it reads.
};

CountedVector<std::uint32_t> null_rows(const Vector& values);

/// `base`, but with `values` in the places `rows`.
Vector replace_rows(const Vector& base, Selection rows, const Vector& values);

/// `error`, as one about a value that an insert gave. `row` counts from 0.
Error at_value(Error error, std::uint64_t row, std::string_view column);

}  // namespace howdah
