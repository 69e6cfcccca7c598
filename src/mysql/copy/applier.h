#pragma once
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "mysql/copy/auditor.h"
#include "mysql/copy/row_applier.h"
#include "storage/state/background.h"

namespace howdah::mysql {

/// Applies the binlog to a copy, and commits only between the source's transactions, several at a time.
///
/// A transaction's events are held back until it ends, since the binlog may yet roll some back, or only prepare them.
/// Those of a very large one are applied as they come.
class Applier {
public:
    /// The events are those of `binlog`, each taken before the next is read.
    Applier(Mirror& mirror, const Binlog& binlog, std::stop_token stop);

    void take(const Event& event);

    /// When the source ran the oldest transaction that is not committed here, or else the latest one that is, in
    /// seconds since 1970. Nothing if the source has no more.
    std::optional<std::uint32_t> behind_since() const { return behind_since_; }

private:
    struct Savepoint {
        std::string name;
        /// Counted from the start of the transaction's events.
        std::size_t offset = 0;
    };

    void rest();
    void begin(const Event& event);
    void take_query(const Event& event);
    void hold(const Event& event);
    void apply(std::string_view events);
    void roll_back_to(std::size_t offset);
    /// The same, but for statements, which may have dropped a table or written one that is not transactional.
    void roll_back_rows_to(std::size_t offset);
    void prepare(const XaPrepareEvent& prepare);
    void conclude_prepared(std::string_view id, bool commits);
    void end();
    /// Commits the whole transactions so far, unless a part of another has been applied.
    void commit();

    Mirror& mirror_;
    const Binlog& binlog_;
    std::stop_token stop_;
    Cascades cascades_;
    RowApplier rows_;
    Auditor auditor_;
    Position position_;
    /// When the next commit is due, if there is anything to commit.
    Clock::time_point due_ = never;
    std::optional<std::uint32_t> behind_since_;

    // The current transaction.
    std::optional<GtidEvent> current_;
    std::uint32_t time_ = 0;
    std::string held_;
    std::size_t applied_bytes_ = 0;
    std::set<std::string> written_tables_;
    std::vector<Savepoint> savepoints_;
};

}  // namespace howdah::mysql
