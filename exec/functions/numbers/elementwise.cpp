// Arithmetic on each field of tuples and on each element of arrays.
#include "exec/functions/array_writer.h"
#include "exec/functions/numbers/arithmetic.h"

namespace howdah {
namespace {

bool is_tuple(const Type& type) {
    return type.id() == TypeId::tuple;
}

bool is_array(const Type& type) {
    return type.id() == TypeId::array;
}

/// An argument that is no tuple goes with every field.
BoundFunction bind_on_fields(const CallSite& call, std::string_view operation) {
    const std::size_t size = call.type(is_tuple(call.type(0)) ? 0 : 1).fields().size();
    std::vector<InnerCall> calls;
    std::vector<Type> results;
    for (std::size_t i = 0; i < size; ++i) {
        std::vector<Argument> arguments;
        for (const Argument& argument : call.arguments()) {
            call.require(!is_tuple(argument.type) || argument.type.fields().size() == size);
            arguments.push_back({is_tuple(argument.type) ? argument.type.fields()[i] : argument.type});
        }
        results.push_back(calls.emplace_back(operation, arguments, call.settings()).result());
    }
    const Type result = Type::tuple(results);
    const auto compute = [calls, result](Arguments arguments, std::size_t rows) {
        std::vector<Vector> fields;
        for (const InnerCall& each : calls) {
            std::vector<Vector> operands;
            for (const Vector& argument : arguments) {
                operands.push_back(is_tuple(argument.type()) ? field_of(argument, fields.size()) : argument);
            }
            fields.push_back(each(std::move(operands)).flatten());
        }
        return Vector::from_fields(result, rows, std::move(fields));
    };
    return {.result = result, .kernel = compute, .may_throw = std::ranges::any_of(calls, &InnerCall::may_throw)};
}

/// The elements of `values`, or its values, one for each element of `shape`, which has no gaps.
Vector spread_over(const Vector& shape, const Vector& values) {
    const std::span slices(shape.values<Slice>(), shape.size());
    if (is_array(values.type())) {
        const Vector arrays = without_gaps(values);
        if (!std::ranges::equal(slices, std::span(arrays.values<Slice>(), arrays.size()), {}, &Slice::size,
                                &Slice::size)) {
            throw Error(SqlState::array_subscript_error, "arithmetic on arrays needs arrays of one length");
        }
        return arrays.elements();
    }
    if (values.is_constant()) {
        return values.repeat(0, shape.elements().size());
    }
    CountedVector<std::uint32_t> rows;
    for (std::uint32_t row = 0; row < slices.size(); ++row) {
        rows.insert(rows.end(), slices[row].size, row);
    }
    return values.take(rows);
}

BoundFunction bind_on_elements(const CallSite& call, std::string_view operation) {
    std::vector<Argument> arguments;
    for (const Type& type : call.types()) {
        arguments.push_back({is_array(type) ? type.element() : type});
    }
    const InnerCall each(operation, arguments, call.settings());
    const auto compute = [each, leader = is_array(call.type(0)) ? 0 : 1](Arguments values, std::size_t /*rows*/) {
        const Vector shape = without_gaps(values[leader]);
        std::vector<Vector> operands;
        std::ranges::transform(values, std::back_inserter(operands),
                               [&](const Vector& value) { return spread_over(shape, value); });
        return with_elements(shape, each(std::move(operands)).flatten());
    };
    return {.result = Type::array(each.result()), .kernel = compute, .may_throw = true};
}

/// Adds up the fields of the tuples that `function` gives.
BoundFunction summed(const CallSite& call, const BoundFunction& function) {
    const std::span<const Type> fields = function.result.fields();
    call.require(!fields.empty());
    std::vector<InnerCall> sums;
    Type result = fields[0];
    for (const Type& field : fields.subspan(1)) {
        result = sums.emplace_back("plus", std::vector<Argument>{{result}, {field}}, call.settings()).result();
    }
    BoundFunction total = followed_by(function, result, [sums](const Vector& tuples) {
        Vector sum = field_of(tuples, 0);
        for (std::size_t i = 0; i < sums.size(); ++i) {
            sum = sums[i]({sum, field_of(tuples, i + 1)});
        }
        return sum;
    });
    total.may_throw = total.may_throw || std::ranges::any_of(sums, &InnerCall::may_throw);
    return total;
}

}  // namespace

std::optional<BoundFunction> bind_elementwise(const CallSite& call) {
    const std::vector<Type> types = call.types();
    const bool has_arrays = std::ranges::any_of(types, is_array);
    if (!has_arrays && std::ranges::none_of(types, is_tuple)) {
        return std::nullopt;
    }
    const std::string& name = call.name();
    const bool are_alike = std::ranges::all_of(types, has_arrays ? is_array : is_tuple);
    if (name == "plus" || name == "minus" || name == "negate") {
        call.require(are_alike);
    } else if (are_alike && !has_arrays && name == "multiply") {
        return summed(call, bind_on_fields(call, name));
    } else {
        call.require(types.size() == 2 &&
                     (types[1].is_number() || (types[0].is_number() && (has_arrays || name == "multiply")) ||
                      (are_alike && !has_arrays && name != "divide")));
    }
    return has_arrays ? bind_on_elements(call, name) : bind_on_fields(call, name);
}

}  // namespace howdah
