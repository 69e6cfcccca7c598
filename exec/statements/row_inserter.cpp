#include "exec/statements/row_inserter.h"

#include "exec/rows/written_rows.h"
#include "storage/merge/sorting.h"
#include "storage/rows/folding.h"

namespace howdah {

RowInserter::RowInserter(const TablePtr& table, StatementContext& context)
    : context_(context), stored_(table), table_(row_table_of(table)), writer_(context.query) {}

Chunk RowInserter::add(Chunk rows) {
    rows = table_->accept(std::move(rows), context_.transaction);
    table_->number_rows(rows, context_.transaction);
    if (upsert_) {
        rows = upsert_->apply(rows, writer_);
        WrittenRows::note(*table_, rows);
        return rows;
    }
    WrittenRows::note(*table_, rows);
    waiting_.push_back(rows);
    waiting_rows_ += rows.rows;
    waiting_bytes_ += rows.byte_size();
    if (waiting_rows_ > most_recent_rows || (waiting_rows_ > 1 && waiting_bytes_ > small_part_bytes)) {
        write_waiting_to_parts();
    }
    return rows;
}

void RowInserter::write_waiting_to_parts() {
    if (!parts_) {
        parts_.emplace(context_.transaction, stored_, false);
    }
    for (Chunk& rows : std::exchange(waiting_, {})) {
        writer_.note_inserted(table_, rows);
        const std::size_t bytes = rows.byte_size();
        parts_->add({.rows = prepare_piece(std::move(rows)), .bytes = bytes});
    }
}

void RowInserter::finish() {
    if (parts_) {
        parts_->finish();
    } else if (!waiting_.empty()) {
        writer_.insert(table_, waiting_.size() == 1 ? waiting_[0] : concatenate(waiting_));
    }
    writer_.finish();
}

}  // namespace howdah
