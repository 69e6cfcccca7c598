#include "cluster/distributed/top_groups.h"

#include <algorithm>
#include <unordered_map>

#include "core/hash.h"
#include "core/ordering.h"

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

    /// What the group at `rank`, counted from 1, has at least.
    std::uint64_t at_least(std::size_t rank) const {
        std::vector<std::uint64_t> known(groups_.size());
        std::ranges::transform(groups_, known.begin(), &Group::known);
        std::ranges::sort(known, std::greater());
        return rank <= known.size() ? known[rank - 1] : 0;
    }

    struct Group {
        std::uint32_t row = 0;
        std::uint64_t known = 0;
        /// The most that the shards which have not sent it can add.
        std::uint64_t unknown = 0;
    };
    const std::vector<Group>& groups() const { return groups_; }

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
            groups_[entry->second].known += measures.values<std::uint64_t>()[row];
            groups_[entry->second].unknown -= kept_back[row];
        }
    }

    std::vector<Group> groups_;
    std::uint64_t unseen_ = 0;
};

/// The plan for a second round, or nothing if the rows of the first will do.
std::optional<Plan> second_round(const Plan& plan, const Totals& totals, const Chunk& keys, std::uint64_t count,
                                 bool breaks_ties) {
    const std::uint64_t needed = totals.at_least(count);
    const auto could_win = [&](std::uint64_t most) { return most > needed || (breaks_ties && most == needed); };
    if (totals.unseen() == 0) {
        return std::nullopt;
    }
    if (could_win(totals.unseen())) {
        return plan;
    }
    CountedVector<std::uint32_t> contenders;
    bool are_complete = true;
    for (const auto& [row, known, unknown] : totals.groups()) {
        if (known >= needed || could_win(known + unknown)) {
            contenders.push_back(row);
            are_complete = are_complete && unknown == 0;
        }
    }
    return are_complete ? std::nullopt : std::optional(restricted(plan, keys.take(contenders).columns));
}

}  // namespace

Starter start_with_greatest(ExpressionPointer measure, std::uint64_t count, bool breaks_ties) {
    return [=, measure = std::move(measure)](ShardReader& reader, const Plan& plan, const Expressions& results) {
        const std::uint64_t most_sent = std::max(least_rows_sent, count * rows_sent_per_winner);
        const Plan greatest = plan_of(LimitNode{most_sent}, plan_of(SortNode{{{measure, true}}}, plan));
        Expressions columns = results;
        std::ranges::copy(key_columns(std::get<AggregateNode>(plan.node)), std::back_inserter(columns));
        columns.push_back(measure);

        const ShardChunks shards = reader.fetch(greatest, columns);
        std::optional<Plan> again;
        if (const std::optional<Chunk> rows = all_rows(shards)) {
            const Chunk keys{{rows->columns.begin() + std::ssize(results), rows->columns.end() - 1}, rows->rows};
            again = second_round(plan, Totals(shards, keys, rows->columns.back(), most_sent), keys, count, breaks_ties);
        }
        if (again) {
            reader.start(*again, results);
        } else {
            reader.keep_columns(results.size());
        }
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
