#pragma once
#include <map>

#include "exec/rows/row_table.h"

namespace howdah {

/// The rows that a statement with writes in its WITH has written so far. Its parts run in turn, but must all act on the
/// tables as they were before it, so each leaves these rows alone.
/// One lasts as long as such a statement, on its thread. While there is none, no row is noted or left out.
class WrittenRows {
public:
    WrittenRows();
    WrittenRows(const WrittenRows&) = delete;
    WrittenRows& operator=(const WrittenRows&) = delete;
    ~WrittenRows();

    /// For both, the first columns of `rows` have the table's layout.
    static void note(const RowTable& table, const Chunk& rows);
    static Chunk leave_out(const RowTable& table, Chunk rows);

private:
    std::map<ObjectId, CountedVector<RowId>> ids_;
    WrittenRows* outer_;
};

}  // namespace howdah
