#pragma once
#include <future>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "mysql/copy/mirror.h"
#include "storage/state/background.h"

namespace howdah::mysql {

/// Looks for the traces of changes that the binlog lacks, and gives up the tables that have them. It takes a small
/// share of the time, however large the copy is.
///
/// Rows: an insert adds one and a deletion removes one, so a table has another count than the binlog implies if those
/// met other rows here than on the source.
///
/// Definitions: those that the source shows are compared with the copy's, once the copy has reached the position at
/// which they were read and has met no DDL on its way.
class Auditor {
public:
    explicit Auditor(Mirror& mirror) : mirror_(mirror) {}
    ~Auditor() { stop_.request_stop(); }

    /// Does what is due. Requires: all is committed, and stays so.
    void run(const Position& position);

private:
    struct Sighting {
        std::vector<SourceTable> tables;
        /// Includes all the DDL that they show.
        Position position;
        Clock::duration cost{};
    };

    void check_row_counts();
    void check_definitions(const Position& position);
    void start_sighting(const Position& position);
    std::map<std::string, Fault> differences(const Sighting& sighting) const;
    void judge(const Sighting& sighting);

    Mirror& mirror_;
    Clock::time_point next_count_;
    /// The next sighting is at the first of these if something calls for one, and else at the second.
    Clock::time_point earliest_sighting_;
    Clock::time_point next_sighting_;
    /// The copy's when the latest one started.
    std::uint64_t generation_ = 0;
    std::optional<Sighting> sighting_;
    /// The tables that differed in the one before.
    std::set<std::string> suspects_;
    std::stop_source stop_;
    std::future<std::optional<Sighting>> reading_;
};

}  // namespace howdah::mysql
