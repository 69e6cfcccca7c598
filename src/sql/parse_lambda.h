// `->` makes a lambda in ClickHouse, and takes a step into a JSON value in PostgreSQL.
#pragma once
#include "sql/grammar.h"

namespace howdah::grammar {

/// Whether the `->` at the cursor is a lambda's. `name -> 1` and `name -> 'a'` are taken for steps.
bool at_lambda_arrow(const TokenCursor& in, const ast::Expression& left);

/// What follows the arrow.
ast::ExpressionPtr lambda(TokenCursor& in, const ast::ExpressionPtr& head);

/// `aliased_expression` for where a lambda is expected, so that `name -> 1` is one too.
ast::ExpressionPtr lambda_or_expression(TokenCursor& in);

}  // namespace howdah::grammar
