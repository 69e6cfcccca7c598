// Operations on the bits of integers. They work on 64 bits, and the result is then cut to its width.
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/numbers/arithmetic.h"
#include "exec/functions/row_kernel.h"

namespace howdah {
namespace {

using Bits = std::uint64_t;

/// `operation` takes both values extended to 64 bits.
template <typename Operation>
BoundFunction bind_bitwise(const CallSite& call, Operation operation) {
    call.require(call.size() == 2 && call.type(0).is_integer() && call.type(1).is_integer());
    const Type result = Type::integer(has_signed(call), widest_argument(call));
    return {.result = result,
            .parameters = {TypeId::uint64, TypeId::uint64},
            .kernel = on_pair([=](const Vector& left, const Vector& right) {
                return convert_numbers(map_pairs<Bits, Bits>(left, right, operation), result.physical());
            })};
}

template <typename Operation>
BoundFunction bitwise(const CallSite& call) {
    return bind_bitwise(call, Operation());
}

BoundFunction bind_shift_left(const CallSite& call) {
    return bind_bitwise(call, [](Bits value, Bits count) { return count < 64 ? value << count : 0; });
}

BoundFunction bind_shift_right(const CallSite& call) {
    if (call.type(0).is_signed()) {
        return bind_bitwise(
            call, [](Bits value, Bits count) { return count < 64 ? static_cast<std::int64_t>(value) >> count : 0; });
    }
    return bind_bitwise(call, [](Bits value, Bits count) { return count < 64 ? value >> count : 0; });
}

BoundFunction bind_bit_not(const CallSite& call) {
    const Type& type = call.type(0);
    call.require(call.size() == 1 && type.is_integer());
    return {.result = Type::integer(type.is_signed(), width_of(type)),
            .parameters = {TypeId::uint64},
            .kernel = on_first([physical = type.physical()](const Vector& values) {
                return convert_numbers(map_values<Bits, Bits>(values, std::bit_not()), physical);
            })};
}

BoundFunction bind_bit_count(const CallSite& call) {
    call.require(call.size() == 1 && call.type(0).is_integer());
    const Bits mask = ~Bits{0} >> (64 - 8 * width_of(call.type(0)));
    return {.result = TypeId::uint8, .parameters = {TypeId::uint64}, .kernel = on_first([mask](const Vector& values) {
                                                                         return map_values<std::uint8_t, Bits>(
                                                                             values, [mask](Bits value) {
                                                                                 return std::popcount(value & mask);
                                                                             });
                                                                     })};
}

std::uint8_t bit_test(Bits value, Bits position) noexcept {
    return position < 64 ? (value >> position) & 1 : 0;
}

}  // namespace

void register_bit_functions(FunctionRegistry& registry) {
    registry.add({.name = "bitAnd",
                  .takes = "integer, integer",
                  .summary = "The bits that are set in both.",
                  .example = {"bitAnd(12, 10)", "8"},
                  .bind = bitwise<std::bit_and<Bits>>});
    registry.add({.name = "bitOr",
                  .takes = "integer, integer",
                  .summary = "The bits that are set in either.",
                  .example = {"bitOr(12, 10)", "14"},
                  .bind = bitwise<std::bit_or<Bits>>});
    registry.add({.name = "bitXor",
                  .takes = "integer, integer",
                  .summary = "The bits that are set in just one.",
                  .example = {"bitXor(12, 10)", "6"},
                  .bind = bitwise<std::bit_xor<Bits>>});
    registry.add({.name = "bitNot",
                  .takes = "integer",
                  .summary = "Flips every bit.",
                  .example = {"bitNot(1)", "254"},
                  .bind = bind_bit_not});
    registry.add({.name = "bitShiftLeft",
                  .takes = "integer, count",
                  .summary = "Shifts left, within the width of the wider argument.",
                  .example = {"bitShiftLeft(3, 2)", "12"},
                  .bind = bind_shift_left});
    registry.add({.name = "bitShiftRight",
                  .takes = "integer, count",
                  .summary = "Shifts right, keeping the sign.",
                  .example = {"bitShiftRight(-8, 1)", "-4"},
                  .bind = bind_shift_right});
    registry.add({.name = "bitCount",
                  .takes = "integer",
                  .summary = "Counts the bits that are set.",
                  .example = {"bitCount(-1)", "8"},
                  .bind = bind_bit_count});
    registry.add({.name = "bitTest",
                  .takes = "integer, position",
                  .summary = "The bit at a position, counted from 0.",
                  .example = {"bitTest(4, 2)", "1"},
                  .bind = row_kernel<bit_test>});
}

}  // namespace howdah
