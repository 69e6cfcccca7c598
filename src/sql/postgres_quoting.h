// Names in PostgreSQL's quotes.
#pragma once
#include <string>
#include <string_view>

namespace howdah {

/// In double quotes, unless it is in lower case and no keyword.
std::string quote_postgres_name(std::string_view name);

/// What the printer wrote, with double quotes in place of backquotes.
std::string with_postgres_quotes(std::string_view sql);

}  // namespace howdah
