// A shard's side of writes: staging them, and settling those whose coordinator was cut off.
//
// A spool is the file `staged/NAME` in the data folder. It holds the frames of a conversation, each sealed: `open`, the
// inserts that were not undone, and `prepare`, after which there may be leftovers.
#pragma once
#include <map>
#include <mutex>
#include <string>

#include "cluster/distributed/write_protocol.h"
#include "cluster/node.h"
#include "core/file_system.h"
#include "core/parallel.h"
#include "storage/state/background.h"

namespace howdah::cluster {

/// Thread-safe.
class Spools {
public:
    /// Offers `stage_service` and `unsettled_service`, and begins to settle what an earlier run has left.
    explicit Spools(Node& node);
    ~Spools();

private:
    class Conversation;
    struct Entry {
        Opening opening;
        /// Whether its conversation still goes on.
        bool is_live = false;
    };

    void recover(const std::string& name);
    void stage(Link& link, Cancellation& cancellation);
    void list_unsettled(Link& link);
    Clock::time_point settle_all();
    /// False while the coordinator has not decided.
    bool settle(const Opening& opening);
    void replay(const Opening& opening);
    void forget(const std::string& name);

    Node& node_;
    FileSystem& files_;
    const Path folder_;
    Cancellation stopping_;
    std::mutex mutex_;
    std::map<std::string, Entry> entries_;  // By name. Guarded by mutex_.
    std::size_t failures_ = 0;              // In a row. The worker's.
    BackgroundWorker worker_;
};

}  // namespace howdah::cluster
