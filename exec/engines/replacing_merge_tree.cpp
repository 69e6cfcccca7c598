// ReplacingMergeTree([version [, is_deleted]]): of the rows with one sorting key, the newest of the highest version
// stays. FINAL leaves it out if its is_deleted is 1.
#include "exec/engines/merge_tree.h"

namespace howdah {

static void define(TableDefinition& definition) {
    limit_arguments(definition.storage, 2);
    define_merge_tree(definition);
    definition.merge.kind = MergeDefinition::Kind::replacing;
    const ast::Expressions& arguments = definition.storage.engine_arguments;
    if (!arguments.empty()) {
        definition.merge.columns = {version_column(definition, *arguments[0])};
    }
    if (arguments.size() == 2) {
        definition.merge.columns.push_back(flag_column(definition, *arguments[1], "is_deleted", TypeId::uint8));
    }
}

const TableEngine replacing_merge_tree_engine{.name = "ReplacingMergeTree", .define = define, .open = open_with_final};

}  // namespace howdah
