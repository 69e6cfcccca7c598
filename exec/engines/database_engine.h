#pragma once
#include <string_view>

#include "catalog/definitions.h"

namespace howdah {
class Transaction;
struct TableSource;

/// An engine that fills the tables of its databases from elsewhere. To everybody else they are read-only: see
/// `Transaction::lock_as_feeder`. It is known to statements for as long as it lives, which must begin before any
/// session does, and end after.
class DatabaseEngine {
public:
    DatabaseEngine();
    DatabaseEngine(const DatabaseEngine&) = delete;
    DatabaseEngine& operator=(const DatabaseEngine&) = delete;
    virtual ~DatabaseEngine();

    /// Throws feature_not_supported if there is none.
    static DatabaseEngine& named(const ast::Name& name);

    virtual bool has_name(std::string_view name) const = 0;
    /// Checks the clause of a new database, and gives it as it is to be stored and shown, without secrets.
    virtual ast::DatabaseEngine create(const ast::DatabaseEngine& written, const Database& database,
                                       Transaction& transaction) = 0;
    /// Adjusts how one of its tables is read, or throws if it cannot be.
    virtual void open(const Table& table, TableSource& source, Transaction& transaction) = 0;
    /// Asks it to give up its locks soon, since a statement is about to wait for them.
    virtual void yield(const Database& database) = 0;
};

}  // namespace howdah
