#pragma once
#include "exec/statements/statement_context.h"

namespace howdah {

/// Throws insufficient_privilege unless the user may run `statement`. Every statement passes here before it takes a
/// lock. The tables that its queries read, through views and `joinGet` too, are checked as `open_source` opens them.
/// A statement that changes anything and has no rule here is for superusers only.
void authorize(const ast::Statement& statement, StatementContext& context);

}  // namespace howdah
