// Casts: those that are written, and those that joins, IN and UNION add by themselves.
#pragma once
#include <string_view>

#include "exec/binder/binding.h"

namespace howdah::binder {

/// The type of a comparison.
Type predicate_type();

/// The bare type in which values of both can be matched. Throws if there is none, naming `where`.
Type type_for_equality(const Type& left, const Type& right, std::string_view where);

/// `value` as the bare type `to`, and Nullable if it was.
ExpressionPointer cast_keeping_nulls(const ExpressionPointer& value, const Type& to, const Settings& settings);

/// The type of a column of a UNION. Throws if there is none.
Type union_type(const Type& left, const Type& right, std::string_view column);

ExpressionPointer as_nullable(const ExpressionPointer& value, const Settings& settings);

/// The fields of a tuple, or else the one value.
Expressions fields_of(const ExpressionPointer& value, const Settings& settings);

/// Whether `value` is a constant of plain text, which as PostgreSQL's quoted literals may be read as any type.
bool is_untyped_text(const Expression& value);

/// `CAST(value AS target)`.
ExpressionPointer explicit_cast(ExpressionPointer value, const Type& target, const Environment& environment);

}  // namespace howdah::binder
