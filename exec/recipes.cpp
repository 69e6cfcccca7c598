#include "exec/recipes.h"

#include <atomic>

namespace howdah {
namespace {

std::atomic<bool> is_keeping = false;

/// The deleter of a pointer that has a recipe, which is where `std::get_deleter` finds it again.
template <typename Recipe>
struct Keeper {
    std::shared_ptr<const void> function;
    Recipe recipe;

    void operator()(const void* /*function*/) { function.reset(); }
};

template <typename Recipe, typename Pointer>
Pointer attach(Pointer function, Recipe recipe) {
    const auto* address = function.get();
    return {address, Keeper<Recipe>{std::move(function), std::move(recipe)}};
}

template <typename Recipe, typename Pointer>
const Recipe* find(const Pointer& function) {
    const auto* keeper = std::get_deleter<Keeper<Recipe>>(function);
    return keeper != nullptr ? &keeper->recipe : nullptr;
}

}  // namespace

void keep_recipes() {
    is_keeping = true;
}

bool keeps_recipes() {
    return is_keeping;
}

FunctionPointer with_recipe(FunctionPointer function, FunctionRecipe recipe) {
    return attach(std::move(function), std::move(recipe));
}

AggregatePointer with_recipe(AggregatePointer function, AggregateRecipe recipe) {
    return attach(std::move(function), std::move(recipe));
}

const FunctionRecipe* recipe_of(const FunctionPointer& function) {
    return find<FunctionRecipe>(function);
}

const AggregateRecipe* recipe_of(const AggregatePointer& function) {
    return find<AggregateRecipe>(function);
}

}  // namespace howdah
