#include "exec/rows/written_rows.h"

#include <algorithm>
#include <utility>

namespace howdah {
namespace {

thread_local WrittenRows* current = nullptr;

Vector ids_of(const RowTable& table, const Chunk& rows) {
    return rows.columns[table.definition().columns.size()].flatten();
}

}  // namespace

WrittenRows::WrittenRows() : outer_(std::exchange(current, this)) {}

WrittenRows::~WrittenRows() {
    current = outer_;
}

void WrittenRows::note(const RowTable& table, const Chunk& rows) {
    if (current != nullptr && rows.rows > 0) {
        const Vector ids = ids_of(table, rows);
        std::copy_n(ids.values<RowId>(), rows.rows, std::back_inserter(current->ids_[table.table().id]));
    }
}

Chunk WrittenRows::leave_out(const RowTable& table, Chunk rows) {
    if (current == nullptr || rows.rows == 0) {
        return rows;
    }
    CountedVector<RowId>& written = current->ids_[table.table().id];
    sort_keys(written);
    const Vector ids = ids_of(table, rows);
    RowPositions kept;
    for (std::uint32_t row = 0; row < rows.rows; ++row) {
        if (!std::ranges::binary_search(written, ids.values<RowId>()[row])) {
            kept.push_back(row);
        }
    }
    return rows.take(kept);
}

}  // namespace howdah
