// Functions that tell of the session, act on it, or wait.
#include <chrono>
#include <mutex>
#include <thread>

#include "core/postgres_types.h"
#include "exec/backend.h"
#include "exec/functions/row_kernel.h"
#include "exec/query_context.h"

namespace howdah {
namespace {

BoundFunction acting(BoundFunction function) {
    function.is_deterministic = false;
    return function;
}

BoundFunction bind_current_setting(const CallSite& call) {
    call.require(call.size() <= 2 && call.type(0).is_string());
    std::vector<Type> parameters = {TypeId::string, TypeId::boolean};
    parameters.resize(call.size());
    return value_kernel(Type(TypeId::string).nullable(call.size() == 2), parameters,
                        [settings = call.settings()](const Value::List& row) {
                            try {
                                return Value::string(settings.show(row[0].as_string()));
                            } catch (const Error&) {
                                if (row.size() == 1 || row[1].as_integer() == 0) {
                                    throw;
                                }
                                return Value();
                            }
                        });
}

/// A fact about the session or its server. It is NULL outside a session.
BindFunction fact(const Type& type, const std::function<Value(const Backend&)>& read) {
    return [=](const CallSite& call) {
        call.require_count(0);
        const Backend* backend = call.context().backend;
        return always(type.nullable(), backend != nullptr ? read(*backend) : Value());
    };
}

BindFunction address(std::string Activity::* field) {
    return fact(TypeId::string, [field](const Backend& backend) {
        std::string text = backend.activity().*field;
        return text.empty() ? Value() : Value::string(std::move(text));
    });
}

BindFunction port(int Activity::* field) {
    return fact(TypeId::int32, [field](const Backend& backend) {
        const int number = backend.activity().*field;
        return number < 0 ? Value() : Value::integer(number);
    });
}

Value instant(Activity::Time time) {
    return Value::integer(duration_cast<std::chrono::microseconds>(time.time_since_epoch()).count());
}

Value server_start(const Backend& backend) {
    return instant(backend.all().started());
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
    registry.add({.name = "pg_is_in_recovery",
                  .takes = "",
                  .summary = "False: a server takes connections only once it has recovered.",
                  .example = {"pg_is_in_recovery()", "false"},
                  .bind = fixed(TypeId::boolean, Value::integer(0))});
    registry.add({.name = "current_setting",
                  .takes = "name[, may be missing]",
                  .summary = "The text of a setting, as SHOW gives it.",
                  .example = {"current_setting('server_encoding')", "UTF8"},
                  .bind = bind_current_setting});
    registry.add({.name = "inet_client_addr",
                  .takes = "",
                  .summary = "The address of the client, or NULL on a Unix socket.",
                  .example = {"length(ifNull(inet_client_addr(), '')) < 46", "1"},
                  .bind = address(&Activity::client_address)});
    registry.add({.name = "inet_client_port",
                  .takes = "",
                  .summary = "The port of the client, or NULL on a Unix socket.",
                  .example = {"ifNull(inet_client_port(), 1) > 0", "1"},
                  .bind = port(&Activity::client_port)});
    registry.add({.name = "inet_server_addr",
                  .takes = "",
                  .summary = "The address that the client has connected to.",
                  .example = {"length(ifNull(inet_server_addr(), '')) < 46", "1"},
                  .bind = address(&Activity::server_address)});
    registry.add({.name = "inet_server_port",
                  .takes = "",
                  .summary = "The port that the client has connected to.",
                  .example = {"ifNull(inet_server_port(), 1) > 0", "1"},
                  .bind = port(&Activity::server_port)});
    registry.add({.name = "pg_postmaster_start_time",
                  .takes = "",
                  .summary = "When the server started.",
                  .example = {"toYear(pg_postmaster_start_time()) > 2000", "1"},
                  .bind = fact(Type::date_time64(6), server_start)});
    registry.add({.name = "pg_client_encoding",
                  .aliases = {"getdatabaseencoding"},
                  .takes = "",
                  .summary = "UTF8, the one encoding of clients and databases.",
                  .example = {"pg_client_encoding()", "UTF8"},
                  .bind = fixed(type_of_oid(Oid::name), Value::string("UTF8"))});
}

}  // namespace howdah
