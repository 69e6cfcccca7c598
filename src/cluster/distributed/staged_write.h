#pragma once
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cluster/distributed/caller.h"
#include "cluster/distributed/write_protocol.h"

namespace howdah::cluster {

/// A shard's transaction for the inserts of one conversation, as they arrive or as a spool replays them.
class StagedWrite {
public:
    StagedWrite(const Node& node, const Opening& opening, Cancellation& cancellation);

    /// Gives the next `rows` message, and nothing at the end of the insert.
    using NextRows = std::function<std::optional<std::string>()>;

    /// `begin` is the rest of that message. `next` is first called once the table is found fit. An insert that throws
    /// leaves nothing behind. One into a table that has this write already is skipped.
    void insert(ByteReader& begin, const NextRows& next);
    /// Keeps that many of the inserts.
    void undo(std::size_t kept);
    void commit();

private:
    struct Insert {
        Transaction::Savepoint start;
        /// The table that gets the write's token. Null if the insert was skipped.
        TablePtr witness;
        /// The tables that this insert and those before it write to.
        std::vector<TablePtr> reached;
    };

    Insert run(ByteReader& begin, const NextRows& next, const Transaction::Savepoint& start);

    CallerSession session_;
    const std::string token_;
    std::vector<Insert> inserts_;
};

}  // namespace howdah::cluster
