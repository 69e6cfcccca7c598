// Operations on the bits of integers and of strings.
#include "exec/functions/array_writer.h"
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/encodings/value_bytes.h"
#include "exec/functions/strings/sized_strings.h"

namespace howdah {
namespace {

using Text = std::string_view;

/// An address counts as its number.
bool is_any_integer(const Type& type) {
    return type.is_integer() || type.is_wide_integer() || type.id() == TypeId::ipv4 || type.id() == TypeId::ipv6;
}

/// Both integers are cast to one that is as wide as the wider, and signed if either is. `operation` sees them unsigned.
template <typename Operation>
BoundFunction bind_on_integers(const CallSite& call, Operation operation) {
    call.require(call.size() == 2 && is_any_integer(call.type(0)) && is_any_integer(call.type(1)));
    const std::size_t width = std::max(width_of(call.type(0)), width_of(call.type(1)));
    const Type result = Type::integer(call.type(0).is_signed() || call.type(1).is_signed(), width);
    return {.result = result, .parameters = {result, result}, .kernel = visit_width(width, [=]<typename T>() {
                                                                  return on_pair([=](const Vector& left,
                                                                                     const Vector& right) {
                                                                      return map_pairs<T, T>(left, right, operation);
                                                                  });
                                                              })};
}

template <typename Operation>
BoundFunction bitwise(const CallSite& call) {
    if (call.size() != 2 || call.type(0).id() != TypeId::fixed_string || call.type(0) != call.type(1)) {
        return bind_on_integers(call, Operation());
    }
    const auto combine = [size = call.type(0).fixed_length()](const Vector& left, const Vector& right) {
        return sized_strings(
            left.size(), [=](std::size_t /*row*/) { return size; },
            [&](std::size_t row, char* out) {
                std::ranges::transform(left.string_at(row), right.string_at(row), out, Operation());
            });
    };
    return {.result = call.type(0), .kernel = on_pair(combine)};
}

/// The eight bits from bit `position` on, counted from the highest of the first byte. Those outside are 0.
char bits_at(Text bytes, std::int64_t position) {
    const auto byte = [&](std::size_t i) { return i < bytes.size() ? static_cast<unsigned char>(bytes[i]) : 0; };
    return static_cast<char>((byte(position >> 3) << 8 | byte((position >> 3) + 1)) >> (8 - (position & 7)));
}

void write_bits(StringWriter& out, Text bytes, std::int64_t position, std::size_t size) {
    fill_rows(out.extend(size), size, [=](std::size_t i) { return bits_at(bytes, position + 8 * i); });
}

/// A String grows and shrinks with its bits, and a FixedString keeps its size.
template <bool Left, bool IsFixed>
void shift_bytes(StringWriter& out, Text bytes, std::uint64_t count) {
    const std::int64_t bits = std::min(count, 8 * bytes.size());
    const bool is_all_gone = count >= 8 * bytes.size();
    const std::int64_t added = IsFixed ? 0 : is_all_gone ? -std::ssize(bytes) : Left ? (bits + 7) / 8 : -(bits / 8);
    write_bits(out, bytes, (Left ? bits : -bits) - 8 * added, bytes.size() + added);
}

/// Throws on a negative count, which the cast to the result's type would hide.
BoundFunction refusing_negative_counts(const CallSite& call, BoundFunction function) {
    if (!call.type(1).is_signed()) {
        return function;
    }
    function.kernel = [shift = function.kernel, name = call.name(),
                       sign_bit = 8 * width_of(function.parameters[1]) - 1](Arguments arguments, std::size_t rows) {
        const Vector counts = convert_numbers(arguments[1], Physical::u128).flatten();
        if (std::ranges::any_of(std::span(counts.values<UInt128>(), rows),
                                [=](UInt128 count) { return (count >> sign_bit & 1) != 0; })) {
            throw Error(SqlState::invalid_parameter_value, "function {} cannot shift by a negative count", name);
        }
        return shift(arguments, rows);
    };
    function.may_throw = true;
    return function;
}

template <bool Left>
BoundFunction bind_unchecked_shift(const CallSite& call) {
    if (call.type(0).is_string()) {
        return keeping_fixed_length(call, call.type(0).id() == TypeId::fixed_string
                                              ? row_kernel<shift_bytes<Left, true>>(call)
                                              : row_kernel<shift_bytes<Left, false>>(call));
    }
    if (!Left && call.type(0).is_signed()) {
        return bind_on_integers(call, []<typename T>(T value, T count) -> T {
            return count < 8 * sizeof(T) ? static_cast<std::make_signed_t<T>>(value) >> count : 0;
        });
    }
    return bind_on_integers(call, []<typename T>(T value, T count) -> T {
        return count >= 8 * sizeof(T) ? 0 : Left ? value << count : value >> count;
    });
}

template <bool Left>
BoundFunction bind_shift(const CallSite& call) {
    return refusing_negative_counts(call, bind_unchecked_shift<Left>(call));
}

template <bool Left>
BoundFunction bind_rotate(const CallSite& call) {
    return bind_on_integers(call, []<typename T>(T value, T count) {
        return std::rotl(value, static_cast<int>(count % 128) * (Left ? 1 : -1));
    });
}

void bit_slice(StringWriter& out, Text bytes, std::int64_t offset, std::optional<std::int64_t> length) {
    const Int128 all = 8 * bytes.size();
    const Int128 start = offset > 0 ? offset - 1 : all + offset;
    const Int128 begin = std::clamp<Int128>(start, 0, all);
    const Int128 end = std::clamp<Int128>(!length ? all : *length >= 0 ? start + *length : all + *length, begin, all);
    const auto count = static_cast<std::size_t>(end - begin);
    write_bits(out, bytes, static_cast<std::int64_t>(begin), count / 8);
    if (count % 8 != 0) {
        out.append(static_cast<char>(bits_at(bytes, static_cast<std::int64_t>(end - count % 8)) & 0xFF00 >> count % 8));
    }
}

/// `operation` sees each value as the unsigned integer of its width, and gives a `Result`, or the same if that is void.
template <typename Result, typename Operation>
Kernel on_bits(const Type& type, Operation operation) {
    return visit_width(width_of(type), [=]<typename T>() {
        return on_first([=](const Vector& values) {
            return map_values<std::conditional_t<std::is_void_v<Result>, T, Result>, T>(values, operation);
        });
    });
}

template <typename Operation>
BoundFunction bind_on_integer(const CallSite& call, Operation operation) {
    call.require(call.size() == 1 && is_any_integer(call.type(0)));
    return {.result = Type::integer(call.type(0).is_signed(), width_of(call.type(0))),
            .kernel = on_bits<void>(call.type(0), operation)};
}

BoundFunction bind_bit_not(const CallSite& call) {
    if (call.type(0).id() == TypeId::fixed_string) {
        return same_size_kernel([](const Vector& texts) { return map_bytes(texts, std::bit_not<char>()); })(call);
    }
    return bind_on_integer(call, std::bit_not());
}

BoundFunction bind_byte_swap(const CallSite& call) {
    return bind_on_integer(call, [](auto value) { return swap_bytes(value) >> (128 - 8 * sizeof(value)); });
}

std::uint64_t count_differing_bits(Text left, std::optional<Text> other) noexcept {
    const Text right = other.value_or("");
    std::uint64_t count = 0;
    for (std::size_t i = 0; i < std::max(left.size(), right.size()); ++i) {
        count += std::popcount(
            static_cast<unsigned char>((i < left.size() ? left[i] : 0) ^ (i < right.size() ? right[i] : 0)));
    }
    return count;
}

BoundFunction bind_on_differing_bytes(const CallSite& call) {
    const BoundFunction function = row_kernel<count_differing_bits>(call);
    return call.type(0).id() == TypeId::fixed_string && call.type(0).fixed_length() < 8192
               ? followed_by_cast(function, TypeId::uint16, call.settings())
               : function;
}

Kernel count_bits(const Type& type) {
    return on_bits<std::uint8_t>(type, [](auto value) { return std::popcount(value); });
}

BoundFunction bind_bit_count(const CallSite& call) {
    call.require(call.size() == 1 &&
                 (call.type(0).is_string() || is_any_integer(call.type(0)) || call.type(0).is_float()));
    return call.type(0).is_string() ? bind_on_differing_bytes(call)
                                    : BoundFunction{.result = TypeId::uint8, .kernel = count_bits(call.type(0))};
}

BoundFunction bind_hamming_distance(const CallSite& call) {
    call.require_count(2);
    if (call.type(0).is_string()) {
        return bind_on_differing_bytes(call);
    }
    call.require(is_any_integer(call.type(0)) && is_any_integer(call.type(1)));
    const Type wide = Type::integer(false, std::max<std::size_t>({8, width_of(call.type(0)), width_of(call.type(1))}));
    return followed_by(call.bind_as("bitXor", {wide, wide}), TypeId::uint8,
                       [count = count_bits(wide)](const Vector& bits) { return count({&bits, 1}, bits.size()); });
}

template <bool All>
BoundFunction bind_bit_test(const CallSite& call) {
    call.require(call.size() > 1 && std::ranges::all_of(call.types(), &Type::is_integer));
    const auto test = [width = 8 * width_of(call.type(0)), name = call.name()](Arguments arguments, std::size_t rows) {
        const std::vector<Rows<std::uint64_t>> columns(arguments.begin(), arguments.end());
        return generate<bool>(rows, [&](std::size_t row) {
            std::uint64_t mask = 0;
            for (const auto& positions : std::span(columns).subspan(1)) {
                if (positions[row] >= width) {
                    throw Error(SqlState::invalid_parameter_value, "function {} takes positions from 0 to {} here",
                                name, width - 1);
                }
                mask |= std::uint64_t{1} << positions[row];
            }
            return All ? (columns[0][row] & mask) == mask : (columns[0][row] & mask) != 0;
        });
    };
    return {.result = TypeId::uint8,
            .parameters = std::vector<Type>(call.size(), TypeId::uint64),
            .kernel = test,
            .may_throw = true};
}

/// The positions of the bits that are set, or with `AsPowers` their values, in the argument's type.
template <bool AsPowers>
BoundFunction bind_set_bits(const CallSite& call) {
    call.require(call.size() == 1 && is_any_integer(call.type(0)));
    const Type element = AsPowers ? call.type(0) : TypeId::uint64;
    const auto list = [element, mask = ~UInt128{0} >> (128 - 8 * width_of(call.type(0)))](const Vector& numbers) {
        CountedVector<UInt128> items;
        SliceWriter slices;
        const Vector wide = convert_numbers(numbers, Physical::u128);
        for (std::size_t row = 0; row < numbers.size(); ++row) {
            for (UInt128 bits = Rows<UInt128>(wide)[row] & mask; bits != 0; bits &= bits - 1) {
                items.push_back(AsPowers ? bits & -bits : std::countr_zero(bits));
            }
            slices.end_row(items.size());
        }
        return slices.finish(convert_numbers(generate<UInt128>(items.size(), [&](std::size_t i) { return items[i]; }),
                                             element.physical())
                                 .with_type(element));
    };
    return {.result = Type::array(element), .kernel = on_first(list)};
}

BoundFunction bind_bitmask_to_list(const CallSite& call) {
    const BoundFunction powers = bind_set_bits<true>(call);
    const Vector comma = Vector::constant(TypeId::string, Value::string(","), 1);
    const InnerCall join("arrayStringConcat", {{powers.result}, {TypeId::string, comma}}, call.settings());
    return followed_by(powers, TypeId::string,
                       [=](const Vector& arrays) { return join({arrays, comma.repeat(0, arrays.size())}); });
}

}  // namespace

void register_bit_functions(FunctionRegistry& registry) {
    registry.add({.name = "bitAnd",
                  .takes = "two integers or FixedStrings",
                  .summary = "The bits that are set in both.",
                  .example = {"bitAnd(12, 10)", "8"},
                  .bind = bitwise<std::bit_and<>>});
    registry.add({.name = "bitOr",
                  .takes = "two integers or FixedStrings",
                  .summary = "The bits that are set in either.",
                  .example = {"bitOr(12, 10)", "14"},
                  .bind = bitwise<std::bit_or<>>});
    registry.add({.name = "bitXor",
                  .takes = "two integers or FixedStrings",
                  .summary = "The bits that are set in just one.",
                  .example = {"bitXor(12, 10)", "6"},
                  .bind = bitwise<std::bit_xor<>>});
    registry.add({.name = "bitNot",
                  .takes = "integer or FixedString",
                  .summary = "Flips every bit.",
                  .example = {"bitNot(1)", "254"},
                  .bind = bind_bit_not});
    registry.add({.name = "bitShiftLeft",
                  .takes = "integer or string, count",
                  .summary = "Shifts left, within the width of the wider argument. A String grows.",
                  .example = {"bitShiftLeft(3, 2)", "12"},
                  .bind = bind_shift<true>});
    registry.add({.name = "bitShiftRight",
                  .takes = "integer or string, count",
                  .summary = "Shifts right, keeping the sign.",
                  .example = {"bitShiftRight(-8, 1)", "-4"},
                  .bind = bind_shift<false>});
    registry.add({.name = "bitRotateLeft",
                  .takes = "integer, count",
                  .summary = "Rotates left, within the width of the wider argument.",
                  .example = {"bitRotateLeft(129, 1)", "3"},
                  .bind = bind_rotate<true>});
    registry.add({.name = "bitRotateRight",
                  .takes = "integer, count",
                  .summary = "Rotates right, within the width of the wider argument.",
                  .example = {"bitRotateRight(3, 1)", "129"},
                  .bind = bind_rotate<false>});
    registry.add({.name = "bitSlice",
                  .takes = "string, offset[, length]",
                  .summary = "As substring, in bits. Zeros fill the last byte.",
                  .example = {"bin(bitSlice('a', 2, 2))", "11000000"},
                  .bind = row_kernel<bit_slice>});
    registry.add({.name = "byteSwap",
                  .takes = "integer",
                  .summary = "The bytes in reverse order.",
                  .example = {"byteSwap(256)", "1"},
                  .bind = bind_byte_swap});
    registry.add({.name = "bitCount",
                  .takes = "number or string",
                  .summary = "Counts the bits that are set.",
                  .example = {"bitCount(-1)", "8"},
                  .bind = bind_bit_count});
    registry.add({.name = "bitHammingDistance",
                  .takes = "two integers or strings",
                  .summary = "Counts the bits that differ.",
                  .example = {"bitHammingDistance(12, 10)", "2"},
                  .bind = bind_hamming_distance});
    registry.add({.name = "bitTest",
                  .aliases = {"bitTestAll"},
                  .takes = "integer, position, ...",
                  .summary = "Whether the bits at all these positions, counted from 0, are set.",
                  .example = {"bitTest(4, 2)", "1"},
                  .bind = bind_bit_test<true>});
    registry.add({.name = "bitTestAny",
                  .takes = "integer, position, ...",
                  .summary = "Whether the bit at any of these positions is set.",
                  .example = {"bitTestAny(4, 0, 2)", "1"},
                  .bind = bind_bit_test<false>});
    registry.add({.name = "bitPositionsToArray",
                  .takes = "integer",
                  .summary = "The positions of the bits that are set.",
                  .example = {"bitPositionsToArray(5)", "[0,2]"},
                  .bind = bind_set_bits<false>});
    registry.add({.name = "bitmaskToArray",
                  .takes = "integer",
                  .summary = "The powers of two that add up to it.",
                  .example = {"bitmaskToArray(5)", "[1,4]"},
                  .bind = bind_set_bits<true>});
    registry.add({.name = "bitmaskToList",
                  .takes = "integer",
                  .summary = "The same, between commas.",
                  .example = {"bitmaskToList(5)", "1,4"},
                  .bind = bind_bitmask_to_list});
}

}  // namespace howdah
