// SummingMergeTree([columns]): rows with one sorting key become one row that holds their sums.
#include <algorithm>

#include "core/error.h"
#include "exec/engines/merge_tree.h"

namespace howdah {

static std::size_t summed_column(const TableDefinition& definition, const ast::Expression& argument) {
    const std::size_t position = argument_column(definition, argument);
    const ColumnDefinition& column = definition.columns[position];
    if (column.in_sorting_key || column.in_partition_key) {
        throw Error(SqlState::invalid_table_definition, "key column \"{}\" cannot be summed", column.name)
            .at(argument.offset);
    }
    if (!is_summable(column.type)) {
        throw Error(SqlState::invalid_table_definition, "column \"{}\" of type {} cannot be summed", column.name,
                    column.type.name())
            .at(argument.offset);
    }
    return position;
}

/// The first array of the nested map that `argument` names, if it names one.
static std::optional<std::size_t> first_of_map(const TableDefinition& definition, const ast::Expression& argument) {
    const auto* identifier = argument.as<ast::Identifier>();
    const std::string prefix = identifier != nullptr ? identifier->parts.front().text + "." : "";
    const auto first = std::ranges::find_if(definition.columns, [&](const ColumnDefinition& column) {
        return prefix.ends_with("Map.") && column.name.starts_with(prefix);
    });
    return first == definition.columns.end() ? std::nullopt
                                             : std::optional<std::size_t>(first - definition.columns.begin());
}

static void define(TableDefinition& definition) {
    limit_arguments(definition.storage, 1);
    define_merge_tree(definition);
    MergeDefinition& merge = definition.merge;
    merge.kind = MergeDefinition::Kind::summing;
    for (const ast::ExpressionPtr& list : definition.storage.engine_arguments) {
        for (const ast::ExpressionPtr& name : ast::key_elements(list)) {
            const std::optional<std::size_t> map = first_of_map(definition, *name);
            merge.columns.push_back(map ? *map : summed_column(definition, *name));
        }
    }
    for (std::size_t position = 0; position < definition.columns.size(); ++position) {
        if (definition.columns[position].in_sorting_key || definition.columns[position].in_partition_key) {
            merge.fixed.push_back(position);
        }
    }
}

const TableEngine summing_merge_tree_engine{.name = "SummingMergeTree", .define = define, .open = open_with_final};

}  // namespace howdah
