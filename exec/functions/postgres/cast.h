#pragma once
#include "exec/functions/function.h"

namespace howdah {

/// A cast that is written out under PostgreSQL's meaning: numbers are rounded and must fit, and text has PostgreSQL's
/// form. Null where it does not differ from `CastMode::convert`.
FunctionPointer bind_postgres_cast(const Type& from, const Type& to, const Settings& settings);

/// What `CastMode::assign` is under PostgreSQL's meaning. Null where that makes no difference.
FunctionPointer bind_postgres_assignment(const Type& from, const Type& to, const Settings& settings);

}  // namespace howdah
