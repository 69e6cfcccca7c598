#pragma once
#include <memory>
#include <string>

#include "exec/session.h"
#include "exec/statements/outcome.h"

namespace howdah {
struct StatementContext;

/// Keeps the statement's context alive, and computes the rows of a query as they are asked for.
std::unique_ptr<Result> make_result(std::unique_ptr<StatementContext> context, Outcome outcome, std::string format);

}  // namespace howdah
