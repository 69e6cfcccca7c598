#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/chunk.h"
#include "storage/part/part_layout.h"

namespace howdah {
class MergeRule;
class Part;
using MergeRulePtr = std::shared_ptr<const MergeRule>;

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

    /// Whether it only picks rows and computes nothing, so that a mask can stand for its outcome.
    virtual bool only_picks_rows() const { return false; }
    /// Whether reducing a run's first rows beforehand leaves the result as it is, but for the choice of an arbitrary
    /// row. If not, merges hold each run whole, and the rule must compute nothing.
    virtual bool reduces_in_stages() const { return true; }
    /// The rule for FINAL and CLEANUP, which see all of a key's rows and so can drop those that only cancel others.
    /// Null if it is this one.
    virtual MergeRulePtr for_final() const { return nullptr; }
    /// Throws if inserted `rows`, which have the layout's columns, hold a value that the rule cannot use.
    virtual void check(const Chunk& /*rows*/) const {}

    /// The positions of the columns that `reduce` looks at.
    virtual std::vector<std::size_t> inputs() const = 0;
    /// Reduces whole runs, each oldest row first. Run i is rows [bounds[i], bounds[i + 1]) of `inputs`.
    virtual Reduction reduce(const Chunk& inputs, Selection bounds) const = 0;
};

/// MergeTree: all rows stay.
MergeRulePtr plain_rule();

/// ReplacingMergeTree: the newest row stays, or the newest of those with the greatest version.
/// Under FINAL that row goes too if its `is_deleted` is 1.
MergeRulePtr replacing_rule(std::optional<std::size_t> version, std::optional<std::size_t> is_deleted = std::nullopt);

/// CollapsingMergeTree: rows whose `sign` is 1 and -1 cancel. The oldest -1 and the newest 1 stay, as far as they are
/// needed to cancel or be cancelled later. Under FINAL no -1 stays.
MergeRulePtr collapsing_rule(std::size_t sign);

/// VersionedCollapsingMergeTree, whose sorting key holds the version: each row cancels the newest before it that has
/// the other sign.
MergeRulePtr versioned_collapsing_rule(std::size_t sign);

/// Of the rows that `rule` leaves, those that are equal in all of `columns` become the oldest.
MergeRulePtr deduplicating_rule(MergeRulePtr rule, std::vector<std::size_t> columns);

/// `rule->for_final()`, or else `rule`.
MergeRulePtr final_rule(const MergeRulePtr& rule);

/// Join with ANY: the oldest row stays.
MergeRulePtr first_rule();

/// SummingMergeTree: the oldest row stays, with the sums of `columns`, unless they are all zero. If `columns` is
/// empty, it sums all that are summable and neither in the sorting key nor `fixed`. Pass as `fixed` the columns
/// that key and partition expressions read. Nested columns whose name ends in `Map` are summed by key in any case.
/// `others`, if given, computes each of its inputs for every run instead. With it or with a map, no row goes.
MergeRulePtr summing_rule(const PartLayout& layout, const std::vector<std::size_t>& columns,
                          const std::vector<std::size_t>& fixed = {}, MergeRulePtr others = nullptr);
bool is_summable(const Type& type);

}  // namespace howdah
