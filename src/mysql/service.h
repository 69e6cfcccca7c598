#pragma once
#include <map>
#include <memory>
#include <mutex>

#include "exec/engines/database_engine.h"
#include "storage/state/background.h"

namespace howdah {
class Catalog;
struct SystemTable;
}  // namespace howdah

namespace howdah::mysql {
class Follower;

/// The database engine MaterializeMySQL. It runs a Follower for each committed database that has it.
class Service final : public DatabaseEngine {
public:
    /// Requires: no session has begun.
    explicit Service(Catalog& catalog);
    ~Service() override;

    bool has_name(std::string_view name) const override;
    ast::DatabaseEngine create(const ast::DatabaseEngine& written, const Database& database,
                               Transaction& transaction) override;
    void open(const Table& table, TableSource& source, Transaction& transaction) override;
    void yield(const Database& database) override;

private:
    bool is_copy(const Database& database) const { return database.engine && has_name(database.engine->name.text); }
    std::shared_ptr<Follower> follower_of(ObjectId database);
    Clock::time_point match_followers_to_databases();
    SystemTable status_table();

    Catalog& catalog_;
    std::mutex mutex_;
    std::map<ObjectId, std::shared_ptr<Follower>> followers_;  // Guarded by mutex_.
    BackgroundWorker worker_;
    Owner subscription_;
};

}  // namespace howdah::mysql
