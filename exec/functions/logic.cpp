// AND, OR, XOR and NOT, in three-valued logic.
#include "exec/functions/kernel.h"

namespace howdah {
namespace {

using Byte = std::uint8_t;

/// In this order, AND is the least of its arguments and OR the greatest.
enum Truth : Byte { no, unknown, yes };

Vector truths_of(const Vector& condition) {
    return map_pairs<Byte, Byte>(condition, null_flags(condition), [](Byte value, Byte is_null) {
        return is_null != 0 ? unknown : value != 0 ? yes : no;
    });
}

template <typename Combine>
Vector fold(Arguments arguments, Combine combine) {
    Vector result = arguments[0];
    for (const Vector& next : arguments.subspan(1)) {
        result = map_pairs<Byte, Byte>(result, next, combine);
    }
    return result;
}

template <bool IsAnd>
Vector connect(Arguments arguments, std::size_t /*rows*/) {
    if (std::ranges::none_of(arguments, &Vector::nulls)) {
        return fold(arguments, [](Byte x, Byte y) { return (IsAnd ? std::min(x, y) : std::max(x, y)) != 0; });
    }
    std::vector<Vector> truths;
    std::ranges::transform(arguments, std::back_inserter(truths), truths_of);
    const Vector truth = fold(truths, [](Byte x, Byte y) { return IsAnd ? std::min(x, y) : std::max(x, y); });
    const auto is = [&](Byte wanted) {
        return map_values<bool, Byte>(truth, [wanted](Byte x) { return x == wanted; });
    };
    return is(yes).with_nulls(is(unknown).buffer());
}

Vector exclusive_or(Arguments arguments, std::size_t /*rows*/) {
    return fold(arguments, [](Byte x, Byte y) { return (x != 0) != (y != 0); });
}

Vector negation(Arguments arguments, std::size_t /*rows*/) {
    return map_values<bool, Byte>(arguments[0], std::logical_not());
}

BindFunction logical(const Kernel& kernel, std::size_t least, std::size_t most = SIZE_MAX) {
    return [=](const CallSite& call) {
        call.require_count(least, most);
        BoundFunction function = {.kernel = kernel};
        bool is_boolean = false;
        bool is_nullable = false;
        for (std::size_t i = 0; i < call.size(); ++i) {
            function.parameters.push_back(condition_type(call, i));
            is_boolean = is_boolean || call.type(i).id() == TypeId::boolean;
            is_nullable = is_nullable || call.type(i).is_nullable();
        }
        function.result = (is_boolean ? TypeId::boolean : predicate_type()).nullable(is_nullable);
        return function;
    };
}

}  // namespace

void register_logic_functions(FunctionRegistry& registry) {
    const std::string takes = "condition, condition, ...";
    registry.add({.name = "and",
                  .takes = takes,
                  .summary = "False if any is false, else NULL if any is NULL, else true.",
                  .example = {"0 AND NULL", "0"},
                  .bind = logical(connect<true>, 2),
                  .handles_nulls = true});
    registry.add({.name = "or",
                  .takes = takes,
                  .summary = "True if any is true, else NULL if any is NULL, else false.",
                  .example = {"0 OR NULL", "NULL"},
                  .bind = logical(connect<false>, 2),
                  .handles_nulls = true});
    registry.add({.name = "xor",
                  .takes = takes,
                  .summary = "Whether an odd number of them are true.",
                  .example = {"xor(1, 2)", "0"},
                  .bind = logical(exclusive_or, 2)});
    registry.add({.name = "not",
                  .takes = "condition",
                  .summary = "Whether it is zero.",
                  .example = {"NOT 5", "0"},
                  .bind = logical(negation, 1, 1)});
}

}  // namespace howdah
