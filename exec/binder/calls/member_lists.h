// Whether a value is among some members, for IN and for ANY and ALL.
#pragma once
#include <string_view>
#include <vector>

#include "exec/binder/binding.h"

namespace howdah::binder {

bool is_null_constant(const ExpressionPointer& expression);

/// Whether `set` is an array of values like `member`, and not such a value itself.
bool lists_members(const Type& set, const Type& member);

/// The elements of a constant array, or of a tuple that lists members and is not one itself.
Expressions members_within(const ExpressionPointer& set, const Type& member, const Settings& settings);

/// Throws unless both sides of IN have as many columns.
void check_width(std::size_t values, std::size_t members);

/// `and` or `or` of one or more conditions.
ExpressionPointer connect(std::string_view connective, Expressions conditions, const Settings& settings);

/// To PostgreSQL, what equals no member is not known to be absent if one of them is NULL.
ExpressionPointer unknown_if(const ExpressionPointer& has_null, const ExpressionPointer& is_member,
                             const Settings& settings);
/// For a filter, to which NULL is false: `condition` without the subqueries that `unknown_if` has put in.
ExpressionPointer without_unknown_subqueries(const ExpressionPointer& condition, const Settings& settings);

/// Whether `values` are among `members`, with NULL members as PostgreSQL has them or else ignored.
ExpressionPointer in_list(const Expressions& values, std::vector<Expressions> members, bool postgres_nulls,
                          const Environment& environment);

/// Whether the numbers in a written array keep their digits, since they are compared with a Decimal.
bool takes_members_type(const ast::Expression& array, const Type& member);

}  // namespace howdah::binder
