// Functions for checking data and for studying queries.
#include "exec/functions/kernel.h"

namespace howdah {
namespace {

BoundFunction bind_throw_if(const CallSite& call) {
    call.require_count(1, 2);
    const std::string message = call.size() > 1 ? call.constant_string(1) : "the value passed to throwIf is not zero";
    const auto check = [message](const Vector& condition) {
        const Rows<std::uint8_t> holds(condition);
        for (std::size_t row = 0; row < condition.size(); ++row) {
            if (holds[row] != 0) {
                throw Error(SqlState::raise_exception, "{}", message);
            }
        }
        return Vector::defaults(TypeId::uint8, condition.size());
    };
    return {
        .result = TypeId::uint8, .parameters = {condition_type(call, 0)}, .kernel = on_first(check), .may_throw = true};
}

BoundFunction bind_materialize(const CallSite& call) {
    call.require_count(1);
    return {.result = call.type(0), .kernel = on_first(std::mem_fn(&Vector::flatten)), .is_deterministic = false};
}

BoundFunction bind_identity(const CallSite& call) {
    call.require_count(1);
    return relabel(call.type(0), call.type(0));
}

}  // namespace

void register_inspection_functions(FunctionRegistry& registry) {
    registry.add({.name = "throwIf",
                  .takes = "condition[, message]",
                  .summary = "Fails the statement if the condition holds, and else gives 0.",
                  .example = {"throwIf(1 > 2, 'impossible')", "0"},
                  .bind = bind_throw_if});
    registry.add({.name = "materialize",
                  .takes = "value",
                  .summary = "Makes a full column of a constant.",
                  .example = {"materialize(1)", "1"},
                  .bind = bind_materialize,
                  .handles_nulls = true});
    registry.add({.name = "identity",
                  .takes = "value",
                  .summary = "Gives its argument.",
                  .example = {"identity(1)", "1"},
                  .bind = bind_identity,
                  .handles_nulls = true});
    registry.add({.name = "ignore",
                  .takes = "value, ...",
                  .summary = "Computes its arguments, and gives 0.",
                  .example = {"ignore('a', NULL)", "0"},
                  .bind = [](const CallSite& /*call*/) { return always(TypeId::uint8, Value::integer(0)); },
                  .handles_nulls = true});
}

}  // namespace howdah
