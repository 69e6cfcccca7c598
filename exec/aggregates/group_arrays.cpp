// The functions that give a group's values, one after another.
#include <cmath>
#include <limits>
#include <string>

#include "core/vector_builder.h"
#include "exec/aggregates/registry.h"
#include "exec/aggregates/row_lists.h"

namespace howdah {
namespace {

std::uint64_t max_size_of(const UnboundCall& call) {
    if (call.constants.empty()) {
        return std::numeric_limits<std::uint64_t>::max();
    }
    const double size = call.number_constant(0);
    if (size < 1 || size != std::floor(size)) {
        throw Error(SqlState::invalid_parameter_value, "the size for {} must be a positive integer, not {}", call.name,
                    size);
    }
    return static_cast<std::uint64_t>(std::min(size, 0x1p63));
}

Aggregator listing_in_order(const RowListOptions& options) {
    Aggregator aggregator = listing_rows(options);
    aggregator.shows_order = true;
    return aggregator;
}

Aggregator bind_group_array(UnboundCall& call) {
    const Type result = Type::array(call.arguments[0]);
    return listing_in_order(
        {.parameters = call.arguments,
         .result = result,
         .finish = [result](const ListedRows& rows) { return rows.as_arrays(result, rows.columns[0]); },
         .max_rows = max_size_of(call)});
}

/// Each value but a group's first follows its own separator, if there is a column of them, and otherwise `separator`.
Vector join_strings(const ListedRows& rows, std::string_view separator) {
    VectorBuilder joined(TypeId::string);
    std::string text;
    for (std::size_t group = 0; group < rows.groups(); ++group) {
        text.clear();
        for (std::size_t row = rows.bounds[group]; row < rows.bounds[group + 1]; ++row) {
            if (row > rows.bounds[group]) {
                text += rows.columns.size() > 1 ? rows.columns[1].string_at(row) : separator;
            }
            text += rows.columns[0].string_at(row);
        }
        joined.append_string(text);
    }
    return joined.finish();
}

Aggregator bind_concatenation(UnboundCall& call) {
    if (!call.constants.empty() && (!call.constants[0].type().is_string() || call.constants[0].is_null(0))) {
        throw Error(SqlState::invalid_parameter_value, "the separator for {} must be a string, not {}", call.name,
                    call.constants[0].type().name());
    }
    call.arguments.assign(call.arguments.size(), TypeId::string);
    const std::string separator(call.constants.empty() ? "" : call.constants[0].string_at(0));
    return listing_in_order({.parameters = call.arguments,
                             .result = TypeId::string,
                             .finish = [separator](const ListedRows& rows) { return join_strings(rows, separator); }});
}

}  // namespace

void register_group_arrays(AggregateRegistry& registry) {
    registry.push_back(
        {.description = {"groupArray", "The values other than NULL, in order. groupArray(n)(x) keeps the first n.",
                         "groupArray(number)", "[0,1,2,3]"},
         .bind = bind_group_array,
         .max_constants = 1});
    registry.push_back({.description = {"array_agg", "As groupArray, but with PostgreSQL's meaning it keeps NULLs.",
                                        "array_agg(number)", "[0,1,2,3]"},
                        .bind = bind_group_array,
                        .max_constants = 1,
                        .keeps_nulls = true});
    registry.push_back({.description = {"groupUniqArray", "The distinct values other than NULL, in any order.",
                                        "groupUniqArray(intDiv(number, 4))", "[0]"},
                        .bind = bind_group_array,
                        .max_constants = 1,
                        .is_distinct = true});
    registry.push_back({.description = {"groupConcat",
                                        "The values as one string, in order. A separator may be the second argument, "
                                        "or the parameter.",
                                        "groupConcat(number, '-')", "0-1-2-3"},
                        .aliases = {"string_agg", "group_concat"},
                        .bind = bind_concatenation,
                        .max_arguments = 2,
                        .max_constants = 1});
}

}  // namespace howdah
