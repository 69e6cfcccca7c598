// nextval, currval, lastval and setval. A sequence is given by its name or its OID.
#pragma once
#include "exec/binder/binding.h"

namespace howdah::binder {

ExpressionPointer next_value(const Expressions& arguments, const Environment& environment);
ExpressionPointer current_value(const Expressions& arguments, const Environment& environment);
ExpressionPointer last_value(const Expressions& arguments, const Environment& environment);
ExpressionPointer set_value(const Expressions& arguments, const Environment& environment);

}  // namespace howdah::binder
