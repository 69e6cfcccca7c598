#include "exec/functions/arrays/families.h"

#include "exec/functions/families.h"

namespace howdah {

void register_array_functions(FunctionRegistry& registry) {
    register_array_making_functions(registry);
    register_array_search_functions(registry);
    register_array_editing_functions(registry);
    register_higher_order_functions(registry);
    register_array_sorting_functions(registry);
    register_array_set_functions(registry);
    register_array_sum_functions(registry);
    register_array_distance_functions(registry);
    register_array_score_functions(registry);
}

}  // namespace howdah
