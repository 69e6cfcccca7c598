#include "catalog/chore.h"

#include <algorithm>

#include "catalog/catalog.h"
#include "catalog/transaction.h"
#include "core/error.h"
#include "storage/state/store.h"

namespace howdah {

constexpr std::chrono::seconds retry_delay{10};

Chore::Chore(Catalog& catalog, std::string what, Clock::duration delay, std::function<bool(const Table&)> applies,
             Work work)
    : catalog_(catalog),
      what_(std::move(what)),
      applies_(std::move(applies)),
      work_(std::move(work)),
      worker_(what_, [this] { return step(); }) {
    const auto consider = [this](const ObjectPtr& object, Clock::duration wait) {
        if (const auto* table = dynamic_cast<const Table*>(object.get()); table && applies_(*table)) {
            schedule(table->id, Clock::now() + wait);
        }
    };
    subscription_ = catalog_.store().subscribe([consider, delay](const Root& root, const PartEvents& events) {
        for (const PartEvents::Event& event : events.added) {
            consider(root.definitions.find(event.table), delay);
        }
        for (const ObjectId id : events.redefined) {
            consider(root.definitions.find(id), delay);
        }
    });
    for (const ObjectPtr& object : catalog_.store().root()->definitions.all()) {
        consider(object, {});
    }
}

Chore::~Chore() {
    cancellation_.cancel();
    worker_.stop();
}

void Chore::schedule(ObjectId table, Clock::time_point time) {
    const std::lock_guard lock(mutex_);
    if (time != never) {
        Clock::time_point& due = due_.try_emplace(table, time).first->second;
        due = std::min(due, time);
        worker_.wake_by(due);
    }
}

Clock::time_point Chore::step() {
    std::unique_lock lock(mutex_);
    const auto soonest = std::ranges::min_element(due_, {}, [](const auto& entry) { return entry.second; });
    if (soonest == due_.end() || soonest->second > Clock::now()) {
        return soonest == due_.end() ? never : soonest->second;
    }
    const ObjectId table = due_.extract(soonest).key();
    lock.unlock();
    Clock::time_point next = never;
    const bool succeeded = attempt(what_, [&] { next = work_on(table); });
    schedule(table, succeeded ? next : Clock::now() + retry_delay);
    return Clock::now();
}

Clock::time_point Chore::work_on(ObjectId id) {
    try {
        Transaction transaction(catalog_, cancellation_);
        const TablePtr table = transaction.latest_snapshot().find_table(id);
        const Clock::time_point next = table && applies_(*table) ? work_(transaction, table) : never;
        transaction.commit();
        return next;
    } catch (const Error& error) {
        if (error.state() != SqlState::query_canceled && error.state() != SqlState::deadlock_detected) {
            throw;
        }
        return Clock::now() + std::chrono::seconds(1);
    }
}

}  // namespace howdah
