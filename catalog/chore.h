#pragma once
#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "catalog/definitions.h"
#include "core/parallel.h"
#include "storage/state/background.h"

namespace howdah {
class Catalog;
class Transaction;

/// Timed work on tables that needs SQL, such as expiring rows or emptying a Buffer. It has a thread of its own, which
/// sleeps while nothing is due. Destruction cancels the work, and must come before the catalog's.
class Chore {
public:
    /// Runs in a new transaction without locks, which is committed afterwards. Returns when it is due again at the
    /// latest, or `never`. If it throws, that is logged and it is tried again later.
    using Work = std::function<Clock::time_point(Transaction& transaction, const TablePtr& table)>;

    /// `work` is called for each attached table that `applies`: at once, when it has asked to be, and `delay` after a
    /// commit that adds parts to the table or changes its definition. `what` follows "could not" in the log.
    /// `applies` must be quick, since committing threads call it.
    Chore(Catalog& catalog, std::string what, Clock::duration delay, std::function<bool(const Table&)> applies,
          Work work);
    ~Chore();

private:
    void schedule(ObjectId table, Clock::time_point time);
    Clock::time_point step();
    Clock::time_point work_on(ObjectId id);

    Catalog& catalog_;
    const std::string what_;
    const std::function<bool(const Table&)> applies_;
    const Work work_;
    Cancellation cancellation_;
    std::mutex mutex_;
    std::map<ObjectId, Clock::time_point> due_;  // Guarded by mutex_.
    BackgroundWorker worker_;
    Owner subscription_;
};

}  // namespace howdah
