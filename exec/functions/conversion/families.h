// Each file of this folder adds its entries through one of these.
#pragma once

namespace howdah {
class FunctionRegistry;

[[gnu::cold]] void register_conversion_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_named_type_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_reinterpret_functions(FunctionRegistry& registry);

}  // namespace howdah
