// Set: the right side of IN. All columns are the key, and merges keep one row of each value.
#include <numeric>

#include "exec/engines/table_engine.h"
#include "exec/engines/table_settings.h"

namespace howdah {

static void define(TableDefinition& definition) {
    limit_arguments(definition.storage, 0);
    define_without_keys(definition, {"persistent"});
    definition.durable = table_setting(definition.storage, "persistent", 1) != 0;
    PartLayout layout = *definition.layout;
    layout.sorting_key.resize(layout.schema.size());
    std::iota(layout.sorting_key.begin(), layout.sorting_key.end(), 0);
    layout.primary_key = layout.sorting_key;
    definition.layout = std::make_shared<const PartLayout>(std::move(layout));
    definition.merge.kind = MergeDefinition::Kind::first;
}

const TableEngine set_engine{.name = "Set", .define = define, .is_mutable = false};

}  // namespace howdah
