// Definitions as text, in the forms that PostgreSQL's `pg_get_*def` give and that clients parse.
#pragma once
#include <string>

#include "core/type.h"

namespace howdah::postgres {

/// For messages: an enum goes by its bare name.
std::string type_text(const Type& type);

}  // namespace howdah::postgres
