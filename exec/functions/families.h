// Each file of functions adds its entries through one of these. They run once, so they are compiled for size.
#pragma once

namespace howdah {
class FunctionRegistry;

[[gnu::cold]] void register_conversion_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_arithmetic_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_division_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_bit_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_curve_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_comparison_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_logic_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_conditional_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_math_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_rounding_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_integer_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_string_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_utf8_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_split_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_editing_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_formatting_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_readable_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_key_value_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_distance_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_encoding_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_search_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_regex_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_multi_search_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_url_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_url_parameter_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_markup_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_address_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_date_part_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_date_rounding_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_date_arithmetic_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_date_format_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_array_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_tuple_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_hash_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_value_hash_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_random_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_identifier_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_inspection_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_aggregate_state_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_postgres_arithmetic_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_postgres_string_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_postgres_formatting_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_postgres_date_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_to_char_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_postgres_array_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_catalog_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_privilege_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_session_functions(FunctionRegistry& registry);

}  // namespace howdah
