// The casts that joins, IN and UNION add by themselves.
#pragma once
#include <string_view>

#include "exec/expression.h"

namespace howdah::binder {

/// The type of a comparison.
Type predicate_type();

/// The bare type in which values of both can be matched. Throws if there is none, naming `where`.
Type type_for_equality(const Type& left, const Type& right, std::string_view where);

/// `value` as the bare type `to`, and Nullable if it was.
ExpressionPointer cast_keeping_nulls(const ExpressionPointer& value, const Type& to, const Settings& settings);

/// `value` without Nullable. It fails on a NULL.
ExpressionPointer reject_nulls(const ExpressionPointer& value, const Settings& settings);

}  // namespace howdah::binder
