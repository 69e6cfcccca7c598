// The files of this folder that `register_array_functions` and `register_tuple_functions` gather.
#pragma once

namespace howdah {
class FunctionRegistry;

[[gnu::cold]] void register_array_making_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_array_editing_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_array_search_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_array_set_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_array_sorting_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_array_sum_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_array_distance_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_array_score_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_higher_order_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_map_functions(FunctionRegistry& registry);

}  // namespace howdah
