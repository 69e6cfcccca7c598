// The functions that take and release advisory locks.
#include "catalog/transaction.h"
#include "core/postgres_types.h"
#include "exec/backend.h"
#include "exec/functions/kernel.h"
#include "exec/functions/postgres/families.h"
#include "exec/query_context.h"

namespace howdah {
namespace {

const QueryContext& session_of(const CallSite& call) {
    const QueryContext& context = call.context();
    if (context.backend == nullptr || context.transaction == nullptr || context.cancellation == nullptr) {
        throw Error(SqlState::feature_not_supported, "{} can only be called by a session's statement", call.name());
    }
    return context;
}

/// Calls `act` with each row's key, which is one bigint or two integers.
BoundFunction on_keys(const CallSite& call, bool gives_outcome,
                      std::function<bool(const AdvisoryKey&, const QueryContext&)> act) {
    call.require_count(1, 2);
    call.require(std::ranges::all_of(call.types(), &Type::is_integer));
    const QueryContext& context = session_of(call);
    const ObjectId database = context.transaction->snapshot().database({.text = context.database, .quoted = true})->id;
    BoundFunction function = value_kernel(
        gives_outcome ? TypeId::boolean : type_of_oid(Oid::no_value), {},
        [=, &context, act = std::move(act)](const Value::List& row) {
            const auto high = static_cast<std::uint32_t>(row[0].as_integer() >> (row.size() == 1 ? 32 : 0));
            const auto low = static_cast<std::uint32_t>(row.back().as_integer());
            const bool is_done = act({database, high, low, static_cast<std::uint32_t>(row.size())}, context);
            return gives_outcome ? Value::integer(is_done ? 1 : 0) : Value::string("");
        });
    function.is_deterministic = false;
    return function;
}

BindFunction locking(AdvisoryRequest request) {
    return [request](const CallSite& call) {
        return on_keys(call, !request.waits, [request](const AdvisoryKey& key, const QueryContext& context) {
            return context.backend->advisory_locks().acquire(key, request, *context.transaction, *context.cancellation);
        });
    };
}

BindFunction unlocking(bool is_shared) {
    return [is_shared](const CallSite& call) {
        return on_keys(call, true, [is_shared](const AdvisoryKey& key, const QueryContext& context) {
            return context.backend->advisory_locks().release(key, is_shared);
        });
    };
}

BoundFunction bind_unlock_all(const CallSite& call) {
    call.require_count(0);
    BoundFunction function =
        value_kernel(type_of_oid(Oid::no_value), {}, [&context = session_of(call)](const Value::List&) {
            context.backend->advisory_locks().release_all();
            return Value::string("");
        });
    function.is_deterministic = false;
    return function;
}

void add_lock_function(FunctionRegistry& registry, AdvisoryRequest request) {
    const std::string name =
        fmt::format("pg_{}advisory_{}lock{}", request.waits ? "" : "try_", request.ends_with_transaction ? "xact_" : "",
                    request.is_shared ? "_shared" : "");
    registry.add({.name = name,
                  .takes = "bigint, or two integers",
                  .summary = fmt::format(
                      "{} {} lock, which lasts until {}.", request.waits ? "Waits for" : "Says whether it got",
                      request.is_shared ? "a shared" : "an exclusive",
                      request.ends_with_transaction ? "the transaction ends" : "it is released or the session ends"),
                  .example = {name + "(NULL)", "NULL"},
                  .bind = locking(request)});
}

}  // namespace

void register_advisory_lock_functions(FunctionRegistry& registry) {
    for (const bool is_shared : {false, true}) {
        for (const bool ends_with_transaction : {false, true}) {
            add_lock_function(registry, {is_shared, ends_with_transaction, true});
            add_lock_function(registry, {is_shared, ends_with_transaction, false});
        }
        const std::string name = is_shared ? "pg_advisory_unlock_shared" : "pg_advisory_unlock";
        registry.add({.name = name,
                      .takes = "bigint, or two integers",
                      .summary = "Releases the session's lock once, and says whether it was held.",
                      .example = {name + "(NULL)", "NULL"},
                      .bind = unlocking(is_shared)});
    }
    registry.add({.name = "pg_advisory_unlock_all",
                  .summary = "Releases all of the session's locks but those of its transaction.",
                  .example = {"length(pg_advisory_unlock_all())", "0"},
                  .bind = bind_unlock_all});
}

}  // namespace howdah
