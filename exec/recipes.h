// What a function was bound from, so that another server can bind the same one.
//
// A recipe lies beside its function and not in it. So a changed copy of a function has none.
#pragma once
#include <cstddef>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "exec/aggregates/aggregate.h"
#include "exec/expression.h"

namespace howdah {

/// The arguments of `bind_function`.
struct CallRecipe {
    std::string name;
    std::vector<Argument> arguments;
    Settings settings;
};

/// Those of `bind_cast`.
struct CastRecipe {
    Type from;
    Type to;
    CastMode mode = CastMode::convert;
    Settings settings;
};

/// Those of `bind_lambda_map` or `bind_lambda_fold`.
struct LambdaRecipe {
    ExpressionPointer body;
    std::size_t array_count = 0;
    bool folds = false;
};

using FunctionRecipe = std::variant<CallRecipe, CastRecipe, LambdaRecipe>;

/// The arguments of `bind_aggregate`.
struct AggregateRecipe {
    std::string name;
    std::vector<Type> arguments;
    std::vector<Vector> constants;
    bool distinct = false;
    Settings settings;
    bool postgres_meaning = false;
};

/// From now on, functions keep their recipes. A server that is alone does without.
void keep_recipes();
bool keeps_recipes();

FunctionPointer with_recipe(FunctionPointer function, FunctionRecipe recipe);
AggregatePointer with_recipe(AggregatePointer function, AggregateRecipe recipe);

/// Null if it has none.
const FunctionRecipe* recipe_of(const FunctionPointer& function);
const AggregateRecipe* recipe_of(const AggregatePointer& function);

}  // namespace howdah
