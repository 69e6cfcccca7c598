// Copies of syntax trees with some of their nodes changed.
#pragma once
#include <functional>

#include "sql/query.h"

namespace howdah::ast {

/// What to change. Any function may be empty.
struct Rewriter {
    /// Gets each reference whose source is the name of a stored table, and not of one that WITH defines.
    std::function<void(TableReference&)> table;
    /// Gets each expression, after those below it.
    std::function<void(Expression&)> expression;
    /// Gets each SELECT that was written, after all that it holds. Joins in parentheses are none.
    std::function<void(Select&)> select;
};

QueryPtr rewrite(const Query& query, const Rewriter& rewriter);
/// Gives null for null.
ExpressionPtr rewrite(ExpressionPtr expression, const Rewriter& rewriter);

/// If `expression` is a cast, changes the name of its type or, if that is an array, of its elements.
void change_type_name(Expression& expression, const std::function<void(TypeName&)>& change);

}  // namespace howdah::ast
