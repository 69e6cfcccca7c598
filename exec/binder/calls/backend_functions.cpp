#include "exec/binder/calls/backend_functions.h"

#include "exec/backend.h"
#include "exec/binder/expression_binder.h"
#include "exec/functions/kernel.h"

namespace howdah::binder {
namespace {

Backend& backend_of(const Environment& environment) {
    if (environment.context().backend == nullptr) {
        throw Error(SqlState::feature_not_supported, "a stored expression cannot refer to sessions");
    }
    return *environment.context().backend;
}

ExpressionPointer signal_call(std::string name, Signal signal, const Expressions& arguments,
                              const Environment& environment) {
    const auto send = [&sender = backend_of(environment), signal](Arguments values, std::size_t rows) {
        const Rows<std::int64_t> process_ids(values[0]);
        return generate<std::uint8_t>(
            rows, [&](std::size_t row) { return sender.all().signal(sender, process_ids[row], signal); });
    };
    const BoundFunction function{.name = std::move(name),
                                 .result = Type(TypeId::boolean).nullable(arguments[0]->type.is_nullable()),
                                 .parameters = {Type(TypeId::int64).nullable(arguments[0]->type.is_nullable())},
                                 .kernel = send,
                                 .may_throw = true,
                                 .is_deterministic = false};
    return make_call(std::make_shared<BoundFunction>(function), arguments, environment.settings);
}

}  // namespace

ExpressionPointer backend_process_id(const Expressions& /*arguments*/, const Environment& environment) {
    return make_constant(TypeId::int32, Value::integer(backend_of(environment).process_id()));
}

ExpressionPointer running_query_id(const Expressions& /*arguments*/, const Environment& environment) {
    return make_constant(TypeId::string, Value::string(backend_of(environment).activity().running_query_id()));
}

ExpressionPointer cancel_backend(const Expressions& arguments, const Environment& environment) {
    return signal_call("pg_cancel_backend", Signal::cancel, arguments, environment);
}

ExpressionPointer terminate_backend(const Expressions& arguments, const Environment& environment) {
    return signal_call("pg_terminate_backend", Signal::terminate, arguments, environment);
}

}  // namespace howdah::binder
