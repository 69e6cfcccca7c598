// The k-way merge of sorted parts. It leaves out hidden rows, and rows with equal keys meet the rule oldest first.
#pragma once
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "storage/merge/merge_rule.h"
#include "storage/part/part.h"

namespace howdah {
class Cancellation;
class PartWriter;

/// Rows [begin, end) of a part.
struct PartRange {
    PartView view;
    std::size_t begin = 0;
    std::size_t end = 0;
};

/// Gives chunks, none of them empty, until it gives nothing.
using MergedChunks = std::function<std::optional<Chunk>()>;

/// Merges `ranges`, oldest first, and gives the `columns` at these positions of the layout's schema.
MergedChunks open_merge(const PartLayoutPtr& layout, MergeRulePtr rule, std::vector<PartRange> ranges,
                        std::vector<std::size_t> columns);

/// Merges whole `parts`, oldest first, into `writer`, which takes no more rows and which the caller then
/// finishes. No row may be left.
void merge_parts(std::span<const PartView> parts, const MergeRulePtr& rule, PartWriter& writer,
                 const Cancellation& cancellation);

/// The same into memory, for small parts. The result may share memory with them.
Chunk merge_parts(std::span<const PartView> parts, const MergeRulePtr& rule, const PartLayoutPtr& layout);

}  // namespace howdah
