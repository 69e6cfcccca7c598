// The session functions that reach sessions by their process id.
#pragma once
#include "exec/binder/calls/session_functions.h"

namespace howdah::binder {

ExpressionPointer backend_process_id(const Expressions& arguments, const Environment& environment);
ExpressionPointer running_query_id(const Expressions& arguments, const Environment& environment);
ExpressionPointer cancel_backend(const Expressions& arguments, const Environment& environment);
ExpressionPointer terminate_backend(const Expressions& arguments, const Environment& environment);

}  // namespace howdah::binder
