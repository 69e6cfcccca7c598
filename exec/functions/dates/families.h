// Each file of this folder adds its entries through one of these.
#pragma once
#include <string>
#include <string_view>

namespace howdah {
class FunctionRegistry;

[[gnu::cold]] void register_clock_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_date_part_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_epoch_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_date_making_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_date_rounding_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_date_arithmetic_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_date_difference_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_date_format_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_date_parsing_functions(FunctionRegistry& registry);

/// The example of a function of one time.
inline std::string on_sample_time(std::string_view function) {
    return std::string(function) + "(toDateTime64('2024-02-29 21:17:09.123456789', 9))";
}

}  // namespace howdah
