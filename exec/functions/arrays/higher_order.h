// The functions that take a lambda never see it. The binder runs it as arrayMap does, and passes the array of its
// results in its place: `arrayFilter(f, a, b)` is bound as `arrayFilter(arrayMap(f, a, b), a)`.
#pragma once
#include <cstddef>
#include <optional>
#include <string_view>

#include "core/type.h"

namespace howdah {

struct LambdaUse {
    /// If false, one array alone stands for the results.
    bool is_required = false;
    /// Whether the first array is passed after the results.
    bool reads_elements = false;
    /// How many arguments come between the lambda and the arrays. They are passed first.
    std::size_t leading = 0;
    /// Whether the last argument is the initial value of the lambda's first parameter.
    bool folds = false;
    TypeId container = TypeId::array;
};

/// Nothing if the function of this canonical name takes no lambda.
std::optional<LambdaUse> lambda_use(std::string_view function);

}  // namespace howdah
