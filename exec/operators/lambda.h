// Functions that run a lambda. Its body is a closed expression, whose column ids are positions: first the lambda's
// parameters, and then the values that it captures. Those are ordinary arguments of the call, so whatever rewrites
// or moves expressions need not know about lambdas.
#pragma once
#include <cstddef>
#include <vector>

#include "exec/expression.h"

namespace howdah {

/// The array of the body's values for each element. The arguments are `array_count` arrays or maps of equal sizes,
/// one for each parameter, and then the captured values.
FunctionPointer bind_lambda_map(ExpressionPointer body, std::vector<Type> arguments, std::size_t array_count);

/// The body's last value, when each is the first parameter of the next step. The arguments are the arrays, the
/// initial value, which has the body's type, and the captured values.
FunctionPointer bind_lambda_fold(ExpressionPointer body, std::vector<Type> arguments, std::size_t array_count);

/// Null unless one of the above made the function.
const Expression* lambda_body(const BoundFunction& function);

}  // namespace howdah
