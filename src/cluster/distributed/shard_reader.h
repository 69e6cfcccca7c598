// The caller's side of reading: running fragments on shards.
#pragma once
#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "cluster/distributed/failover.h"
#include "cluster/distributed/sharded_table.h"

namespace howdah::cluster {

/// A plan for each of some shards to run on its own rows.
struct Fragment {
    ShardedTablePointer table;
    /// Positions in the cluster. Never empty.
    std::vector<std::size_t> shards;
    Plan plan;
};

/// A conversation with one replica of each of a fragment's shards. Destruction stops what still runs there.
class ShardReader {
public:
    ShardReader(const Fragment& fragment, QueryContext& context);
    ~ShardReader();

    std::size_t shards() const { return conversations_.size(); }

    /// Starts a round, and returns once every shard has begun to answer. Until then, a replica that fails gives way
    /// to another. Requires: the round before, if any, was a `fetch`.
    void start(const Plan& plan, const Expressions& results);
    /// The next rows of one shard. Threads may read different shards at once.
    std::optional<Chunk> next(std::size_t shard);
    /// Runs a whole round, and makes `next` give its rows still. For few rows.
    std::vector<std::deque<Chunk>> fetch(const Plan& plan, const Expressions& results);
    /// Cuts those rows to their first columns.
    void keep_columns(std::size_t count);

private:
    struct Conversation {
        std::size_t shard = 0;
        Failover failover;
        std::optional<Call> call;
        std::deque<Chunk> chunks;
        bool has_more = false;
    };

    void ask(Conversation& conversation, const Frame& fragment);
    void receive(Conversation& conversation);

    ShardedTablePointer table_;
    QueryContext& context_;
    std::vector<Type> types_;
    std::vector<Conversation> conversations_;
};

/// Starts the round whose rows are wanted. It may run others first.
using Starter = std::function<void(ShardReader& reader, const Plan& plan, const Expressions& results)>;

/// A plan for this node that gives the rows of all the fragment's shards. `columns` are among those of its plan.
Plan gather(Fragment fragment, Expressions columns, Starter start = &ShardReader::start);

}  // namespace howdah::cluster
