// A shard's side of writes: staging them, and settling those whose coordinator was cut off.
#pragma once
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "cluster/distributed/write_protocol.h"
#include "cluster/node.h"
#include "cluster/receipts.h"
#include "core/file_system.h"
#include "core/parallel.h"
#include "storage/state/background.h"

namespace howdah::cluster {

/// The files in the folder `staged`, one for each conversation. Thread-safe.
class Spools {
public:
    /// Offers `stage_service` and `unsettled_service`, and begins to settle what an earlier run has left.
    explicit Spools(Node& node);
    ~Spools();
    /// Cancels the settling, for good.
    void stop();

    struct Spool {
        Receipt receipt() const { return {spool_receipts, std::to_string(slot.value()), opening.name}; }

        Path path;
        Opening opening;
        /// No other spool has it. Nothing if the file's first message is damaged, so that only its name is known.
        std::optional<std::uint32_t> slot;
        /// Whether its conversation still goes on.
        bool is_live = false;
        /// Why it could not be settled the last time.
        std::string last_error;
    };
    std::vector<Spool> all();

    /// Tries once to settle those whose conversation has ended, and returns whether none of them is left.
    bool settle_all();

private:
    class Conversation;

    void recover(const std::string& name);
    Spool add(const Opening& opening);
    void stage(Link& link, Cancellation& cancellation);
    void list_unsettled(Link& link);
    Clock::time_point tend();
    bool try_settle(const Spool& spool);
    /// False while the coordinator has not decided.
    bool settle(const Spool& spool);
    void replay(const Spool& spool);
    void forget(const Spool& spool);

    Node& node_;
    FileSystem& files_;
    const Path folder_;
    Cancellation stopping_;
    std::mutex settling_mutex_;
    std::mutex mutex_;
    std::map<std::string, Spool> spools_;  // By name. Guarded by mutex_.
    std::size_t failures_ = 0;             // In a row. The worker's.
    BackgroundWorker worker_;
};

}  // namespace howdah::cluster
