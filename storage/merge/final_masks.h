#pragma once
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "storage/merge/merge_rule.h"
#include "storage/part/part.h"

namespace howdah {
class Cancellation;

/// Makes FINAL a plain scan, for a rule that only picks rows: it hides the rows that a merge of all parts would drop.
///
/// The masks are kept between queries, in memory only, for a few prefixes of the table's parts. New parts then cost
/// a look-up of their keys in the older ones. A change to a part costs the work for it and for all newer parts.
/// Thread-safe.
class FinalMasks {
public:
    /// Requires: `rule` is the one for FINAL.
    FinalMasks(PartLayoutPtr layout, MergeRulePtr rule) : layout_(std::move(layout)), rule_(std::move(rule)) {}

    /// `parts`, oldest first, with those rows hidden as well.
    std::vector<PartView> apply(std::vector<PartView> parts, const Cancellation& cancellation);

private:
    /// Recognises a part and its hidden rows, without keeping either alive.
    struct Seen {
        std::weak_ptr<const Part> part;
        std::weak_ptr<const void> hidden_rows;

        bool is(const PartView& view) const;
    };

    /// The outcome for the first parts alone: a mask for each, or nothing if none of its rows is hidden.
    using Masks = std::vector<Buffer>;

    bool is_worth_keeping(const Masks& masks, const std::vector<std::size_t>& lasting) const;
    Masks merge_all(std::span<const PartView> parts, const Cancellation& cancellation) const;
    Masks extend(Masks masks, std::span<const PartView> parts, const Cancellation& cancellation) const;

    PartLayoutPtr layout_;
    MergeRulePtr rule_;
    std::mutex mutex_;
    std::vector<Seen> seen_;       // Guarded by mutex_.
    std::vector<Masks> prefixes_;  // Guarded by mutex_. Of `seen_`, shortest first.
};

}  // namespace howdah
