#include <functional>
#include <type_traits>

#include "core/physical.h"
#include "exec/aggregates/fold.h"
#include "exec/aggregates/registry.h"

namespace howdah {
namespace {

template <typename T, typename Operation>
struct Bits {
    using Input = T;
    struct State {
        T bits = std::is_same_v<Operation, std::bit_and<>> ? static_cast<T>(-1) : T{0};
    };

    static void add(State& state, Input value) { state.bits = Operation{}(state.bits, value); }
    static void merge(State& state, State other) { add(state, other.bits); }
    static T result(State state) { return state.bits; }
};

template <typename Operation>
Aggregator bind_bits(UnboundCall& call) {
    const Type type = call.arguments[0].bare();
    if (!type.is_integer()) {
        throw call.wrong_argument("an integer");
    }
    const std::size_t width = width_of(type.physical());
    const Type result = Type::integer(type.is_signed(), width);
    return visit_width(width, [&]<typename T>() { return fold_aggregator<Bits<T, Operation>>(result); });
}

}  // namespace

void register_bit_aggregates(AggregateRegistry& registry) {
    registry.push_back({.description = {"groupBitOr", "The bits that are set in any value.", "groupBitOr(number)", "3"},
                        .aliases = {"bit_or"},
                        .bind = bind_bits<std::bit_or<>>});
    registry.push_back(
        {.description = {"groupBitAnd", "The bits that are set in every value.", "groupBitAnd(number + 4)", "4"},
         .aliases = {"bit_and"},
         .bind = bind_bits<std::bit_and<>>});
    registry.push_back({.description = {"groupBitXor", "The bits that are set in an odd number of values.",
                                        "groupBitXor(number + 1)", "4"},
                        .aliases = {"bit_xor"},
                        .bind = bind_bits<std::bit_xor<>>});
}

}  // namespace howdah
