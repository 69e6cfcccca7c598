// What a copy keeps beside its rows, as memos of its database.
#pragma once
#include <map>
#include <optional>
#include <string>

#include "catalog/transaction.h"
#include "mysql/schema/source_table.h"
#include "mysql/source/server.h"

namespace howdah::mysql {

/// How far a copy has come. It has none until its snapshot is committed.
struct Progress {
    std::string position;
    BinlogPlace place;
    /// That of the latest change.
    std::uint64_t version = 1;
    /// What new tables on the source get. Empty while the database is dropped there.
    std::string charset;
    /// The widest that has been seen.
    Exposure exposure = Exposure::none;
};

/// Reads and writes one copy's memos in a transaction.
class SavedState {
public:
    SavedState(Transaction& transaction, ObjectId database) : transaction_(transaction), database_(database) {}

    std::string password() const;
    void set_password(const std::string& password);

    std::optional<Progress> progress() const;
    void set_progress(const Progress& progress);

    /// What has ended the whole copy.
    std::optional<Fault> failure() const;
    void set_failure(const Fault& fault);

    /// All of the source database's, also those that get no copy.
    std::map<std::string, SourceTable> tables() const;
    std::optional<SourceTable> table(const std::string& name) const;
    void put_table(const SourceTable& table);
    void drop_table(const std::string& name);

    /// How many rows a table has by the snapshot and the binlog, if that is known.
    std::optional<std::int64_t> row_count(const std::string& table) const;
    void set_row_count(const std::string& table, std::optional<std::int64_t> count);

    /// Keeps the events of an XA transaction until its outcome is known.
    void put_prepared(const std::string& id, const std::string& events);
    std::optional<std::string> take_prepared(const std::string& id);
    void drop_all_prepared();

private:
    template <typename T>
    std::optional<T> read(const std::string& key) const;

    Transaction& transaction_;
    ObjectId database_;
};

}  // namespace howdah::mysql
