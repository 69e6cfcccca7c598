// A statement as others see it, in pg_stat_activity and the query log. No password gets there.
#pragma once
#include <string>
#include <string_view>

#include "sql/parser.h"

namespace howdah {

/// The start of the statement's text within `sql`, or a note that it is withheld.
std::string shown_text(const ast::Statement& statement, std::string_view sql, ParserOptions options);

bool may_hold_password(const ast::Statement& statement);

/// `Select`, `Insert`, `Alter` or `Other`, as `system.query_log` has them.
std::string_view kind_of(const ast::Statement& statement);

}  // namespace howdah
