// What PostgreSQL's types change about a call: which function an operator is, and which type a choice of values has.
#pragma once
#include <optional>
#include <string_view>

#include "exec/binder/binding.h"

namespace howdah::binder {

/// The function that `name` stands for with these arguments, of which the null ones are yet to be bound.
std::string_view function_for(std::string_view name, const Expressions& arguments, const Settings& settings);

/// Adds the casts that PostgreSQL would: the results of a CASE and its like get one type, and a `char(n)` that is used
/// as text loses its padding.
void add_implicit_casts(std::string_view name, Expressions& arguments, const Settings& settings);

/// The operands of `||`, as the types that they are joined as.
Expressions concat_operands(ExpressionPointer left, ExpressionPointer right, const Environment& environment);

/// The type of a parameter at `position` of a call of a JSON function. Nothing for any other.
std::optional<Type> json_parameter_type(std::string_view function, std::size_t position);

/// As `common_type`, but a number keeps its own scale, and a float takes in any number.
std::optional<Type> postgres_common_type(const Type& left, const Type& right);
/// Whether `real` is a float, and `other` a number that ClickHouse will not convert to match it.
bool needs_float(const Type& real, const Type& other);

/// `value`, or its key if it has one. See comparison_key.h.
ExpressionPointer comparable(const ExpressionPointer& value);

/// `node`, grouping by the keys of those values that have one. Such a group shows one of its values.
AggregateNode grouping_equal_values(AggregateNode node, Binding& binding);

}  // namespace howdah::binder
