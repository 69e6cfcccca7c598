#pragma once
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "mysql/copy/conversion.h"
#include "mysql/copy/saved_state.h"
#include "mysql/copy/stored_table.h"
#include "mysql/options.h"
#include "mysql/schema/edit.h"

namespace howdah::mysql {

/// A copy as its follower changes it: the source's tables, and the stored ones that mirror them. Nobody sees the
/// changes before `commit`, and destruction drops them. After an Error it must be destroyed.
///
/// A stored table either has the source's rows, or its SourceTable has a `fault` or an `obstacle`.
class Mirror {
public:
    Mirror(Catalog& catalog, ObjectId database, const Options& options, const ServerFacts& server,
           const Cancellation& cancellation);

    const Options& options() const { return options_; }
    const ServerFacts& server() const { return server_; }
    /// Whether this is the name of the source's database.
    bool is_own(std::string_view database) const;

    /// Whether one had been committed when this was made.
    bool has_snapshot() const { return has_snapshot_; }
    Progress& progress() { return progress_; }
    /// The one that `commit` commits, which begins at the first call.
    Transaction& transaction();
    SavedState saved() { return {transaction(), database_id_}; }
    /// With the progress.
    void commit();

    const std::map<std::string, SourceTable>& tables() const { return tables_; }
    /// Null if there is none.
    const SourceTable* find(const std::string& name) const;
    /// Grows whenever one of `tables` changes.
    std::uint64_t generation() const { return generation_; }

    /// An empty table, in place of any of its name.
    void create(SourceTable table);
    /// The same, but a stored table of that name remains the same object, with its grants.
    void store_empty(SourceTable table);
    void drop(const std::string& name);
    /// The rest require that the table exists.
    void rename(const std::string& name, const std::string& new_name);
    void truncate(const std::string& name);
    void alter(const EditedTable& edited, const AlterSession& session);
    /// For a change that leaves the stored table as it is.
    void note(SourceTable table);

    /// Drops a table's rows, and has its readers told why. The first fault stays.
    void give_up(const std::string& name, const Fault& fault);
    /// The same for a table whose definition is not known either, and that need not exist.
    void give_up_definition(const std::string& name, const Fault& fault);

    /// Where a table's changed rows go, until it is next given to another function here. Null, and the table is
    /// given up, if it cannot take them.
    RowWriter* writer(const std::string& name);
    /// The stored table, with all the rows that its writer had. Null if it has none that are right.
    TablePtr settled(const std::string& name);

    /// Counts the rows of one table that has not been counted since it was last written, and gives it up unless
    /// they are as many as the binlog implies. Returns false if there is none. Requires: all is committed, and stays
    /// so.
    bool check_a_row_count();

private:
    bool is_selected(const std::string& name) const;
    std::optional<Fault> obstacle(const SourceTable& table) const;
    TablePtr lock(const std::string& name, LockMode mode);
    void finish_writer(const std::string& name);
    void count_later(const std::string& name);

    Catalog& catalog_;
    const ObjectId database_id_;
    const Options& options_;
    const ServerFacts& server_;
    const Cancellation& cancellation_;
    bool has_snapshot_ = false;
    Progress progress_;
    std::map<std::string, SourceTable> tables_;
    std::uint64_t generation_ = 0;
    /// Oldest first.
    std::deque<std::string> uncounted_;
    std::optional<Transaction> transaction_;
    DatabasePtr database_;
    std::map<std::string, RowWriter> writers_;  // After the transaction, which they use.
};

}  // namespace howdah::mysql
