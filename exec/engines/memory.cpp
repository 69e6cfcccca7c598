// Memory: unsorted parts that are never written down.
#include "exec/engines/table_engine.h"
#include "exec/engines/table_settings.h"

namespace howdah {

static void define(TableDefinition& definition) {
    limit_arguments(definition.storage, 0);
    refuse_keys(definition.storage);
    check_table_settings(definition.storage, {"compress"});
    definition.layout = std::make_shared<const PartLayout>(PartLayout{.schema = definition.schema()});
    definition.durable = false;
}

const TableEngine memory_engine{.name = "Memory", .define = define};

}  // namespace howdah
