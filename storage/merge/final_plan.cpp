// The key space of some parts is cut at keys sampled from their primary indexes. Between two cuts either one part has
// all the rows, which are then final as they lie, or the rows of several are merged. Equal keys never straddle a cut.
#include "storage/merge/final_plan.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>

#include "core/ordering.h"
#include "core/parallel.h"
#include "storage/part/part_rows.h"

namespace howdah {
namespace {

constexpr std::size_t granules_per_sample = 8;
constexpr std::size_t rows_per_merge = 131'072;
/// Fewer final rows than this, of a part that has others to be merged, are not worth the cuts around them.
constexpr std::size_t min_final_rows = 8192;

/// The keys from one distinct sampled key up to the next. Its position among the others is that key's rank.
struct Interval {
    std::uint32_t sample = 0;       // One that has its first key.
    std::size_t rows = 0;           // An estimate.
    std::ptrdiff_t parts = 0;       // How many parts' key ranges reach into it.
    std::ptrdiff_t member_sum = 0;  // The sum of their numbers, which names the part if there is one.
};

/// Consecutive intervals, up to those of the next slab, that become one share.
struct Slab {
    std::size_t first_rank = 0;
    std::size_t rows = 0;
    bool is_final = false;
};

struct Member {
    std::size_t part = 0;
    bool is_reduced = false;  // Merging the part alone would change nothing.
    std::size_t first_rank = 0;
    std::size_t last_rank = 0;
    std::size_t first_slab = 0;
    std::vector<std::size_t> cuts;  // Its rows in slab `first_slab + i` are [cuts[i], cuts[i + 1]).
};

/// Plans the parts that may share keys.
class GroupPlanner {
public:
    GroupPlanner(const PartLayout& layout, const MergeRule& rule, std::span<const PartView> parts,
                 const std::vector<std::size_t>& group)
        : layout_(layout), parts_(parts) {
        for (std::size_t column = 0; column < layout.primary_key.size(); ++column) {
            keys_.push_back({.column = column});
        }
        for (const std::size_t part : group) {
            const Part& rows = *parts[part].part;
            members_.push_back({.part = part, .is_reduced = rows.has_unique_keys() && rule.keeps_lone_rows(rows)});
        }
    }

    void plan(std::vector<FinalShare>& shares) {
        if (members_.size() == 1 && members_.front().is_reduced) {
            slabs_.push_back({.is_final = true});
        } else if (keys_.empty()) {
            slabs_.emplace_back();
        } else {
            find_intervals();
            find_slabs();
        }
        if (slabs_.size() == 1) {
            for (Member& member : members_) {
                member.cuts = {0, part_of(member).rows()};
            }
        } else {
            parallel_for(members_.size(), [&](std::size_t member) { find_cuts(members_[member]); });
        }
        add_shares(shares);
    }

private:
    const Part& part_of(const Member& member) const { return *parts_[member.part].part; }

    /// Fills `samples_` with some keys of each member, its first and its last among them. Returns where each
    /// member's samples begin, and then their number.
    std::vector<std::size_t> take_samples() {
        std::vector<Chunk> pieces;
        std::vector<std::size_t> starts = {0};
        for (const Member& member : members_) {
            const Chunk& index = part_of(member).primary_index();
            std::vector<std::uint32_t> entries;
            for (std::size_t entry = 0; entry + 1 < index.rows; entry += granules_per_sample) {
                entries.push_back(entry);
            }
            entries.push_back(index.rows - 1);
            pieces.push_back(entries.size() == index.rows ? index : index.take(entries));
            starts.push_back(starts.back() + entries.size());
        }
        samples_ = concatenate(pieces);
        return starts;
    }

    void find_intervals() {
        const std::vector<std::size_t> starts = take_samples();
        std::vector<std::size_t> ranks(samples_.rows);
        for (const std::uint32_t sample : sorted_order(samples_, keys_)) {
            if (intervals_.empty() || compare_rows(samples_, intervals_.back().sample, samples_, sample, keys_) != 0) {
                intervals_.push_back({.sample = sample});
            }
            ranks[sample] = intervals_.size() - 1;
        }
        // Each member is counted in where it begins and out where it ends; running sums then give the totals.
        for (std::size_t number = 0; number < members_.size(); ++number) {
            Member& member = members_[number];
            const std::span own = std::span(ranks).subspan(starts[number], starts[number + 1] - starts[number]);
            member.first_rank = own.front();
            member.last_rank = own.back();
            for (const std::size_t rank : own.first(own.size() - 1)) {
                intervals_[rank].rows += part_of(member).rows() / (own.size() - 1);
            }
            count_member(member.first_rank, number, 1);
            count_member(member.last_rank + 1, number, -1);
        }
        for (std::size_t rank = 1; rank < intervals_.size(); ++rank) {
            intervals_[rank].parts += intervals_[rank - 1].parts;
            intervals_[rank].member_sum += intervals_[rank - 1].member_sum;
        }
    }

    void count_member(std::size_t rank, std::ptrdiff_t number, std::ptrdiff_t change) {
        if (rank < intervals_.size()) {
            intervals_[rank].parts += change;
            intervals_[rank].member_sum += change * number;
        }
    }

    /// The intervals from `rank` on that are worth reading as they lie, as their end and their rows.
    std::pair<std::size_t, std::size_t> final_stretch(std::size_t rank) const {
        if (intervals_[rank].parts != 1) {
            return {rank, 0};
        }
        const Member& member = members_[intervals_[rank].member_sum];
        std::size_t end = rank;
        std::size_t rows = 0;
        while (member.is_reduced && end <= member.last_rank && intervals_[end].parts == 1) {
            rows += intervals_[end++].rows;
        }
        const bool is_whole_part = rank == member.first_rank && end > member.last_rank;
        return {is_whole_part || rows >= min_final_rows ? end : rank, rows};
    }

    void find_slabs() {
        for (std::size_t rank = 0; rank < intervals_.size();) {
            if (const auto [end, rows] = final_stretch(rank); end > rank) {
                slabs_.push_back({std::exchange(rank, end), rows, true});
                continue;
            }
            if (slabs_.empty() || slabs_.back().is_final || slabs_.back().rows >= rows_per_merge) {
                slabs_.push_back({.first_rank = rank});
            }
            slabs_.back().rows += intervals_[rank++].rows;
        }
    }

    void find_cuts(Member& member) const {
        auto slab = std::ranges::upper_bound(slabs_, member.first_rank, {}, &Slab::first_rank);
        member.first_slab = slab - slabs_.begin() - 1;
        member.cuts = {0};
        for (; slab != slabs_.end() && slab->first_rank <= member.last_rank; ++slab) {
            member.cuts.push_back(first_row_from(part_of(member), intervals_[slab->first_rank].sample));
        }
        member.cuts.push_back(part_of(member).rows());
    }

    /// The part's first row whose key is not below the sample's. Requires: the part's first key is below it.
    std::size_t first_row_from(const Part& part, std::size_t sample) const {
        const auto count_below = [&](const Chunk& keys, std::size_t count) -> std::size_t {
            const auto rows = std::views::iota(std::size_t{0}, count);
            const auto is_below = [&](std::size_t row) { return compare_rows(keys, row, samples_, sample, keys_) < 0; };
            return std::ranges::partition_point(rows, is_below) - rows.begin();
        };
        const Chunk& index = part.primary_index();
        const std::size_t begin = (count_below(index, index.rows - 1) - 1) * granule_rows;
        const std::size_t count = std::min(granule_rows, part.rows() - begin);
        return begin + count_below(read_rows(part, layout_.primary_key, begin, count), count);
    }

    void add_shares(std::vector<FinalShare>& shares) const {
        const std::size_t first = shares.size();
        for (const Slab& slab : slabs_) {
            shares.push_back({.needs_merge = !slab.is_final});
        }
        for (const Member& member : members_) {
            for (std::size_t i = 0; i + 1 < member.cuts.size(); ++i) {
                if (member.cuts[i] < member.cuts[i + 1]) {
                    shares[first + member.first_slab + i].rows.push_back(
                        {member.part, member.cuts[i], member.cuts[i + 1]});
                }
            }
        }
    }

    const PartLayout& layout_;
    std::span<const PartView> parts_;
    std::vector<SortKey> keys_;
    std::vector<Member> members_;
    Chunk samples_;
    std::vector<Interval> intervals_;
    std::vector<Slab> slabs_;
};

}  // namespace

std::vector<PartRange> FinalShare::ranges(std::span<const PartView> parts) const {
    std::vector<PartRange> result;
    result.reserve(rows.size());
    for (const auto& [part, begin, end] : rows) {
        result.push_back({parts[part], begin, end});
    }
    return result;
}

std::vector<FinalShare> plan_final(const PartLayout& layout, const MergeRule& rule, std::span<const PartView> parts,
                                   bool across_partitions) {
    std::vector<FinalShare> shares;
    std::map<std::string_view, std::vector<std::size_t>> groups;
    for (std::size_t part = 0; part < parts.size(); ++part) {
        if (parts[part].part->rows() == 0) {
            continue;
        }
        if (rule.keeps_all_rows()) {
            shares.push_back({.rows = {{part, 0, parts[part].part->rows()}}});
        } else {
            groups[across_partitions ? std::string_view() : parts[part].partition_id].push_back(part);
        }
    }
    for (const auto& [partition, group] : groups) {
        GroupPlanner(layout, rule, parts, group).plan(shares);
    }
    std::erase_if(shares, [](const FinalShare& share) { return share.rows.empty(); });
    return shares;
}

}  // namespace howdah
