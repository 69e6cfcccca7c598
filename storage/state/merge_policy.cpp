#include "storage/state/merge_policy.h"

#include <algorithm>
#include <array>
#include <functional>
#include <limits>

#include "core/memory_limit.h"

namespace howdah {
namespace {

constexpr std::size_t few_parts = 10;
/// Parts this large already scan at full speed, so only a great many of them are worth rewriting.
constexpr std::uint64_t large_part_rows = 1'000'000;
constexpr std::uint64_t large_part_bytes = 64 << 20;
constexpr std::uint64_t most_merged_rows = 200'000'000;
/// How many seconds deleted rows stay in a part, if they are at least a tenth of it or else if they are few.
constexpr std::int64_t many_deleted_age = 20;
constexpr std::int64_t few_deleted_age = 300;

/// One reason to merge a window of neighbouring parts.
struct Occasion {
    Tier tier;
    std::size_t least_parts;
    std::size_t most_parts;
    std::int64_t least_age;  // Of the youngest part, in seconds.
    double least_growth;     // The window's weight over that of its heaviest part.
    /// A part's weight is its bytes plus this, which stands for the work that even an empty part makes.
    std::uint64_t overhead;
    std::uint64_t most_bytes;
};

constexpr std::array<Occasion, 4> occasions = {{
    {Tier::memory, crowd_of_parts, 512, 0, 8, 1 << 10, 1 << 20},
    {Tier::small, 6, 64, 0, 3, 256 << 10, 512 << 20},
    {Tier::small, 2, 64, 20, 1.8, 256 << 10, 512 << 20},
    {Tier::large, 16, 64, 60, 5, 256 << 10, std::uint64_t{64} << 30},
}};

bool belongs_to(const StoredPart& part, Tier tier) {
    if (part.in_memory || tier == Tier::memory) {
        return part.in_memory && tier == Tier::memory;
    }
    return tier == Tier::large || (part.row_count < large_part_rows && part.bytes < large_part_bytes);
}

/// Looks at every window of some runs, and remembers the best.
class WindowSearch {
public:
    WindowSearch(std::uint64_t most_bytes, std::int64_t now) : most_bytes_(most_bytes), now_(now) {}

    void search(std::span<const StoredPartPtr> run, const Occasion& occasion) {
        for (std::size_t begin = 0; begin + occasion.least_parts <= run.size(); ++begin) {
            search_prefixes(run.subspan(begin, std::min(occasion.most_parts, run.size() - begin)), occasion);
        }
    }

    /// Takes a part by itself for its deleted rows, unless there is something better to do.
    void consider_alone(std::span<const StoredPartPtr, 1> window) {
        const StoredPart& part = *window.front();
        const std::int64_t age = 10 * part.deleted.count() >= part.row_count ? many_deleted_age : few_deleted_age;
        if (best_.empty() && !part.deleted.empty() && part.bytes <= most_bytes_ && is_old(part.first_deleted_at, age)) {
            best_ = window;
        }
    }

    MergePlan result() const {
        if (best_.empty()) {
            return {.seconds_to_wait = seconds_to_wait_};
        }
        return {.groups = {StoredParts(best_.begin(), best_.end())}, .into_memory = best_.front()->in_memory};
    }

private:
    /// Whether `age` seconds have passed since `time`. If not, it notes how long that will take.
    bool is_old(std::int64_t time, std::int64_t age) {
        // A time in the future means that the clock was set back, and must not hold up merging.
        const std::int64_t wait = time > now_ ? 0 : time + age - now_;
        if (wait > 0) {
            seconds_to_wait_ = std::min(wait, seconds_to_wait_.value_or(wait));
        }
        return wait <= 0;
    }

    void search_prefixes(std::span<const StoredPartPtr> parts, const Occasion& occasion) {
        std::uint64_t bytes = 0;
        std::uint64_t rows = 0;
        std::uint64_t largest = 0;
        std::int64_t newest = 0;
        for (std::size_t count = 1; count <= parts.size(); ++count) {
            const StoredPart& part = *parts[count - 1];
            bytes += part.bytes;
            rows += part.row_count;
            largest = std::max(largest, part.bytes);
            newest = std::max(newest, part.created_at);
            if (bytes > std::min(occasion.most_bytes, most_bytes_) || rows > most_merged_rows) {
                return;
            }
            const auto weight = static_cast<double>(bytes + count * occasion.overhead);
            if (count < occasion.least_parts || weight < occasion.least_growth * (largest + occasion.overhead)) {
                continue;
            }
            if (const double cost = weight / (count - 1); is_old(newest, occasion.least_age) && cost < best_cost_) {
                best_cost_ = cost;
                best_ = parts.first(count);
            }
        }
    }

    std::uint64_t most_bytes_;
    std::int64_t now_;
    std::span<const StoredPartPtr> best_;
    double best_cost_ = std::numeric_limits<double>::infinity();
    std::optional<std::int64_t> seconds_to_wait_;
};

}  // namespace

std::uint64_t flush_bytes() {
    const std::uint64_t bytes = std::min<std::uint64_t>(8 << 20, memory_limit() / 64);
    // Many tables may each be just short of it.
    return working_memory() > memory_limit() / 2 ? bytes / 16 : bytes;
}

MergePlan plan_flush(std::span<const StoredParts> runs, bool may_merge, bool is_flooded) {
    MergePlan plan;
    for (StoredParts& run : runs_where(runs, std::mem_fn(&StoredPart::in_memory))) {
        const bool is_flood = is_flooded || run.size() > few_parts || run.front()->name.level > 0;
        if (may_merge && is_flood) {
            plan.groups.push_back(std::move(run));
            continue;
        }
        for (StoredPartPtr& part : run) {
            plan.groups.push_back({std::move(part)});
        }
    }
    return plan;
}

MergePlan plan_flush_if_due(std::span<const StoredParts> runs, bool may_merge, std::int64_t now) {
    MergePlan plan = plan_flush(runs, may_merge);
    std::uint64_t bytes = 0;
    std::int64_t age = 0;
    for (const StoredParts& group : plan.groups) {
        bytes += bytes_of(group);
        age = std::max(age, std::abs(now - group.front()->created_at));
    }
    if (plan.groups.empty() || bytes >= flush_bytes() || age >= flush_age) {
        return plan;
    }
    return {.seconds_to_wait = flush_age - age};
}

MergePlan plan_merge(std::span<const StoredParts> runs, Tier tier, std::uint64_t most_bytes, std::int64_t now) {
    const std::vector<StoredParts> own =
        runs_where(runs, [&](const StoredPart& part) { return belongs_to(part, tier); });
    WindowSearch windows(most_bytes, now);
    for (const Occasion& occasion : occasions) {
        if (occasion.tier == tier) {
            for (const StoredParts& run : own) {
                windows.search(run, occasion);
            }
        }
    }
    for (const StoredParts& run : own) {
        for (const StoredPartPtr& part : run) {
            if (tier != Tier::large || !belongs_to(*part, Tier::small)) {
                windows.consider_alone(std::span<const StoredPartPtr, 1>(&part, 1));
            }
        }
    }
    return windows.result();
}

PartName merged_name(std::span<const StoredPartPtr> sources) {
    PartName name = sources.front()->name;
    for (const StoredPartPtr& source : sources) {
        name.max_block = source->name.max_block;
        name.level = std::max(name.level, source->name.level);
        name.mutation = std::max(name.mutation, source->name.mutation);
    }
    ++name.level;
    return name;
}

}  // namespace howdah
