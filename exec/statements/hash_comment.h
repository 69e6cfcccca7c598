// `#` starts a comment in ClickHouse, and is exclusive or in PostgreSQL. Skipping the rest of a line that was meant the
// second way could drop a WHERE.
#pragma once
#include <cstddef>
#include <optional>
#include <string_view>

#include "exec/statements/statement_context.h"
#include "sql/parser.h"

namespace howdah {

/// Where the statement's first `#` comment that follows a token on its line begins.
std::optional<std::size_t> find_hash_comment(const ast::Statement& statement, std::string_view sql,
                                             ParserOptions options);

/// Throws if the statement, which has such a comment at `offset`, is a query or write with PostgreSQL's meaning.
void refuse_hash_operator(const ast::Statement& statement, std::size_t offset, StatementContext& context);

}  // namespace howdah
