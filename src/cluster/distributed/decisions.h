#pragma once
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "cluster/distributed/write_protocol.h"
#include "cluster/node.h"
#include "storage/state/background.h"

namespace howdah {
class Transaction;
}

namespace howdah::cluster {

/// What this node has decided about the writes that it coordinates. Thread-safe.
///
/// A write commits with a receipt, whose slot is used again once no shard can ask about that write.
/// No shard is told of a decision, to commit or to abort, that a restart could change.
class Decisions {
public:
    /// Offers `decision_service`.
    explicit Decisions(Node& node);

    /// The id of a new write, which is pending until `end`.
    std::string begin();
    /// The write is committed if and when `transaction` is. `nodes` are those that have prepared it.
    static void record(const std::string& write_id, const std::vector<Address>& nodes, Transaction& transaction);
    /// `unsettled` are the nodes that may still ask about it.
    void end(const std::string& write_id, std::vector<Address> unsettled);

private:
    struct Slot {
        std::string write_id;
        bool is_pending = false;
        std::vector<Address> unsettled;
    };

    Decision decision_on(const std::string& write_id, const Cancellation& cancellation);
    Clock::time_point ask_unsettled_nodes();
    void ask(const Address& address);

    Node& node_;
    std::mutex mutex_;
    std::map<std::uint32_t, Slot> slots_;  // Those in use. Guarded by mutex_.
    BackgroundWorker worker_;
};

}  // namespace howdah::cluster
