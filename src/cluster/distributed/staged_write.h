#pragma once
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cluster/distributed/caller.h"
#include "cluster/distributed/write_protocol.h"
#include "cluster/receipts.h"

namespace howdah::cluster {

/// A shard's transaction for the inserts of one conversation, as they arrive or as a spool replays them.
class StagedWrite {
public:
    /// The inserts have this user's rights.
    StagedWrite(const Node& node, const std::string& user, Cancellation& cancellation);

    /// Gives the next `rows` message, and nothing at the end of the insert.
    using NextRows = std::function<std::optional<std::string>()>;

    /// `begin` is the rest of that message. `next` is first called once the table is found fit. An insert that throws
    /// leaves nothing behind. False if the table knew its token.
    bool insert(ByteReader& begin, const NextRows& next);
    /// Keeps that many of the inserts.
    void undo(std::size_t kept);
    /// What `replay` must know of each insert's table as it is now.
    void write_targets(ByteWriter& out) const;

    /// Makes an insert again that was accepted and is committed, so it ignores checks and limits. It reads its
    /// StagedTarget from `targets`, and throws as that does.
    void replay(ByteReader& begin, ByteReader& targets, const NextRows& next);

    void commit(const Receipt& receipt);

private:
    struct Insert {
        Transaction::Savepoint start;
        TablePtr table;
        /// The tables that this insert and those before it write to.
        std::vector<TablePtr> reached;
        std::uint64_t rows = 0;
    };

    Insert run(ByteReader& begin, const NextRows& next, const Transaction::Savepoint& start);

    CallerSession session_;
    std::vector<Insert> inserts_;
};

}  // namespace howdah::cluster
