#pragma once
#include <functional>

#include "exec/expression.h"

namespace howdah::binder {

/// A lambda's body in the form that operators/lambda.h asks for.
struct Closure {
    ExpressionPointer body;
    Expressions captured;
};

/// Captures the largest parts of `body` that read none of the columns `parameters`, so that each is computed once for
/// a row and can be a key of GROUP BY. A part that can fail stays in its branch, unless `is_shared` holds for it.
Closure close_over(const ExpressionPointer& body, const Expressions& parameters, const Settings& settings,
                   const std::function<bool(const ExpressionPointer&)>& is_shared);

}  // namespace howdah::binder
