// ReplacingMergeTree([version]): of the rows with one sorting key, the newest of the highest version stays.
#include "core/error.h"
#include "exec/engines/merge_tree.h"

namespace howdah {

static void define(TableDefinition& definition) {
    const ast::Expressions& arguments = definition.storage.engine_arguments;
    if (arguments.size() == 2) {
        throw Error(SqlState::feature_not_supported, "the is_deleted argument of ReplacingMergeTree is not supported")
            .at(arguments[1]->offset);
    }
    limit_arguments(definition.storage, 1);
    define_merge_tree(definition);
    definition.merge.kind = MergeDefinition::Kind::replacing;
    if (arguments.empty()) {
        return;
    }
    const std::size_t version = argument_column(definition, *arguments[0]);
    const Type& type = definition.columns[version].type;
    if (type.is_nullable() || !(type.is_integer() || type.is_date() || type.is_date_time())) {
        throw Error(SqlState::invalid_table_definition, "version column \"{}\" cannot have type {}",
                    definition.columns[version].name, type.name())
            .with_hint("Use an integer, a date or a time that is not Nullable.")
            .at(arguments[0]->offset);
    }
    definition.merge.columns = {version};
}

const TableEngine replacing_merge_tree_engine{.name = "ReplacingMergeTree", .define = define, .open = open_with_final};

}  // namespace howdah
