#pragma once
#include <optional>
#include <string>
#include <vector>

#include "core/chunk.h"
#include "exec/operators/operator.h"
#include "exec/session.h"

namespace howdah {

/// What a statement gives back: a command tag, and perhaps rows, which are either at hand or still to be computed.
struct Outcome {
    std::string tag;
    std::optional<Schema> columns;
    std::optional<Chunk> rows;
    OperatorPointer query;
    std::vector<TableColumn> origins;
    std::shared_ptr<ResultSummary> summary;
};

/// A few rows, given as values.
Outcome rows_outcome(Schema columns, const std::vector<Value::List>& rows);

}  // namespace howdah
