#include "exec/statements/outcome.h"

#include <algorithm>

namespace howdah {

Outcome rows_outcome(Schema columns, const std::vector<Value::List>& rows) {
    Chunk chunk{.rows = rows.size()};
    std::vector<Value> values(rows.size());
    for (std::size_t column = 0; column < columns.size(); ++column) {
        std::ranges::transform(rows, values.begin(), [&](const Value::List& row) { return row[column]; });
        chunk.columns.push_back(Vector::from_values(columns[column].type, values));
    }
    return {.tag = "SELECT", .columns = std::move(columns), .rows = std::move(chunk)};
}

}  // namespace howdah
