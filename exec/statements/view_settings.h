// A plain view runs under its reader's settings, but for those that it needs to keep its meaning.
#pragma once
#include <string>

#include "exec/query_context.h"
#include "sql/query.h"

namespace howdah {

/// The query as it is stored: with SETTINGS for how its outer joins fill, and for the defaults of the creator's port
/// if the other port's would change it.
std::string text_of_plain_view(ast::Query query, QueryContext& context);

}  // namespace howdah
