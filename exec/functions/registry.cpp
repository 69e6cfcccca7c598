#include "exec/functions/registry.h"

#include "core/error.h"
#include "exec/functions/characters.h"
#include "exec/functions/conversion/families.h"
#include "exec/functions/dates/families.h"
#include "exec/functions/families.h"
#include "exec/functions/json/families.h"
#include "exec/functions/numbers/families.h"
#include "exec/functions/postgres/families.h"

namespace howdah {
namespace {

FunctionRegistry make_registry() {
    FunctionRegistry registry;
    registry.begin_category("Conversion");
    register_conversion_functions(registry);
    register_named_type_functions(registry);
    register_reinterpret_functions(registry);
    registry.begin_category("Arithmetic");
    register_arithmetic_functions(registry);
    register_division_functions(registry);
    register_decimal_functions(registry);
    registry.begin_category("Bits");
    register_bit_functions(registry);
    register_curve_functions(registry);
    registry.begin_category("Comparison");
    register_comparison_functions(registry);
    registry.begin_category("Logic");
    register_logic_functions(registry);
    registry.begin_category("Conditions and NULL");
    register_conditional_functions(registry);
    registry.begin_category("Mathematics");
    register_math_functions(registry);
    register_rounding_functions(registry);
    register_integer_functions(registry);
    registry.begin_category("Strings");
    register_string_functions(registry);
    register_utf8_functions(registry);
    register_split_functions(registry);
    register_editing_functions(registry);
    register_formatting_functions(registry);
    register_readable_functions(registry);
    register_key_value_functions(registry);
    register_distance_functions(registry);
    register_encoding_functions(registry);
    registry.begin_category("Searching in strings");
    register_search_functions(registry);
    register_regex_functions(registry);
    register_multi_search_functions(registry);
    registry.begin_category("URLs, markup and addresses");
    register_url_functions(registry);
    register_url_parameter_functions(registry);
    register_markup_functions(registry);
    register_address_functions(registry);
    registry.begin_category("Dates and times");
    register_clock_functions(registry);
    register_date_part_functions(registry);
    register_epoch_functions(registry);
    register_date_making_functions(registry);
    register_date_rounding_functions(registry);
    register_date_arithmetic_functions(registry);
    register_date_difference_functions(registry);
    register_date_format_functions(registry);
    register_date_parsing_functions(registry);
    registry.begin_category("Arrays");
    register_array_functions(registry);
    registry.begin_category("Tuples and maps");
    register_tuple_functions(registry);
    registry.begin_category("JSON");
    register_json_extraction_functions(registry);
    register_json_path_functions(registry);
    register_simple_json_functions(registry);
    register_json_writing_functions(registry);
    registry.begin_category("Hashes and random values");
    register_hash_functions(registry);
    register_value_hash_functions(registry);
    register_random_functions(registry);
    register_identifier_functions(registry);
    registry.begin_category("Inspection");
    register_inspection_functions(registry);
    registry.begin_category("Aggregate states");
    register_aggregate_state_functions(registry);
    registry.begin_category("PostgreSQL's numbers");
    register_postgres_arithmetic_functions(registry);
    register_postgres_numeric_functions(registry);
    registry.begin_category("PostgreSQL's json and jsonb");
    register_postgres_json_functions(registry);
    registry.begin_category("PostgreSQL's inet and cidr");
    register_postgres_network_functions(registry);
    registry.begin_category("PostgreSQL's strings");
    register_postgres_string_functions(registry);
    register_postgres_formatting_functions(registry);
    register_postgres_pattern_functions(registry);
    registry.begin_category("PostgreSQL's dates and times");
    register_postgres_date_functions(registry);
    register_postgres_interval_functions(registry);
    register_to_char_functions(registry);
    registry.begin_category("PostgreSQL's arrays and rows");
    register_postgres_array_functions(registry);
    register_postgres_row_functions(registry);
    registry.begin_category("PostgreSQL's catalog and session");
    register_catalog_functions(registry);
    register_privilege_functions(registry);
    register_session_functions(registry);
    register_advisory_lock_functions(registry);
    return registry;
}

}  // namespace

void FunctionRegistry::add(FunctionEntry entry) {
    const auto index_by = [&](std::string_view name) {
        const bool is_new = positions_.emplace(ascii_lower(name), entries_.size()).second;
        HOWDAH_ASSERT(is_new);
    };
    index_by(entry.name);
    std::ranges::for_each(entry.aliases, index_by);
    entry.category = category_;
    entries_.push_back(std::move(entry));
}

void FunctionRegistry::add_postgres_meaning(std::string_view name, FunctionEntry entry) {
    entries_[positions_.at(ascii_lower(name))].in_postgres = entry.name;
    add(std::move(entry));
}

const FunctionEntry* FunctionRegistry::find(std::string_view name) const {
    const auto found = positions_.find(ascii_lower(name));
    return found == positions_.end() ? nullptr : &entries_[found->second];
}

const FunctionRegistry& function_registry() {
    static const FunctionRegistry registry = make_registry();
    return registry;
}

}  // namespace howdah
