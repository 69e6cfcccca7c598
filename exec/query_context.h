#pragma once
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/parallel.h"
#include "core/settings.h"
#include "exec/table_source.h"

namespace howdah {
class Backend;
class Error;
class Transaction;
struct QueryRun;
struct SharedTables;

/// What the binder, the planner and the operators need from the statement that they serve. It outlives them.
struct QueryContext {
    /// The session's, with the statement's own SETTINGS, which the binder applies.
    Settings settings;
    std::string database;
    std::string user;
    const Cancellation* cancellation = nullptr;
    /// The session as others see it, and its way to them. Null for stored expressions.
    Backend* backend = nullptr;
    /// For functions that ask about rights, while they are bound. Null for stored expressions.
    Transaction* transaction = nullptr;
    /// SET, or SET LOCAL, for `set_config`. Gives the value as SHOW does. Empty for stored expressions.
    std::function<std::string(std::string_view name, std::string_view value, bool local)> change_setting;
    /// Tells the client something, while the statement is bound or planned. Empty for stored expressions.
    std::function<void(const Error& notice)> notice;

    /// Finds a table in the statement's snapshot, or throws. An empty `database` is the current one.
    /// A name that is not `quoted` may differ by case. A materialized view's insert puts its rows in here.
    std::function<std::shared_ptr<const TableSource>(std::string_view database, std::string_view table, bool quoted)>
        open_table;

    /// Set if the statement is bound in several parts, which must agree on the rows of its tables of WITH.
    std::shared_ptr<SharedTables> shared_tables;

    /// For stored expressions, which have no transaction: the enums that their casts can name.
    std::vector<Type> declared_types;

    /// The types of $1, $2, ...; `nothing` where the client gave none. The binder extends and completes the list.
    std::vector<Type> parameter_types;
    /// One row each, of those types. Empty while the statement is only described.
    std::vector<Vector> parameters;
    bool describe_only = false;

    std::atomic<std::uint64_t> rows_read = 0;
    /// Where scans report their progress. It may be null.
    QueryRun* run = nullptr;

    void check_cancelled() const {
        if (cancellation != nullptr) {
            cancellation->check();
        }
    }
    std::size_t threads() const {
        return settings.max_threads == 0 ? processor_count()
                                         : std::min<std::size_t>(settings.max_threads, processor_count());
    }
};

}  // namespace howdah
