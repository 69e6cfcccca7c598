#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/settings.h"
#include "core/vector.h"

namespace howdah {
struct QueryContext;

/// What is known of an argument when a call is bound.
struct Argument {
    Type type;
    /// Its one row, if the argument is a constant.
    std::optional<Vector> constant;
};

/// Computes `rows` results. Thread-safe. Each argument is flat or constant and has `rows` rows.
using Kernel = std::function<Vector(std::span<const Vector> arguments, std::size_t rows)>;

/// A scalar function, chosen for the types of one call.
struct BoundFunction {
    /// The canonical name, by which the planner knows `and`, `equals`, `less`, `if`, `plus`, `CAST` and the like.
    std::string name;
    Type result;
    /// What the caller casts the arguments to, with `bind_cast`. A comparison of a column with a constant keeps the
    /// column's type whenever the constant converts to it exactly, so that scans can use it.
    std::vector<Type> parameters;
    Kernel kernel;

    /// If false, a NULL argument gives NULL, and the kernel sees and returns no Nullable that came from that.
    bool handles_nulls = false;
    /// If true, the kernel can fail on some values, so it never sees a row that is NULL, filtered out or in a branch
    /// not taken.
    bool may_throw = false;
    /// If false, as for `rand`, equal calls are not merged or folded.
    bool is_deterministic = true;
    /// Whether the result never falls as the one non-constant argument rises, which lets scans skip blocks.
    bool is_monotonic = false;
    /// If true, the kernel also takes and may return vectors of the dictionary layout.
    bool takes_dictionaries = false;
};
using FunctionPointer = std::shared_ptr<const BoundFunction>;

/// Throws if there is no such function (suggesting the nearest) or if it takes no such arguments.
/// `and`, `or` and `multiIf` take any number of arguments.
FunctionPointer bind_function(std::string_view name, std::span<const Argument> arguments, const Settings& settings);

/// The same within a statement, whose catalog, user and cancellation functions such as `format_type` and `pg_sleep`
/// need. The result must not outlive `context`.
FunctionPointer bind_function(std::string_view name, std::span<const Argument> arguments, const QueryContext& context);

/// The same under settings other than the statement's, as in a subquery that has its own.
FunctionPointer bind_function(std::string_view name, std::span<const Argument> arguments, const Settings& settings,
                              const QueryContext& context);

/// The function that `name` stands for under PostgreSQL's meaning: `pg_divide` for `divide`, and mostly `name` itself.
std::string_view postgres_meaning(std::string_view name);

enum class CastMode : std::uint8_t {
    /// CAST and the casts that calls need: numbers wrap as in ClickHouse, and NULL stays NULL.
    convert,
    /// Into a column: a value that does not fit throws BadValue with its row. NULL becomes the default if it must.
    assign,
};

/// A function named `CAST`, of one argument. Throws if there is no such conversion.
FunctionPointer bind_cast(const Type& from, const Type& to, CastMode mode, const Settings& settings);

/// Runs a function on arguments of any layout, and deals with NULLs and all-constant arguments for its kernel.
Vector call_function(const BoundFunction& function, std::span<const Vector> arguments, std::size_t rows);

/// `bind_cast` and `call_function` in one.
Vector cast_vector(const Vector& values, const Type& to, CastMode mode, const Settings& settings);

}  // namespace howdah
