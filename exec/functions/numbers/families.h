// Each file of this folder adds its entries through one of these.
#pragma once

namespace howdah {
class FunctionRegistry;

[[gnu::cold]] void register_arithmetic_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_division_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_decimal_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_comparison_functions(FunctionRegistry& registry);

}  // namespace howdah
