#include "exec/aggregates/families/numerics.h"

#include "core/big_decimal.h"
#include "exec/aggregates/combinators.h"
#include "exec/aggregates/object_states.h"

namespace howdah {
namespace {

class NumericSums : public ObjectStates<BigDecimal> {
public:
    void add(std::span<const Vector> arguments, const Groups& groups) override {
        groups.for_each_row([&](std::uint32_t group, std::size_t row) {
            merge_one(states_[group], BigDecimal::unpack(arguments[0].string_at(row)));
        });
    }

    Vector results(Selection groups) const override {
        VectorBuilder sums(TypeId::numeric);
        for (const std::uint32_t group : groups) {
            sums.append_string(states_[group].pack());
        }
        return sums.finish();
    }

private:
    void merge_one(BigDecimal& sum, const BigDecimal& other) const override { sum = sum + other; }
    void write(const BigDecimal& sum, ByteWriter& out) const override { out.write_string(sum.text()); }
    void read_into(BigDecimal& sum, ByteReader& in) const override {
        const std::optional<BigDecimal> other = BigDecimal::parse(in.read_string());
        if (!other) {
            throw Error(SqlState::invalid_binary_representation, "the state of a sum of numerics is malformed");
        }
        merge_one(sum, *other);
    }
};

Vector squares_of(const Vector& numerics) {
    VectorBuilder squares(TypeId::numeric);
    for (std::size_t row = 0; row < numerics.size(); ++row) {
        const BigDecimal number = BigDecimal::unpack(numerics.string_at(row));
        squares.append_string((number * number).pack());
    }
    return squares.finish();
}

BigDecimal number_of(const Value& value, unsigned scale = 0) {
    return value.is_string() ? BigDecimal::unpack(value.as_string()) : BigDecimal::of(value.as_integer(), scale);
}

}  // namespace

Aggregator summing_numerics() {
    return aggregator_of<NumericSums>(TypeId::numeric);
}

Aggregator averaging_exactly(const Aggregator& sum) {
    const Aggregator totals = side_by_side({{sum, {0}}, {building_block("count", {}), {}}});
    return changing_values(totals, TypeId::numeric, [scale = sum.result.scale()](const Value& results) {
        const BigDecimal count = BigDecimal::of(std::max<Int128>(results.as_list()[1].as_integer(), 1));
        return Value::string((number_of(results.as_list()[0], scale) / count).pack());
    });
}

Aggregator exact_spread(bool is_of_sample, bool takes_root) {
    const Aggregator totals = preparing(
        side_by_side({{building_block("count", {}), {}}, {summing_numerics(), {0}}, {summing_numerics(), {1}}}),
        [](std::span<const Vector> arguments) { return std::vector{arguments[0], squares_of(arguments[0])}; });
    return changing_values(totals, Type(TypeId::numeric).nullable(), [=](const Value& results) {
        const Int128 count = results.as_list()[0].as_integer();
        const BigDecimal sum = number_of(results.as_list()[1]);
        const BigDecimal divisor = BigDecimal::of(count) * BigDecimal::of(is_of_sample ? count - 1 : count);
        const BigDecimal dividend = BigDecimal::of(count) * number_of(results.as_list()[2]) - sum * sum;
        if (divisor.sign() == 0) {
            return Value();
        }
        const BigDecimal variance = dividend.sign() == 0 ? BigDecimal() : dividend / divisor;
        return Value::string((takes_root ? variance.square_root(variance.scale()) : variance).pack());
    });
}

}  // namespace howdah
