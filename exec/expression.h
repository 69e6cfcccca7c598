#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/vector.h"
#include "exec/functions/function.h"

namespace howdah {
struct Expression;
struct Subquery;
using ExpressionPointer = std::shared_ptr<const Expression>;
using Expressions = std::vector<ExpressionPointer>;

/// Names a column of a plan. Each is made once in a statement, by the node that produces it, so columns keep their
/// ids however the plan is rearranged. Outside a plan, a column's id is its position in the chunk.
using ColumnId = std::uint32_t;

/// A typed, immutable scalar expression. Every cast in it is explicit.
struct Expression {
    enum class Kind : std::uint8_t {
        column,
        constant,
        call,
        /// The one column of the subquery's one row, or NULL if it has none. The planner makes it a constant.
        scalar_subquery,
        /// Whether the subquery has a row. The planner makes it a constant.
        exists,
        /// Whether the arguments equal a row of the subquery, whose columns have their types but for Nullable.
        /// The planner makes it what `make_in_set` makes.
        in_subquery,
        /// The one column of the subquery's rows, in order, as an array.
        array_subquery,
    };

    Kind kind = Kind::constant;
    Type type;
    ColumnId column = 0;
    std::string name;  // Of a column, for EXPLAIN.
    Vector constant;   // One row, in the constant layout.
    FunctionPointer function;
    Expressions arguments;
    /// The values of its parameters are the last of the arguments.
    std::shared_ptr<const Subquery> subquery;
    /// Of a call to `in`: the members, a column for each argument.
    std::shared_ptr<const std::vector<Vector>> members;

    bool is_column() const { return kind == Kind::column; }
    bool is_constant() const { return kind == Kind::constant; }
    bool is_call(std::string_view function_name) const { return kind == Kind::call && function->name == function_name; }
};

ExpressionPointer make_column(ColumnId column, Type type, std::string name);
/// Of the first row of `value`.
ExpressionPointer make_constant(const Vector& value);
ExpressionPointer make_constant(const Type& type, const Value& value);

/// Casts the arguments to the function's parameters, and folds a deterministic call on constants. If folding fails,
/// the call stays, and fails only if it is reached.
ExpressionPointer make_call(FunctionPointer function, Expressions arguments, const Settings& settings);
/// `bind_function`, then the above.
ExpressionPointer make_call(std::string_view name, Expressions arguments, const Settings& settings);
/// `value` itself if it has that type already. A constant that does not convert throws at once.
ExpressionPointer make_cast(ExpressionPointer value, const Type& to, CastMode mode, const Settings& settings);
/// A call to `in`: whether `values` equal a row of `members`, whose columns have their types but for Nullable.
/// A UInt8 predicate, which is NULL where a single value is NULL. NULL members match nothing.
ExpressionPointer make_in_set(Expressions values, std::vector<Vector> members);

/// Whether both always give the same result. Calls that are not deterministic equal only themselves.
bool same_expression(const Expression& left, const Expression& right);
/// The same, but for their arguments.
bool same_operation(const Expression& left, const Expression& right);
/// Whether `test` holds for the expression or for any part of it.
bool any_part(const Expression& expression, const std::function<bool(const Expression&)>& test);
bool is_deterministic(const Expression& expression);
bool may_throw(const Expression& expression);
/// The columns that it reads, each once.
std::vector<ColumnId> columns_of(const Expression& expression);
std::vector<Type> types_of(const Expressions& expressions);
/// Requires: each is a column.
std::vector<ColumnId> ids_of(const Expressions& columns);
/// A copy in which each outermost part for which `replace` gives an expression is that expression, of the same type.
ExpressionPointer rewrite(const ExpressionPointer& expression,
                          const std::function<ExpressionPointer(const ExpressionPointer&)>& replace);
/// For EXPLAIN.
std::string describe(const Expression& expression);
std::string describe(const Expressions& expressions);

}  // namespace howdah
