// Functions that act on the session or wait. None is folded when it is bound.
#include <chrono>
#include <mutex>
#include <thread>

#include "core/postgres_types.h"
#include "exec/functions/row_kernel.h"
#include "exec/query_context.h"

namespace howdah {
namespace {

BoundFunction acting(BoundFunction function) {
    function.is_deterministic = false;
    return function;
}

BoundFunction bind_set_config(const CallSite& call) {
    call.require(call.size() == 3 && call.type(0).is_string() && call.type(1).is_string() &&
                 call.context().change_setting);
    const auto change = [&context = call.context(), mutex = std::make_shared<std::mutex>()](const Value::List& row) {
        const std::scoped_lock lock(*mutex);
        return Value::string(context.change_setting(row[0].as_string(), row[1].as_string(), row[2].as_integer() != 0));
    };
    return acting(value_kernel(TypeId::string, {TypeId::string, TypeId::string, TypeId::boolean}, change));
}

void wait(double seconds, const QueryContext& context) {
    using Seconds = std::chrono::duration<double>;
    constexpr Seconds between_checks(0.005);
    const auto end = std::chrono::steady_clock::now() + Seconds(seconds);
    for (Seconds left(seconds); left.count() > 0; left = end - std::chrono::steady_clock::now()) {
        context.check_cancelled();
        std::this_thread::sleep_for(std::min(left, between_checks));
    }
}

BindFunction sleeping(const Type& result, bool for_each_row) {
    return [=](const CallSite& call) {
        const auto sleep = [=, &context = call.context()](const Vector& seconds) {
            for (std::size_t row = 0; row < (for_each_row ? seconds.size() : 1); ++row) {
                wait(Rows<double>(seconds)[row], context);
            }
            return Vector::defaults(result, seconds.size());
        };
        return acting({.result = result,
                       .parameters = row_parameters<double>(call),
                       .kernel = on_first(sleep),
                       .may_throw = true});
    };
}

BindFunction fixed(const Type& type, const Value& value) {
    return [=](const CallSite& call) {
        call.require_count(0);
        return always(type, value);
    };
}

}  // namespace

void register_session_functions(FunctionRegistry& registry) {
    registry.add({.name = "set_config",
                  .takes = "name, value, is local",
                  .summary = "SET, or SET LOCAL. It gives the new value.",
                  .example = {"set_config('application_name', 'shop', true)", "shop"},
                  .bind = bind_set_config});
    registry.add({.name = "pg_sleep",
                  .takes = "seconds",
                  .summary = "Waits, for each row.",
                  .example = {"length(pg_sleep(0))", "0"},
                  .bind = sleeping(type_of_oid(Oid::no_value), true)});
    registry.add({.name = "sleepEachRow",
                  .takes = "seconds",
                  .summary = "Waits for each row, and gives 0.",
                  .example = {"sleepEachRow(0)", "0"},
                  .bind = sleeping(TypeId::uint8, true)});
    registry.add({.name = "sleep",
                  .takes = "seconds",
                  .summary = "Waits once for each block of rows, and gives 0.",
                  .example = {"sleep(0)", "0"},
                  .bind = sleeping(TypeId::uint8, false)});
    registry.add({.name = "pg_advisory_unlock_all",
                  .takes = "",
                  .summary = "Does nothing, since no session can hold an advisory lock.",
                  .example = {"length(pg_advisory_unlock_all())", "0"},
                  .bind = fixed(type_of_oid(Oid::no_value), Value::string(""))});
    registry.add({.name = "pg_is_in_recovery",
                  .takes = "",
                  .summary = "False: a server takes connections only once it has recovered.",
                  .example = {"pg_is_in_recovery()", "false"},
                  .bind = fixed(TypeId::boolean, Value::integer(0))});
}

}  // namespace howdah
