// CollapsingMergeTree(sign) and VersionedCollapsingMergeTree(sign, version): a row whose sign is -1 cancels one with
// the same sorting key whose sign is 1. With a version, the two must also share that, and may come in either order.
#include <algorithm>

#include "core/error.h"
#include "exec/engines/merge_tree.h"

namespace howdah {

static void define_with_sign(TableDefinition& definition, std::size_t arguments, std::string_view usage) {
    const ast::Storage& storage = definition.storage;
    if (storage.engine_arguments.size() != arguments) {
        throw Error(SqlState::invalid_table_definition, "engine {} takes {}", storage.engine->text, usage)
            .at(storage.engine->offset);
    }
    define_merge_tree(definition);
    definition.merge.columns = {flag_column(definition, *storage.engine_arguments[0], "sign", TypeId::int8)};
}

static void define_collapsing(TableDefinition& definition) {
    define_with_sign(definition, 1, "a sign column");
    definition.merge.kind = MergeDefinition::Kind::collapsing;
}

static void define_versioned(TableDefinition& definition) {
    define_with_sign(definition, 2, "a sign column and a version column");
    definition.merge.kind = MergeDefinition::Kind::versioned_collapsing;
    const std::size_t version = version_column(definition, *definition.storage.engine_arguments[1]);
    definition.merge.columns.push_back(version);
    PartLayout layout = *definition.layout;
    if (std::ranges::count(layout.sorting_key, version) == 0) {
        layout.sorting_key.push_back(version);
        definition.columns[version].in_sorting_key = true;
        definition.layout = std::make_shared<const PartLayout>(std::move(layout));
    }
}

const TableEngine collapsing_merge_tree_engine{
    .name = "CollapsingMergeTree", .define = define_collapsing, .open = open_with_final};
const TableEngine versioned_collapsing_merge_tree_engine{
    .name = "VersionedCollapsingMergeTree", .define = define_versioned, .open = open_with_final};

}  // namespace howdah
