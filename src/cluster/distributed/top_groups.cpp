#include "cluster/distributed/top_groups.h"

#include <algorithm>
#include <unordered_map>

#include "core/hash.h"
#include "core/ordering.h"
#include "exec/aggregates/aggregator.h"

namespace howdah::cluster {
namespace {

constexpr std::uint64_t least_rows_sent = 1024;
constexpr std::uint64_t rows_sent_per_winner = 4;

using ShardChunks = std::vector<std::deque<Chunk>>;

Expressions key_columns(const AggregateNode& grouping) {
    Expressions columns(grouping.keys.size());
    std::ranges::transform(grouping.keys, columns.begin(),
                           [](const Computed& key) { return make_column(key.id, key.value->type, ""); });
    return columns;
}

std::optional<Chunk> all_rows(const ShardChunks& shards) {
    std::vector<Chunk> chunks;
    for (const std::deque<Chunk>& own : shards) {
        chunks.insert(chunks.end(), own.begin(), own.end());
    }
    return chunks.empty() ? std::nullopt : std::optional(concatenate(chunks));
}

bool has_nulls(const Vector& values) {
    return values.nulls() != nullptr && std::ranges::count(std::span(values.nulls(), values.size()), 1) > 0;
}

/// The grouping for at least the groups that `keys` has. Each key is tested on its own, which scans do fastest.
Plan restricted(Plan plan, std::span<const Vector> keys) {
    const auto& grouping = std::get<AggregateNode>(plan.node);
    for (std::size_t key = 0; key < keys.size(); ++key) {
        const ExpressionPointer& value = grouping.keys[key].value;
        Vector members = keys[key].flatten();
        if (is_exact_key(value->type) && is_deterministic(*value) && !has_nulls(members)) {
            plan.inputs[0] = plan_of(FilterNode{make_in_set({value}, {std::move(members)})}, std::move(plan.inputs[0]));
        }
    }
    return plan;
}

/// What the first round tells of each group's total.
class Totals {
public:
    /// `keys` and `measure` are of the rows of all `shards`, each of which was asked for `most_sent`.
    Totals(const ShardChunks& shards, const Chunk& keys, const Vector& measure, std::uint64_t most_sent) {
        const Vector measures = measure.flatten();
        const std::uint64_t* next = measures.values<std::uint64_t>();
        std::vector<std::uint64_t> kept_back;  // For each row, that of its shard.
        for (const std::deque<Chunk>& own : shards) {
            std::size_t sent = 0;
            std::ranges::for_each(own, [&](const Chunk& chunk) { sent += chunk.rows; });
            const std::uint64_t bound = sent < most_sent ? 0 : *std::min_element(next, next + sent);
            kept_back.insert(kept_back.end(), sent, bound);
            unseen_ += bound;
            next += sent;
        }
        add_up(keys.columns, measures, kept_back);
    }

    /// The most that a group can have which no shard has sent.
    std::uint64_t unseen() const { return unseen_; }

    struct Group {
        std::uint32_t row = 0;
        /// The sum of what the shards have sent, and the greatest of that.
        std::uint64_t known = 0;
        std::uint64_t greatest = 0;
        /// The most that the shards which have not sent it can add.
        std::uint64_t unknown = 0;
    };
    const std::vector<Group>& groups() const { return groups_; }

    /// What the group at `rank`, counted from 1, has at least, if each has at least its `floor`.
    std::uint64_t at_least(std::size_t rank, std::uint64_t Group::* floor) const {
        std::vector<std::uint64_t> floors(groups_.size());
        std::ranges::transform(groups_, floors.begin(), floor);
        std::ranges::sort(floors, std::greater());
        return rank <= floors.size() ? floors[rank - 1] : 0;
    }

private:
    void add_up(std::span<const Vector> keys, const Vector& measures, std::span<const std::uint64_t> kept_back) {
        std::vector<std::uint64_t> hashes(measures.size());
        hash_rows(keys, hashes.data());
        std::unordered_multimap<std::uint64_t, std::size_t> by_hash(hashes.size());
        for (std::uint32_t row = 0; row < hashes.size(); ++row) {
            const auto is_its_group = [&](const auto& entry) {
                const std::size_t first = groups_[entry.second].row;
                return std::ranges::all_of(keys,
                                           [&](const Vector& key) { return compare_rows(key, first, key, row) == 0; });
            };
            auto [entry, end] = by_hash.equal_range(hashes[row]);
            entry = std::find_if(entry, end, is_its_group);
            if (entry == end) {
                entry = by_hash.emplace(hashes[row], groups_.size());
                groups_.push_back({.row = row, .unknown = unseen_});
            }
            Group& group = groups_[entry->second];
            const std::uint64_t measure = measures.values<std::uint64_t>()[row];
            group.known += measure;
            group.greatest = std::max(group.greatest, measure);
            group.unknown -= kept_back[row];
        }
    }

    std::vector<Group> groups_;
    std::uint64_t unseen_ = 0;
};

/// The rows of the first round that stand for groups which may be among the `count` greatest.
struct Contenders {
    CountedVector<std::uint32_t> rows;
    bool are_complete = true;
};

/// Nothing if a group that no shard has sent may be among them.
std::optional<Contenders> find_contenders(const Totals& totals, std::uint64_t needed, bool breaks_ties) {
    const auto could_win = [&](std::uint64_t most) { return most > needed || (breaks_ties && most == needed); };
    if (totals.unseen() > 0 && could_win(totals.unseen())) {
        return std::nullopt;
    }
    Contenders contenders;
    for (const Totals::Group& group : totals.groups()) {
        if (group.known >= needed || could_win(group.known + group.unknown)) {
            contenders.rows.push_back(group.row);
            contenders.are_complete = contenders.are_complete && group.unknown == 0;
        }
    }
    return contenders;
}

std::uint64_t rows_to_send(std::uint64_t count) {
    return std::max(least_rows_sent, count * rows_sent_per_winner);
}

/// Each shard's greatest groups: `columns`, then the keys, then the measure.
ShardChunks fetch_greatest(ShardReader& reader, const Plan& grouping, const ExpressionPointer& measure,
                           std::uint64_t count, Expressions columns) {
    std::ranges::copy(key_columns(std::get<AggregateNode>(grouping.node)), std::back_inserter(columns));
    columns.push_back(measure);
    return reader.fetch(plan_of(LimitNode{rows_to_send(count)}, plan_of(SortNode{{{measure, true}}}, grouping)),
                        columns);
}

Chunk keys_in(const Chunk& rows, std::size_t first_key) {
    return {{rows.columns.begin() + static_cast<std::ptrdiff_t>(first_key), rows.columns.end() - 1}, rows.rows};
}

}  // namespace

Starter start_with_greatest(ExpressionPointer measure, std::uint64_t count, bool breaks_ties) {
    return [=, measure = std::move(measure)](ShardReader& reader, const Plan& plan, const Expressions& results) {
        const ShardChunks shards = fetch_greatest(reader, plan, measure, count, results);
        const std::optional<Chunk> rows = all_rows(shards);
        if (!rows) {
            return;
        }
        const Chunk keys = keys_in(*rows, results.size());
        const Totals totals(shards, keys, rows->columns.back(), rows_to_send(count));
        const auto contenders = find_contenders(totals, totals.at_least(count, &Totals::Group::known), breaks_ties);
        if (contenders && contenders->are_complete) {
            reader.keep_columns(results.size());
        } else {
            reader.start(contenders ? restricted(plan, keys.take(contenders->rows).columns) : plan, results);
        }
    };
}

Starter start_by_counting(AggregateNode counting, std::uint64_t count, bool breaks_ties) {
    const bool adds_up = counting.calls[0].function->aggregator->without_repeats == nullptr;
    return [=, counting = std::move(counting)](ShardReader& reader, const Plan& plan, const Expressions& results) {
        const ExpressionPointer measure = make_column(counting.calls[0].id, counting.calls[0].function->result, "");
        const ShardChunks shards = fetch_greatest(reader, plan_of(counting, plan.inputs[0]), measure, count, {});
        const std::optional<Chunk> rows = all_rows(shards);
        if (!rows) {
            return;
        }
        const Chunk keys = keys_in(*rows, 0);
        const Totals totals(shards, keys, rows->columns.back(), rows_to_send(count));
        const auto floor = adds_up ? &Totals::Group::known : &Totals::Group::greatest;
        const auto contenders = find_contenders(totals, totals.at_least(count, floor), breaks_ties);
        reader.start(contenders ? restricted(plan, keys.take(contenders->rows).columns) : plan, results);
    };
}

Starter start_with_any(std::uint64_t count) {
    return [count](ShardReader& reader, const Plan& plan, const Expressions& results) {
        const auto& grouping = std::get<AggregateNode>(plan.node);
        const Plan some = plan_of(LimitNode{count}, plan_of(AggregateNode{grouping.keys}, plan.inputs[0]));
        const std::optional<Chunk> keys = all_rows(reader.fetch(some, key_columns(grouping)));
        if (keys) {
            reader.start(restricted(plan, keys->columns), results);
        }
    };
}

bool is_exact_key(const Type& type) {
    return !type.is_float() && !type.is_nested() && type.id() != TypeId::nothing;
}

}  // namespace howdah::cluster
