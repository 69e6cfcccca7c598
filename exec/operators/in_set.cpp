// `IN`, as a function over a KeyIndex of its members.
#include "exec/expression.h"
#include "exec/operators/key_index.h"

namespace howdah {
namespace {

Vector test_membership(const KeyIndex& index, std::span<const Vector> values, std::size_t rows, const Type& type) {
    CountedVector<std::uint32_t> keys(rows);
    index.find(values, rows, keys.data());
    Vector result = Vector::allocate(type, rows);
    std::uint8_t* __restrict is_member = result.mutable_values<std::uint8_t>();
    for (std::size_t row = 0; row < rows; ++row) {
        is_member[row] = static_cast<std::uint8_t>(keys[row] != KeyIndex::not_found);
    }
    return result;
}

}  // namespace

ExpressionPointer make_in_set(Expressions values, std::vector<Vector> members) {
    const Type predicate = Type(TypeId::uint8).marked(TypeMark::predicate);
    const auto index = std::make_shared<const KeyIndex>(members, members.front().size());

    BoundFunction function{.name = "in", .handles_nulls = values.size() > 1};
    function.result = predicate.nullable(values.size() == 1 && values.front()->type.is_nullable());
    function.kernel = [index, predicate](std::span<const Vector> arguments, std::size_t rows) {
        return test_membership(*index, arguments, rows, predicate);
    };
    for (const ExpressionPointer& value : values) {
        function.parameters.push_back(value->type);
    }

    Expression call = *make_call(std::make_shared<const BoundFunction>(std::move(function)), std::move(values), {});
    if (!call.is_constant()) {
        call.members = std::make_shared<const std::vector<Vector>>(std::move(members));
    }
    return std::make_shared<const Expression>(std::move(call));
}

}  // namespace howdah
