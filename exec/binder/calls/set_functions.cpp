#include "exec/binder/calls/set_functions.h"

#include <algorithm>
#include <array>

#include "core/vector_builder.h"
#include "exec/binder/made_columns.h"
#include "exec/binder/parameters.h"

namespace howdah::binder {

namespace {

struct ArrayMaker {
    std::string_view set_function;
    std::string_view array_function;
    /// The name of its one column, if that is not the function's own.
    std::string_view column;
};

constexpr auto array_makers = std::to_array<ArrayMaker>({
    {"generate_series", "pg_series"},
    {"generate_subscripts", "pg_subscripts"},
    {"regexp_split_to_table", "regexp_split_to_array"},
    {"string_to_table", "string_to_array"},
    {"pg_options_to_table", "pg_options_to_table"},
    {"pg_partition_ancestors", "pg_partition_ancestors"},
    {"pg_get_keywords", "pg_get_keywords"},
    {"_pg_expandarray", "_pg_expandarray"},
    {"json_array_elements", "json_element_list", "value"},
    {"json_array_elements_text", "json_element_text_list", "value"},
    {"json_each", "json_member_list"},
    {"json_each_text", "json_member_text_list"},
    {"json_object_keys", "json_key_list"},
    {"jsonb_array_elements", "jsonb_element_list", "value"},
    {"jsonb_array_elements_text", "jsonb_element_text_list", "value"},
    {"jsonb_each", "jsonb_member_list"},
    {"jsonb_each_text", "jsonb_member_text_list"},
    {"jsonb_object_keys", "jsonb_key_list"},
});

ExpressionPointer length_of(const ExpressionPointer& array, const Settings& settings) {
    return make_cast(make_call("length", {array}, settings), TypeId::int64, CastMode::convert, settings);
}

ExpressionPointer series_to(const ExpressionPointer& last, const Settings& settings) {
    return make_call("pg_series", {make_constant(TypeId::int64, Value::integer(1)), last}, settings);
}

/// `array` with NULLs added up to `length`.
ExpressionPointer padded(const ExpressionPointer& array, const ExpressionPointer& length, const Settings& settings) {
    const Type result = Type::array(array->type.element().nullable());
    BoundFunction function{.name = "padWithNulls", .result = result, .parameters = {result, TypeId::int64}};
    function.kernel = [result](std::span<const Vector> arguments, std::size_t rows) {
        const Vector arrays = arguments[0].flatten();
        const Vector lengths = arguments[1].flatten();
        VectorBuilder builder(result);
        for (std::size_t row = 0; row < rows; ++row) {
            const Slice slice = arrays.values<Slice>()[row];
            for (std::uint32_t i = 0; i < slice.size; ++i) {
                builder.child(0).append_row(arrays.elements(), slice.begin + i);
            }
            for (std::int64_t i = slice.size; i < lengths.values<std::int64_t>()[row]; ++i) {
                builder.child(0).append_null();
            }
            builder.close_nested();
        }
        return builder.finish();
    };
    return make_call(std::make_shared<const BoundFunction>(std::move(function)), {array, length}, settings);
}

/// Arrays that are unnested together are filled up with NULLs to the longest.
RowArrays unnest(const Expressions& arguments, const Settings& settings) {
    if (arguments.empty()) {
        throw Error(SqlState::undefined_function, "unnest takes at least one array");
    }
    RowArrays rows;
    Expressions lengths;
    for (const ExpressionPointer& argument : arguments) {
        element_type(*argument);
        rows.arrays.push_back(empty_if_null(argument, settings));
        lengths.push_back(length_of(rows.arrays.back(), settings));
    }
    if (arguments.size() > 1) {
        const ExpressionPointer longest = make_call("greatest", lengths, settings);
        for (ExpressionPointer& array : rows.arrays) {
            array = padded(array, longest, settings);
            rows.names.emplace_back("unnest");
        }
    }
    return rows;
}

}  // namespace

bool is_set_function(std::string_view name) {
    const std::string lower = ast::lower_case(name);
    return lower == "unnest" || std::ranges::count(array_makers, lower, &ArrayMaker::set_function) > 0;
}

RowArrays bind_set_function(std::string_view name, const Expressions& arguments, const Environment& environment) {
    const Settings& settings = environment.settings;
    const std::string lower = ast::lower_case(name);
    if (lower == "unnest") {
        return unnest(arguments, settings);
    }
    const auto* maker = std::ranges::find(array_makers, lower, &ArrayMaker::set_function);
    RowArrays rows{{empty_if_null(make_user_call(maker->array_function, arguments, environment), settings)}};
    rows.names.resize(maker->column.empty() ? 0 : 1, std::string(maker->column));
    return rows;
}

ExpressionPointer ordinals_of(const ExpressionPointer& array, const Environment& environment) {
    return series_to(length_of(environment.binding.repeat(array), environment.settings), environment.settings);
}

ExpressionPointer empty_if_null(const ExpressionPointer& array, const Settings& settings) {
    return make_cast(array, array->type.nullable(false), CastMode::assign, settings);
}

}  // namespace howdah::binder
