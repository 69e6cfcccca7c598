// From inserted rows to a part's rows.
#pragma once
#include <vector>

#include "core/chunk.h"
#include "storage/merge/merge_rule.h"

namespace howdah {
class PartWriter;

/// Sorts `rows`, which have the layout's columns, stably by its key, and reduces them by `rule`. None may be left.
Chunk sort_and_reduce(const PartLayout& layout, const MergeRule& rule, Chunk rows);

/// The same rows, fit to wait for the rest of a large insert: their strings move to small dictionaries of their own,
/// and columns of one value become constants. Call it while the strings are still in the processor's cache. It frees
/// the text that they were parsed from, and spares the writer hashing them.
Chunk prepare_piece(Chunk rows);

/// Sorts and reduces the rows of all `pieces`, straight into `writer`. This is the way for large inserts: it never
/// joins the pieces, and it frees each column once that is written. The writer takes no more rows.
void sort_and_reduce(std::vector<Chunk> pieces, const MergeRule& rule, PartWriter& writer);

}  // namespace howdah
