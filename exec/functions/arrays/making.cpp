// Making arrays from values and from other arrays.
#include "exec/functions/arrays/elements.h"

namespace howdah {
namespace {

BoundFunction bind_array(const CallSite& call) {
    const Type element = element_type_for(call, call.types());
    return {.result = Type::array(element),
            .parameters = std::vector(call.size(), element),
            .kernel = [element](Arguments arguments, std::size_t rows) { return arrays_of(element, arguments, rows); }};
}

BoundFunction bind_range(const CallSite& call) {
    call.require_count(1, 3);
    std::vector<Type> types = call.types();
    std::ranges::replace(types, Type(TypeId::ipv4), Type(TypeId::uint32));
    const Type element = call.common_type_of(types).bare();
    call.require(element.is_integer());
    return {.result = Type::array(element),
            .parameters = std::vector(call.size(), Type::integer(element.is_signed(), 8)),
            .kernel = [element](Arguments arguments,
                                std::size_t rows) { return integer_ranges(arguments, rows, element.physical()); },
            .may_throw = true};
}

BoundFunction bind_with_constant(const CallSite& call) {
    call.require(call.size() == 2 && call.type(0).is_integer() && !call.type(0).is_nullable());
    const auto repeat = [](const Vector& counts, const Vector& values) {
        const Rows<Int128> sizes(counts);
        UInt128 total = 0;
        for (std::size_t row = 0; row < counts.size(); ++row) {
            if (sizes[row] < 0) {
                throw Error(SqlState::invalid_parameter_value, "the size of arrayWithConstant must not be negative");
            }
            check_element_count(total += sizes[row]);
        }
        ArrayWriter writer;
        for (std::size_t row = 0; row < counts.size(); ++row) {
            writer.repeat(row, sizes[row]);
            writer.end_row();
        }
        return writer.finish(values);
    };
    return {.result = Type::array(call.type(1).low_cardinality(false)),
            .parameters = {type_storing<Int128>()},
            .kernel = on_pair(repeat),
            .may_throw = true};
}

BoundFunction bind_enumerate(const CallSite& call) {
    call.require(call.size() == 1 && call.type(0).id() == TypeId::array);
    return {.result = Type::array(TypeId::uint32),
            .kernel = on_first([](const Vector& arrays) {
                const Vector dense = without_gaps(arrays);
                Vector numbers = Vector::allocate(TypeId::uint32, dense.elements().size());
                for (const Slice slice : slices_of(dense)) {
                    fill_run(numbers.mutable_values<std::uint32_t>() + slice.begin, slice.size, 1, 1);
                }
                return with_elements(dense, numbers);
            })};
}

BindFunction concatenation(TypeId container) {
    return [container](const CallSite& call) -> BoundFunction {
        const Type result = call.common_type_of(call.types());
        call.require(result.id() == container);
        return {.result = result,
                .parameters = std::vector(call.size(), result),
                .kernel = [](Arguments arguments, std::size_t /*rows*/) { return joined(arguments); }};
    };
}

Vector zip(Arguments arguments, std::size_t rows) {
    if (arguments.empty()) {
        return Vector::defaults(Type::array(Type::tuple({})), rows);
    }
    const std::vector<Vector> dense = aligned(arguments, "arrayZip");
    return with_elements(dense[0], tuples_of(elements_of(dense), dense[0].elements().size()));
}

Vector zip_unaligned(Arguments arguments, std::size_t rows) {
    SliceWriter slices;
    std::vector<Positions> sources(arguments.size());
    std::size_t total = 0;
    for (std::size_t row = 0; row < rows; ++row) {
        std::uint32_t longest = 0;
        for (const Vector& arrays : arguments) {
            longest = std::max(longest, Rows<Slice>(arrays)[row].size);
        }
        slices.end_row(total += longest);
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            std::ranges::copy(positions_in(Rows<Slice>(arguments[i])[row]), std::back_inserter(sources[i]));
            sources[i].resize(total, missing_row);
        }
    }
    std::vector<Vector> fields;
    for (const Vector& arrays : arguments) {
        const Vector& elements = arrays.elements();
        fields.push_back(take_or_default(elements.with_type(elements.type().nullable()), sources[fields.size()]));
    }
    return slices.finish(tuples_of(std::move(fields), total));
}

BindFunction zipping(bool pads) {
    return [pads](const CallSite& call) -> BoundFunction {
        std::vector<Type> fields;
        for (std::size_t i = 0; i < call.size(); ++i) {
            const Type element = array_argument(call, i).element().low_cardinality(false);
            fields.push_back(pads ? element.nullable() : element);
        }
        return {.result = Type::array(Type::tuple(fields)), .kernel = pads ? zip_unaligned : zip, .may_throw = true};
    };
}

Vector flatten_levels(const Vector& arrays) {
    Vector flat = without_gaps(arrays);
    while (flat.elements().type().id() == TypeId::array) {
        const Vector inner = without_gaps(flat.elements());
        flat = arrays_from(slices_below(slices_of(flat), inner), inner.elements());
    }
    return flat;
}

BoundFunction bind_flatten(const CallSite& call) {
    call.require_count(1);
    Type result = array_argument(call, 0);
    while (result.element().id() == TypeId::array) {
        result = Type(result.element());
    }
    return {.result = result, .kernel = on_first(flatten_levels), .may_throw = true};
}

Vector shingles(const Vector& arrays, const Vector& lengths) {
    CountedVector<Slice> windows;
    SliceWriter rows;
    for (std::size_t row = 0; row < arrays.size(); ++row) {
        const Slice slice = Rows<Slice>(arrays)[row];
        const std::int64_t length = Rows<std::int64_t>(lengths)[row];
        if (length < 1 || length > slice.size) {
            throw Error(SqlState::invalid_parameter_value,
                        "the length of arrayShingles must be from 1 to the array's size {}, not {}", slice.size,
                        length);
        }
        check_element_count(UInt128(slice.size - length + 1) * length);
        for (std::uint32_t start = 0; start + length <= slice.size; ++start) {
            windows.push_back({slice.begin + start, static_cast<std::uint32_t>(length)});
        }
        rows.end_row(windows.size());
    }
    return rows.finish(arrays_from(std::move(windows), arrays.elements()));
}

BoundFunction bind_shingles(const CallSite& call) {
    call.require(call.size() == 2 && call.type(1).is_integer());
    return {.result = Type::array(array_argument(call, 0)),
            .parameters = {call.type(0), TypeId::int64},
            .kernel = on_pair(shingles),
            .may_throw = true};
}

void register_empty_arrays(FunctionRegistry& registry) {
    for (const Type element :
         {TypeId::uint8, TypeId::uint16, TypeId::uint32, TypeId::uint64, TypeId::int8, TypeId::int16, TypeId::int32,
          TypeId::int64, TypeId::float32, TypeId::float64, TypeId::date, TypeId::date_time, TypeId::string}) {
        const std::string name = "emptyArray" + element.name();
        registry.add({.name = name,
                      .summary = "An empty array of " + element.name() + ".",
                      .example = {name + "()", "[]"},
                      .bind = [element](const CallSite& call) {
                          call.require_count(0);
                          return always(Type::array(element), Value::list({}));
                      }});
    }
}

}  // namespace

void register_array_making_functions(FunctionRegistry& registry) {
    registry.add({.name = "array",
                  .takes = "value, ...",
                  .summary = "`[a, b]`: an array of the type that holds all the values.",
                  .example = {"array(1, 300)", "[1,300]"},
                  .bind = bind_array,
                  .handles_nulls = true});
    registry.add({.name = "range",
                  .takes = "[start, ]end[, step]",
                  .summary = "The integers from the start, or 0, up to but without the end.",
                  .example = {"range(1, 7, 2)", "[1,3,5]"},
                  .bind = bind_range});
    registry.add({.name = "arrayWithConstant",
                  .takes = "size, value",
                  .summary = "The value, repeated.",
                  .example = {"arrayWithConstant(2, 'a')", "['a','a']"},
                  .bind = bind_with_constant,
                  .handles_nulls = true});
    registry.add({.name = "arrayEnumerate",
                  .takes = "array",
                  .summary = "The positions of the elements.",
                  .example = {"arrayEnumerate(['a', 'b'])", "[1,2]"},
                  .bind = bind_enumerate});
    registry.add({.name = "arrayConcat",
                  .takes = "array, ...",
                  .summary = "Joins arrays.",
                  .example = {"arrayConcat([1], [2, 3])", "[1,2,3]"},
                  .bind = concatenation(TypeId::array)});
    registry.add({.name = "mapConcat",
                  .takes = "map, ...",
                  .summary = "Joins maps. Of equal keys, a lookup finds the first.",
                  .example = {"mapConcat(map('a', 1), map('b', 2))", "{'a':1,'b':2}"},
                  .bind = concatenation(TypeId::map)});
    registry.add({.name = "arrayZip",
                  .takes = "array, ...",
                  .summary = "Tuples of the elements at each position of arrays of equal sizes.",
                  .example = {"arrayZip([1, 2], ['a', 'b'])", "[(1,'a'),(2,'b')]"},
                  .bind = zipping(false)});
    registry.add({.name = "arrayZipUnaligned",
                  .takes = "array, ...",
                  .summary = "As arrayZip, with NULL where an array is too short.",
                  .example = {"arrayZipUnaligned([1, 2], ['a'])", "[(1,'a'),(2,NULL)]"},
                  .bind = zipping(true)});
    registry.add({.name = "arrayFlatten",
                  .aliases = {"flatten"},
                  .takes = "array",
                  .summary = "The elements of arrays within arrays, to any depth.",
                  .example = {"arrayFlatten([[1], [2, 3]])", "[1,2,3]"},
                  .bind = bind_flatten});
    registry.add({.name = "arrayShingles",
                  .takes = "array, length",
                  .summary = "Each run of that many neighbours.",
                  .example = {"arrayShingles([1, 2, 3], 2)", "[[1,2],[2,3]]"},
                  .bind = bind_shingles});
    register_empty_arrays(registry);
}

}  // namespace howdah
