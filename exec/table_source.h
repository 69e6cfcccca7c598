#pragma once
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/chunk.h"
#include "storage/part/part.h"

namespace howdah {

/// Gives chunks until it gives nothing.
using ChunkReader = std::function<std::optional<Chunk>()>;

/// One share of what FINAL reads: rows that are final as they lie in a part, or else a merge of overlapping parts.
struct FinalRange {
    /// Rows [begin, end) of one of the table's parts, if there is no `open_merge`.
    std::size_t part = 0;
    std::size_t begin = 0;
    std::size_t end = 0;
    /// Starts the merge, which gives these columns of the table.
    std::function<ChunkReader(const std::vector<std::size_t>& columns)> open_merge;
};

/// How a Join table is keyed, and the only kind of join that it serves.
struct JoinTableKey {
    bool any = false;
    std::string kind;  // `left`, `inner`, `right` or `full`.
    std::vector<std::size_t> columns;
};

/// A table as one statement reads it. Every engine's rows are parts, those of Memory and system tables too.
struct TableSource {
    std::string database;
    std::string name;
    std::string engine;
    Schema columns;

    /// Called by the planner, so that a statement which is only described reads nothing. Oldest first.
    /// A part's schema begins with `columns`.
    std::function<std::vector<PartView>()> parts;
    /// For each column of the parts' primary index, its position in the parts' schema.
    std::vector<std::size_t> primary_key;

    /// Divides the reading of `parts` under FINAL. Empty if the engine has no FINAL.
    std::function<std::vector<FinalRange>(const std::vector<PartView>& parts, bool across_partitions)> plan_final;
    /// The columns on which rows that FINAL merges always agree, so that conditions on them may come before it.
    std::vector<std::size_t> merge_key;

    std::optional<JoinTableKey> join_key;
    /// For a plain view, the SELECT that stands for it, as text that parses under default settings.
    std::string view_query;
};

}  // namespace howdah
