#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/chunk.h"
#include "storage/part/part_layout.h"

namespace howdah {
class Part;

/// What is left of some runs of rows with equal keys.
struct Reduction {
    struct Column {
        std::size_t position = 0;  // In the layout's schema.
        Vector values;             // One for each of `rows`.
    };

    /// The rows that stay, ascending. They give the values of all columns but those that are `computed`.
    CountedVector<std::uint32_t> rows;
    /// Some of the rule's inputs.
    std::vector<Column> computed;
};

/// What a table's engine does with rows whose sorting keys are equal. Thread-safe.
class MergeRule {
public:
    virtual ~MergeRule() = default;

    /// If true, merges need not look for equal keys.
    virtual bool keeps_all_rows() const { return false; }
    /// Whether each row of `part` is sure to stay as it is when no other row has its key.
    virtual bool keeps_lone_rows(const Part& /*part*/) const { return true; }

    /// The positions of the columns that `reduce` looks at.
    virtual std::vector<std::size_t> inputs() const = 0;
    /// Reduces whole runs, each oldest row first. Run i is rows [bounds[i], bounds[i + 1]) of `inputs`.
    /// Reducing a run's first rows beforehand must not change the result, but for the choice of an arbitrary row.
    virtual Reduction reduce(const Chunk& inputs, Selection bounds) const = 0;
};

using MergeRulePtr = std::shared_ptr<const MergeRule>;

/// MergeTree: all rows stay.
MergeRulePtr plain_rule();

/// ReplacingMergeTree: the newest row stays, or the newest of those with the greatest version.
MergeRulePtr replacing_rule(std::optional<std::size_t> version);

/// Join with ANY: the oldest row stays.
MergeRulePtr first_rule();

/// SummingMergeTree: the oldest row stays, with the sums of `columns`, unless they are all zero. If `columns` is
/// empty, it sums all that are summable and neither in the sorting key nor `fixed`. Pass as `fixed` the columns
/// that key and partition expressions read. Requires: `columns` are summable.
MergeRulePtr summing_rule(const PartLayout& layout, const std::vector<std::size_t>& columns,
                          const std::vector<std::size_t>& fixed = {});
bool is_summable(const Type& type);

}  // namespace howdah
