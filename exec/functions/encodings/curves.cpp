// Curves that fill space: one number for a point, such that near points mostly get near numbers.
#include "exec/functions/row_kernel.h"

namespace howdah {
namespace {

using Word = std::uint64_t;
using Point = std::array<Word, 8>;

/// With a tuple as its first argument, a call scales each coordinate by that tuple's field.
std::vector<Word> scales_of(const CallSite& call, Word least, Word most) {
    call.require(call.is_constant(0) && std::ranges::all_of(call.type(0).fields(), &Type::is_integer));
    std::vector<Word> scales;
    for (const Vector& field : call.argument(0).constant->fields()) {
        call.require(!field.is_null(0));
        scales.push_back(field.value_at(0).as_integer());
        call.require(scales.back() >= least && scales.back() <= most);
    }
    return scales;
}

/// Moves bit i to bit `i * stride`, and back.
class BitSpreader {
public:
    explicit BitSpreader(std::size_t stride) : stride_(stride) {
        for (std::size_t byte = 0; byte < spread_bytes_.size(); ++byte) {
            for (std::size_t bit = 0; bit < 8; ++bit) {
                spread_bytes_[byte] |= (byte >> bit & 1) << bit * stride;
            }
        }
    }

    Word spread(Word value) const {
        value &= UINT64_MAX >> (64 - 64 / stride_);
        Word result = 0;
        for (std::size_t shift = 0; value != 0; shift += 8 * stride_, value >>= 8) {
            result |= spread_bytes_[value & 0xFF] << shift;
        }
        return result;
    }

    Word gather(Word code) const {
        Word value = 0;
        for (std::size_t bit = 0; code != 0 && bit < 64 / stride_; ++bit, code >>= stride_) {
            value |= (code & 1) << bit;
        }
        return value;
    }

private:
    std::size_t stride_;
    std::array<Word, 256> spread_bytes_ = {};
};

const BitSpreader& spreader(std::size_t stride) {
    static const auto all = std::to_array({BitSpreader(1), BitSpreader(2), BitSpreader(3), BitSpreader(4),
                                           BitSpreader(5), BitSpreader(6), BitSpreader(7), BitSpreader(8)});
    return all[stride - 1];
}

/// Morton's curve takes a bit of each coordinate in turn. A scale spreads a coordinate's bits first.
struct Morton {
    static constexpr std::size_t most_dimensions = 8;
    static constexpr Word plain_scale = 1;
    static constexpr Word largest_scale = 8;

    static Word encode(Point point, std::span<const Word> scales) {
        Word code = 0;
        for (std::size_t i = 0; i < scales.size(); ++i) {
            code |= spreader(scales.size())
                        .spread(scales[i] == 1 ? point[i] : spreader(scales[i]).spread(point[i]) << (scales[i] - 1))
                    << i;
        }
        return code;
    }

    static Point decode(Word code, std::span<const Word> scales) {
        Point point = {};
        for (std::size_t i = 0; i < scales.size(); ++i) {
            point[i] = spreader(scales[i]).gather(spreader(scales.size()).gather(code >> i) >> (scales[i] - 1));
        }
        return point;
    }
};

/// Hilbert's curve never jumps. A scale shifts a coordinate left first.
struct Hilbert {
    static constexpr std::size_t most_dimensions = 2;
    static constexpr Word plain_scale = 0;
    static constexpr Word largest_scale = 32;

    /// Turns the quadrant of side `side` so that its curve joins those of its neighbours.
    static void turn(Word side, Word& x, Word& y, bool is_right, bool is_up) {
        if (!is_up) {
            x = is_right ? side - 1 - x : x;
            y = is_right ? side - 1 - y : y;
            std::swap(x, y);
        }
    }

    static Word encode(Point point, std::span<const Word> scales) {
        Word x = point[0] << scales[0];
        if (scales.size() == 1) {
            return x;
        }
        Word y = std::exchange(x, point[1] << scales[1]);  // ClickHouse's curve is the mirror image of the usual one.
        Word code = 0;
        for (Word side = (x | y) >> 32 == 0 ? Word{1} << 31 : 0; side > 0; side /= 2) {
            const bool is_right = (x & side) != 0;
            const bool is_up = (y & side) != 0;
            code += side * side * ((is_right ? 3 : 0) ^ (is_up ? 1 : 0));
            turn(side, x, y, is_right, is_up);
        }
        return code;
    }

    static Point decode(Word code, std::span<const Word> scales) {
        if (scales.size() == 1) {
            return {code >> scales[0]};
        }
        Word x = 0;
        Word y = 0;
        for (Word side = 1; side <= UINT32_MAX; side *= 2, code /= 4) {
            const bool is_right = (code & 2) != 0;
            const bool is_up = ((code & 1) != 0) != is_right;
            turn(side, x, y, is_right, is_up);
            x += is_right ? side : 0;
            y += is_up ? side : 0;
        }
        return {y >> scales[0], x >> scales[1]};
    }
};

bool is_unsigned(const Type& type) {
    return type.is_integer() && !type.is_signed();
}

template <typename Curve>
BoundFunction bind_encode(const CallSite& call) {
    const std::size_t first = call.type(0).id() == TypeId::tuple ? 1 : 0;
    const auto scales = first == 1 ? scales_of(call, Curve::plain_scale, Curve::largest_scale)
                                   : std::vector(call.size(), Curve::plain_scale);
    std::vector<Type> parameters = call.types();
    const auto coordinates = std::span(parameters).subspan(first);
    call.require(!scales.empty() && scales.size() == coordinates.size() && scales.size() <= Curve::most_dimensions &&
                 std::ranges::all_of(coordinates, is_unsigned));
    std::ranges::fill(coordinates, TypeId::uint64);
    const auto encode = [=](Arguments arguments, std::size_t rows) {
        const std::vector<Rows<Word>> columns(arguments.begin() + first, arguments.end());
        return generate<Word>(rows, [&](std::size_t row) {
            Point point = {};
            std::ranges::transform(columns, point.begin(), [row](const auto& column) { return column[row]; });
            return Curve::encode(point, scales);
        });
    };
    return {.result = TypeId::uint64, .parameters = parameters, .kernel = encode};
}

template <typename Curve>
BoundFunction bind_decode(const CallSite& call) {
    call.require(call.size() == 2 && is_unsigned(call.type(1)));
    const auto scales = call.type(0).id() == TypeId::tuple
                            ? scales_of(call, Curve::plain_scale, Curve::largest_scale)
                            : std::vector(std::clamp<std::int64_t>(call.constant_integer(0), 0, 9), Curve::plain_scale);
    call.require(!scales.empty() && scales.size() <= Curve::most_dimensions);
    const Type result = Type::tuple(std::vector<Type>(scales.size(), TypeId::uint64));
    const auto decode = [=](const Vector& /*scales*/, const Vector& codes) {
        std::vector<Vector> fields(scales.size());
        std::ranges::generate(fields, [&] { return Vector::allocate(TypeId::uint64, codes.size()); });
        for (std::size_t row = 0; row < codes.size(); ++row) {
            const Point point = Curve::decode(Rows<Word>(codes)[row], scales);
            for (std::size_t i = 0; i < fields.size(); ++i) {
                fields[i].mutable_values<Word>()[row] = point[i];
            }
        }
        return Vector::from_fields(result, codes.size(), std::move(fields));
    };
    return {.result = result, .parameters = {call.type(0), TypeId::uint64}, .kernel = on_pair(decode)};
}

}  // namespace

void register_curve_functions(FunctionRegistry& registry) {
    registry.add({.name = "mortonEncode",
                  .takes = "[tuple of scales, ]unsigned integer, ...",
                  .summary = "Interleaves the bits of up to eight coordinates.",
                  .example = {"mortonEncode(1, 2, 3)", "53"},
                  .bind = bind_encode<Morton>});
    registry.add({.name = "mortonDecode",
                  .takes = "dimensions or tuple of scales, code",
                  .summary = "Undoes mortonEncode.",
                  .example = {"mortonDecode(3, 53)", "(1,2,3)"},
                  .bind = bind_decode<Morton>});
    registry.add({.name = "hilbertEncode",
                  .takes = "[tuple of shifts, ]unsigned integer[, unsigned integer]",
                  .summary = "The place of a point on Hilbert's curve.",
                  .example = {"hilbertEncode(3, 4)", "31"},
                  .bind = bind_encode<Hilbert>});
    registry.add({.name = "hilbertDecode",
                  .takes = "dimensions or tuple of shifts, code",
                  .summary = "Undoes hilbertEncode.",
                  .example = {"hilbertDecode(2, 31)", "(3,4)"},
                  .bind = bind_decode<Hilbert>});
}

}  // namespace howdah
