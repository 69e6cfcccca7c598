// Making tuples and maps, and taking them apart.
#include "exec/functions/array_writer.h"
#include "exec/functions/kernel.h"

namespace howdah {
namespace {

Vector tuples_of(const Type& type, Arguments fields, std::size_t rows) {
    std::vector<Vector> flat;
    std::ranges::transform(fields, std::back_inserter(flat), &Vector::flatten);
    return Vector::from_fields(type, rows, std::move(flat));
}

BoundFunction bind_tuple(const CallSite& call) {
    const Type result = Type::tuple(call.types());
    return {.result = result,
            .kernel = [result](Arguments arguments, std::size_t rows) { return tuples_of(result, arguments, rows); }};
}

BoundFunction bind_tuple_element(const CallSite& call) {
    const Type& tuple = call.type(0);
    call.require(call.size() == 2 && tuple.id() == TypeId::tuple);
    const std::span<const std::string> names = tuple.field_names();
    const bool by_name = call.type(1).is_string();
    const std::size_t index =
        by_name ? std::ranges::find(names, call.constant_string(1)) - names.begin() : call.constant_integer(1) - 1;
    if (index >= (by_name ? names.size() : tuple.fields().size())) {
        throw Error(SqlState::undefined_column, "type {} has no element {}", tuple.name(),
                    by_name ? '"' + call.constant_string(1) + '"' : std::to_string(call.constant_integer(1)));
    }
    return {.result = tuple.fields()[index],
            .kernel = on_first([index](const Vector& tuples) { return field_of(tuples, index); })};
}

BoundFunction bind_map(const CallSite& call) {
    call.require(call.size() % 2 == 0);
    std::array<std::vector<Type>, 2> given;
    for (std::size_t i = 0; i < call.size(); ++i) {
        given[i % 2].push_back(call.type(i));
    }
    BoundFunction function = {.result = Type::map(call.common_type_of(given[0]), call.common_type_of(given[1]))};
    const Type entry = function.result.element();
    for (std::size_t i = 0; i < call.size(); ++i) {
        function.parameters.push_back(entry.fields()[i % 2]);
    }
    function.kernel = [entry](Arguments arguments, std::size_t rows) {
        std::vector<Vector> entries;
        for (std::size_t i = 0; i < arguments.size(); i += 2) {
            entries.push_back(tuples_of(entry, arguments.subspan(i, 2), rows));
        }
        return arrays_of(entry, entries, rows);
    };
    return function;
}

template <std::size_t Field>
BoundFunction bind_map_part(const CallSite& call) {
    call.require(call.size() == 1 && call.type(0).id() == TypeId::map);
    return {
        .result = Type::array(call.type(0).element().fields()[Field]),
        .kernel = on_first([](const Vector& maps) { return with_elements(maps, maps.elements().fields()[Field]); })};
}

}  // namespace

void register_tuple_functions(FunctionRegistry& registry) {
    registry.add({.name = "tuple",
                  .takes = "value, ...",
                  .summary = "`(a, b)`.",
                  .example = {"tuple(1, 'a')", "(1,'a')"},
                  .bind = bind_tuple,
                  .handles_nulls = true});
    registry.add({.name = "tupleElement",
                  .takes = "tuple, position or name",
                  .summary = "`t.1` or `t.name`.",
                  .example = {"tupleElement((1, 'a'), 2)", "a"},
                  .bind = bind_tuple_element});
    registry.add({.name = "map",
                  .takes = "key, value, ...",
                  .summary = "A map of these pairs.",
                  .example = {"map('a', 1)", "{'a':1}"},
                  .bind = bind_map,
                  .handles_nulls = true});
    registry.add({.name = "mapKeys",
                  .takes = "map",
                  .summary = "The keys, as an array.",
                  .example = {"mapKeys(map('a', 1))", "['a']"},
                  .bind = bind_map_part<0>});
    registry.add({.name = "mapValues",
                  .takes = "map",
                  .summary = "The values, as an array.",
                  .example = {"mapValues(map('a', 1))", "[1]"},
                  .bind = bind_map_part<1>});
}

}  // namespace howdah
