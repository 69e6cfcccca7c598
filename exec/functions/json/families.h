#pragma once

namespace howdah {
class FunctionRegistry;

[[gnu::cold]] void register_json_extraction_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_json_path_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_json_writing_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_simple_json_functions(FunctionRegistry& registry);

}  // namespace howdah
