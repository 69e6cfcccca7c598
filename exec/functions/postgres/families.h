// Families of PostgreSQL's functions, beside those in families.h.
#pragma once

namespace howdah {
class FunctionRegistry;

[[gnu::cold]] void register_postgres_interval_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_postgres_pattern_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_postgres_numeric_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_postgres_network_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_postgres_json_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_advisory_lock_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_postgres_row_functions(FunctionRegistry& registry);

}  // namespace howdah
