#include "exec/advisory_locks.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "catalog/catalog.h"
#include "catalog/transaction.h"
#include "core/error.h"
#include "core/postgres_types.h"
#include "exec/backend.h"

namespace howdah {
namespace {

/// The keys lie below an object that never exists. Their names are the bytes of an AdvisoryKey.
constexpr ObjectId advisory_object = std::numeric_limits<ObjectId>::max();
constexpr std::size_t max_session_locks = 10'000;

LockKey lock_key(const AdvisoryKey& key) {
    return {advisory_object, std::string(reinterpret_cast<const char*>(&key), sizeof(key))};
}

LockMode lock_mode(bool is_shared) {
    return is_shared ? LockMode::insert : LockMode::define;
}

struct LockRow : LockManager::Request {
    AdvisoryKey key;
    std::int32_t process_id = 0;
};

std::vector<LockRow> lock_rows(const Backends& backends, LockManager& manager) {
    std::vector<LockRow> rows;
    for (const auto& [name, request] : manager.requests_below(advisory_object)) {
        LockRow& row = rows.emplace_back(LockRow{request, {}, backends.process_id_of(request.holder)});
        std::memcpy(&row.key, name.data(), sizeof(row.key));
    }
    return rows;
}

}  // namespace

bool AdvisoryLocks::acquire(const AdvisoryKey& key, AdvisoryRequest request, Transaction& transaction,
                            const Cancellation& cancellation) {
    const std::scoped_lock lock(mutex_);
    const LockMode mode = lock_mode(request.is_shared);
    holder_ = &transaction;
    manager_ = &transaction.catalog().locks();
    if (request.ends_with_transaction) {
        return transaction.lock_key(lock_key(key), mode, request.waits);
    }
    if (held_.size() >= max_session_locks) {
        throw Error(SqlState::program_limit_exceeded, "a session can hold at most {} advisory locks",
                    max_session_locks);
    }
    std::pair wanted(lock_key(key), mode);
    held_.reserve(std::bit_ceil(held_.size() + 1));  // So that noting the lock cannot fail once it is granted.
    if (request.waits) {
        manager_->acquire(holder_, wanted.first, mode, cancellation);
    } else if (!manager_->try_acquire(holder_, wanted.first, mode)) {
        return false;
    }
    held_.push_back(std::move(wanted));
    return true;
}

bool AdvisoryLocks::release(const AdvisoryKey& key, bool is_shared) {
    const std::scoped_lock lock(mutex_);
    const auto held = std::ranges::find(held_, std::pair(lock_key(key), lock_mode(is_shared)));
    if (held == held_.end()) {
        return false;
    }
    manager_->release(holder_, held->first, held->second);
    held_.erase(held);
    return true;
}

void AdvisoryLocks::release_all() {
    const std::scoped_lock lock(mutex_);
    for (const auto& [key, mode] : std::exchange(held_, {})) {
        manager_->release(holder_, key, mode);
    }
}

SystemTable make_locks_table(const Backends& backends) {
    using Row = const LockRow&;
    const auto column = [](
                            const char* name, Oid type, std::function<Value(Row)> value = [](Row) { return Value(); }) {
        return SystemColumn<LockRow>{name, type_of_oid(type).nullable(), "", std::move(value)};
    };
    SystemTable table = make_system_table<LockRow>(
        "pg_locks", "The advisory locks that are held or waited for.",
        [&backends](Transaction& transaction) { return lock_rows(backends, transaction.catalog().locks()); },
        {
            column("locktype", Oid::text, [](Row) { return Value::string("advisory"); }),
            column("database", Oid::oid, [](Row row) { return Value::integer(row.key.database); }),
            column("relation", Oid::oid),
            column("page", Oid::int4),
            column("tuple", Oid::int2),
            column("virtualxid", Oid::text),
            column("transactionid", Oid::xid),
            column("classid", Oid::oid, [](Row row) { return Value::integer(row.key.high); }),
            column("objid", Oid::oid, [](Row row) { return Value::integer(row.key.low); }),
            column("objsubid", Oid::int2, [](Row row) { return Value::integer(row.key.parts); }),
            column("virtualtransaction", Oid::text),
            column("pid", Oid::int4, [](Row row) { return Value::integer(row.process_id); }),
            column("mode", Oid::text,
                   [](Row row) { return Value::string(row.mode == lock_mode(true) ? "ShareLock" : "ExclusiveLock"); }),
            column("granted", Oid::boolean, [](Row row) { return Value::integer(row.granted ? 1 : 0); }),
            column("fastpath", Oid::boolean, [](Row) { return Value::integer(0); }),
            column("waitstart", Oid::timestamptz),
        });
    table.schema = pg_catalog_schema;
    return table;
}

}  // namespace howdah
