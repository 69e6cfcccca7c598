// `row_kernel<function>` makes a SQL function of a plain C++ function of one row, by reading its signature:
//
//     Parameter                     Takes                          Result              Gives
//     std::string_view              a string, or an Enum's name    bool                a predicate
//     double                        any number                     Count               a UInt64 that travels as int8
//     an integer type               any integer, cast to it        a number            its SQL type
//     std::optional<T>, at the end  T or nothing                   std::string_view    a part of an argument
//     StringWriter&, first          nothing                        void                what was written
//
// A function that is not `noexcept` is taken to fail on some values.
#pragma once
#include <optional>
#include <utility>

#include "exec/functions/kernel.h"
#include "exec/functions/string_writer.h"

namespace howdah {

/// A length or a position.
enum class Count : std::uint64_t {};

/// The type that argument `index` is cast to for a parameter of type `wanted`. Refuses the call if it is unlike it.
Type row_parameter(const CallSite& call, std::size_t index, const Type& wanted);

template <typename T>
struct RowArgument : Rows<T> {
    using Stored = T;
    static constexpr bool is_required = true;

    RowArgument(Arguments arguments, std::size_t index) : Rows<T>(arguments[index]) {}
};

template <typename T>
struct RowArgument<std::optional<T>> {
    using Stored = T;
    static constexpr bool is_required = false;

    RowArgument(Arguments arguments, std::size_t index) {
        if (index < arguments.size()) {
            rows.emplace(arguments[index]);
        }
    }
    std::optional<T> operator[](std::size_t row) const { return rows ? std::optional((*rows)[row]) : std::nullopt; }

    std::optional<Rows<T>> rows;
};

/// Calls `use` with a RowArgument for each parameter.
template <typename... Parameters, typename Use>
Vector with_row_arguments(Arguments arguments, Use use) {
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
        return use(RowArgument<Parameters>(arguments, Index)...);
    }(std::index_sequence_for<Parameters...>());
}

template <typename... Parameters>
std::vector<Type> row_parameters(const CallSite& call) {
    call.require_count((0 + ... + RowArgument<Parameters>::is_required), sizeof...(Parameters));
    std::vector<Type> types = {type_storing<typename RowArgument<Parameters>::Stored>()...};
    types.resize(call.size());
    for (std::size_t i = 0; i < types.size(); ++i) {
        types[i] = row_parameter(call, i, types[i]);
    }
    return types;
}

template <auto Function, typename Result, typename... Parameters>
Vector run_rows(Arguments arguments, std::size_t rows) {
    using Stored = std::conditional_t<std::is_same_v<Result, Count>, std::uint64_t, Result>;
    Vector result;
    if constexpr (sizeof...(Parameters) == 1) {
        result = map_values<Stored, Parameters...>(arguments[0], [](auto value) { return Function(value); });
    } else {
        result = with_row_arguments<Parameters...>(arguments, [&](auto... columns) {
            return generate<Stored>(rows, [=](std::size_t row) { return Function(columns[row]...); });
        });
    }
    if constexpr (std::is_same_v<Result, std::string_view>) {
        keep_strings_alive(result, arguments);
    }
    return result;
}

template <auto Function, typename... Parameters>
Vector write_rows(Arguments arguments, std::size_t rows) {
    return with_row_arguments<Parameters...>(arguments, [&](auto... columns) {
        StringWriter writer(rows);
        for (std::size_t row = 0; row < rows; ++row) {
            Function(writer, columns[row]...);
            writer.end_row();
        }
        return writer.finish(arguments);
    });
}

template <auto Function, typename Result, typename... Parameters, bool NeverThrows>
BoundFunction bind_rows(const CallSite& call, Result (* /*signature*/)(Parameters...) noexcept(NeverThrows)) {
    return {.result = std::is_same_v<Result, bool>    ? predicate_type()
                      : std::is_same_v<Result, Count> ? count_type()
                                                      : type_storing<Result>(),
            .parameters = row_parameters<Parameters...>(call),
            .kernel = run_rows<Function, Result, Parameters...>,
            .may_throw = !NeverThrows};
}

template <auto Function, typename... Parameters>
BoundFunction bind_rows(const CallSite& call, void (* /*signature*/)(StringWriter&, Parameters...)) {
    return {.result = TypeId::string,
            .parameters = row_parameters<Parameters...>(call),
            .kernel = write_rows<Function, Parameters...>,
            .may_throw = true};
}

template <auto Function>
BoundFunction row_kernel(const CallSite& call) {
    return bind_rows<Function>(call, Function);
}

}  // namespace howdah
