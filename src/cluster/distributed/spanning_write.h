// The coordinator's side of all that one transaction inserts into shards.
#pragma once
#include <cstddef>
#include <list>
#include <memory>
#include <optional>
#include <string>

#include "cluster/distributed/decisions.h"
#include "cluster/distributed/sharded_table.h"

namespace howdah::cluster {

/// A conversation with one replica of a shard, which holds inserts that are not committed yet.
struct Stage {
    std::string cluster;
    std::size_t shard = 0;
    std::string user;
    Address replica;
    Call call;
    /// Those that have begun and are not undone.
    std::size_t inserts = 0;
    /// Whether the last of them has not ended.
    bool is_busy = false;
};

class SpanningWrite;

/// One insert's share of its transaction's write. Rolling the transaction back past it undoes it on the shards.
class StagedInsert final : public Participant {
public:
    /// Enlists one in `transaction`, which owns it.
    static StagedInsert& enlist(Transaction& transaction, const std::shared_ptr<Node>& node, Decisions& decisions);

    explicit StagedInsert(std::shared_ptr<SpanningWrite> write) : write_(std::move(write)) {}
    ~StagedInsert() override;

    /// Sends a `begin` message to a replica of the shard that will take it.
    Stage& begin(const ShardedTable& table, std::size_t shard, std::string_view message);

    void prepare(Transaction& transaction) override;
    /// Throws statement_completion_unknown if a shard does not confirm its commit. It then commits later.
    void committed() override;

private:
    std::shared_ptr<SpanningWrite> write_;
    /// Each stage that it is in, and the number of inserts there before it.
    std::vector<std::pair<Stage*, std::size_t>> places_;
};

}  // namespace howdah::cluster
