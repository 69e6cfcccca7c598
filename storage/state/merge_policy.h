// Which parts to flush or merge. It goes by the parts' sizes and ages, and by the memory that is left.
#pragma once
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "storage/merge/merge_rule.h"
#include "storage/state/stored_part.h"

namespace howdah {

/// In-memory parts are flushed when a table has this many bytes of them, or one of this age in seconds.
std::uint64_t flush_bytes();
inline constexpr std::int64_t flush_age = 15;
/// Fewer in-memory parts than this are not worth merging in memory.
inline constexpr std::size_t crowd_of_parts = 32;

/// Each tier has a thread of its own, so that a long merge never holds up flushes or short merges.
enum class Tier : std::uint8_t { memory, small, large };

/// What to do now, or else when time alone may bring something to do.
struct MergePlan {
    /// Each group becomes one part.
    std::vector<StoredParts> groups;
    bool into_memory = false;
    /// In place of the table's.
    MergeRulePtr rule;
    std::optional<std::int64_t> seconds_to_wait;
};

// Below, `runs` are a table's parts that are free to be replaced. Each run holds neighbours in one partition, in order.

/// A few in-memory parts become a folder each, as users expect of inserts, and a flood becomes one.
/// With `is_flooded`, even a few count as a flood.
MergePlan plan_flush(std::span<const StoredParts> runs, bool may_merge, bool is_flooded = false);

/// The flush, if it is due; nothing otherwise.
MergePlan plan_flush_if_due(std::span<const StoredParts> runs, bool may_merge, std::int64_t now);

/// The merge that gets rid of parts at the least cost, of at most `most_bytes`. Its result is always well larger than
/// its largest source, so a row is rewritten a number of times that is logarithmic in the partition's size.
/// Failing that, a part is rewritten alone some time after rows were deleted from it: soon, if they were many.
MergePlan plan_merge(std::span<const StoredParts> runs, Tier tier, std::uint64_t most_bytes, std::int64_t now);

/// The name that the merge of `sources` gets.
PartName merged_name(std::span<const StoredPartPtr> sources);

/// Splits `parts` into runs of neighbours for which `wanted` holds.
template <typename Predicate>
std::vector<StoredParts> runs_where(std::span<const StoredParts> parts, const Predicate& wanted) {
    std::vector<StoredParts> runs;
    for (const StoredParts& neighbours : parts) {
        bool continues = false;
        for (const StoredPartPtr& part : neighbours) {
            const bool included = wanted(*part);
            if (included) {
                (continues ? runs.back() : runs.emplace_back()).push_back(part);
            }
            continues = included;
        }
    }
    return runs;
}

}  // namespace howdah
