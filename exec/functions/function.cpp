// Binding and calling: what every function does alike with NULLs, constants and dictionaries.
#include "exec/functions/function.h"

#include "core/text.h"
#include "core/vector_builder.h"
#include "exec/functions/kernel.h"
#include "exec/query_context.h"
#include "exec/recipes.h"

namespace howdah {
namespace {

const FunctionEntry& entry_named(std::string_view name) {
    if (const FunctionEntry* entry = function_registry().find(name)) {
        return *entry;
    }
    std::vector<std::string> names;
    std::ranges::transform(function_registry().entries(), std::back_inserter(names), &FunctionEntry::name);
    throw Error(SqlState::undefined_function, "function {} does not exist", name).suggesting(name, names);
}

bool is_bare_null(const Argument& argument) {
    return argument.type.id() == TypeId::nothing;
}

/// Binds to the arguments' types without Nullable, then puts it back.
BoundFunction bind_passing_nulls(const FunctionEntry& entry, std::span<const Argument> arguments,
                                 const Settings& settings, const QueryContext* context) {
    if (std::ranges::any_of(arguments, is_bare_null)) {
        return always(Type(TypeId::nothing).nullable(), Value());
    }
    std::vector<Argument> bare(arguments.begin(), arguments.end());
    for (Argument& argument : bare) {
        argument.type = argument.type.bare();
    }
    BoundFunction function = entry.bind(CallSite(entry, bare, settings, context));
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Type& given = arguments[i].type;
        if (i < function.parameters.size()) {
            Type& parameter = function.parameters[i];
            parameter = parameter == bare[i].type ? given : parameter.nullable(given.is_nullable());
        }
        if (given.is_nullable()) {
            function.result = function.result.nullable();
        }
    }
    return function;
}

/// As in ClickHouse, a string made from one LowCardinality column and constants is LowCardinality.
bool keeps_low_cardinality(std::span<const Argument> arguments) {
    const auto varies = [](const Argument& argument) { return !argument.constant; };
    return std::ranges::count_if(arguments, varies) == 1 &&
           std::ranges::find_if(arguments, varies)->type.is_low_cardinality();
}

/// Runs the kernel on the rows that are not NULL, and gives the others any value.
Vector run_around_nulls(const BoundFunction& function, std::vector<Vector> arguments, const Buffer& nulls,
                        std::size_t rows) {
    CountedVector<std::uint32_t> present;
    CountedVector<std::uint32_t> sources(rows, 0);
    for (std::size_t row = 0; row < rows; ++row) {
        if (nulls.as<std::uint8_t>()[row] == 0) {
            sources[row] = present.size();
            present.push_back(row);
        }
    }
    if (present.empty()) {
        return Vector::defaults(function.result, rows);
    }
    for (Vector& argument : arguments) {
        argument = argument.take(present);
    }
    try {
        return function.kernel(arguments, present.size()).take(sources);
    } catch (const BadValue& bad) {
        throw BadValue(bad, present[bad.row()]);
    }
}

/// For plain values, this is quicker than `run_around_nulls`: the first row that is not NULL stands in for those that
/// are.
Vector run_with_stand_in(const BoundFunction& function, std::vector<Vector> arguments, const Buffer& nulls,
                         std::size_t rows) {
    const auto* flags = nulls.as<const std::uint8_t>();
    const std::size_t stand_in = std::find(flags, flags + rows, 0) - flags;
    if (stand_in == rows) {
        return Vector::defaults(function.result, rows);
    }
    for (Vector& argument : arguments) {
        if (!argument.is_constant()) {
            argument =
                choose(Vector::from_buffer(TypeId::uint8, rows, nulls), argument.repeat(stand_in, rows), argument)
                    .with_type(argument.type());
        }
    }
    try {
        return function.kernel(arguments, rows);
    } catch (const BadValue& bad) {
        throw BadValue(bad, flags[bad.row()] != 0 ? stand_in : bad.row());
    }
}

Vector run_passing_nulls(const BoundFunction& function, std::vector<Vector> arguments, std::size_t rows) {
    Buffer nulls;
    for (Vector& argument : arguments) {
        if (!argument.type().is_nullable()) {
            continue;
        }
        if (!argument.is_constant()) {
            nulls = either_flag(nulls, argument.null_buffer(), rows);
        } else if (argument.is_null(0)) {
            return Vector::defaults(function.result, rows);
        }
        argument = argument.without_nulls();
    }
    if (!nulls) {
        return function.kernel(arguments, rows);
    }
    const auto is_plain = [](const Type& type) { return type.physical() < Physical::string; };
    const bool is_cheap = function.is_deterministic && is_plain(function.result) &&
                          std::ranges::all_of(arguments, is_plain, &Vector::type);
    Vector result = !function.may_throw ? function.kernel(arguments, rows)
                                        : (is_cheap ? run_with_stand_in : run_around_nulls)(
                                              function, std::move(arguments), nulls, rows);
    if (result.is_constant()) {
        result = result.flatten();
    }
    return result.with_nulls(either_flag(nulls, result.null_buffer(), rows));
}

Vector run(const BoundFunction& function, Arguments arguments, std::size_t rows) {
    const auto needs_flattening = [&](const Vector& argument) {
        return argument.is_dictionary() && !function.takes_dictionaries;
    };
    const auto needs_care = [&](const Vector& argument) {
        return needs_flattening(argument) || (argument.type().is_nullable() && !function.handles_nulls);
    };
    if (std::ranges::none_of(arguments, needs_care)) {
        return function.kernel(arguments, rows);
    }
    std::vector<Vector> prepared;
    for (const Vector& argument : arguments) {
        prepared.push_back(needs_flattening(argument) ? argument.flatten() : argument);
    }
    return function.handles_nulls ? function.kernel(prepared, rows)
                                  : run_passing_nulls(function, std::move(prepared), rows);
}

FunctionPointer bind_entry(std::string_view name, std::span<const Argument> arguments, const Settings& settings,
                           const QueryContext* context) {
    const FunctionEntry& entry = entry_named(name);
    BoundFunction function = entry.handles_nulls ? entry.bind(CallSite(entry, arguments, settings, context))
                                                 : bind_passing_nulls(entry, arguments, settings, context);
    function.handles_nulls = entry.handles_nulls;
    if (function.name.empty()) {
        function.name = entry.name;
    }
    for (const Argument& argument : arguments.subspan(function.parameters.size())) {
        function.parameters.push_back(argument.type);
    }
    if (!entry.handles_nulls && function.result.is_string() && keeps_low_cardinality(arguments)) {
        function.result = function.result.low_cardinality();
    }
    FunctionPointer bound = std::make_shared<const BoundFunction>(std::move(function));
    if (keeps_recipes()) {
        return with_recipe(bound, CallRecipe{std::string(name), {arguments.begin(), arguments.end()}, settings});
    }
    return bound;
}

/// A function that takes no numeric is given a Float64 for each.
FunctionPointer bind_named(std::string_view name, std::span<const Argument> arguments, const Settings& settings,
                           const QueryContext* context) {
    const auto is_numeric = [](const Argument& argument) { return argument.type.id() == TypeId::numeric; };
    try {
        return bind_entry(name, arguments, settings, context);
    } catch (const Error&) {
        if (std::ranges::none_of(arguments, is_numeric)) {
            throw;
        }
    }
    std::vector<Argument> floats(arguments.begin(), arguments.end());
    for (Argument& argument : floats) {
        argument =
            is_numeric(argument) ? Argument{Type(TypeId::float64).nullable(argument.type.is_nullable())} : argument;
    }
    return bind_entry(name, floats, settings, context);
}

}  // namespace

FunctionPointer bind_function(std::string_view name, std::span<const Argument> arguments, const Settings& settings) {
    return bind_named(name, arguments, settings, nullptr);
}

FunctionPointer bind_function(std::string_view name, std::span<const Argument> arguments, const QueryContext& context) {
    return bind_named(name, arguments, context.settings, &context);
}

FunctionPointer bind_function(std::string_view name, std::span<const Argument> arguments, const Settings& settings,
                              const QueryContext& context) {
    return bind_named(name, arguments, settings, &context);
}

std::string_view postgres_meaning(std::string_view name) {
    const FunctionEntry* entry = function_registry().find(name);
    return entry != nullptr && !entry->in_postgres.empty() ? entry->in_postgres : name;
}

Vector call_function(const BoundFunction& function, std::span<const Vector> arguments, std::size_t rows) {
    if (rows == 0) {
        return VectorBuilder(function.result).finish();
    }
    if (!function.is_deterministic || !std::ranges::all_of(arguments, &Vector::is_constant)) {
        return run(function, arguments, rows).with_type(function.result);
    }
    std::vector<Vector> first_rows;
    for (const Vector& argument : arguments) {
        first_rows.push_back(argument.repeat(0, 1));
    }
    return run(function, first_rows, 1).with_type(function.result).repeat(0, rows);
}

Vector cast_vector(const Vector& values, const Type& to, CastMode mode, const Settings& settings) {
    if (values.type() == to) {
        return values.with_type(to);
    }
    return call_function(*bind_cast(values.type(), to, mode, settings), {&values, 1}, values.size());
}

}  // namespace howdah
