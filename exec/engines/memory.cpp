// Memory: unsorted parts that are never written down.
#include "exec/engines/table_engine.h"

namespace howdah {

static void define(TableDefinition& definition) {
    limit_arguments(definition.storage, 0);
    define_without_keys(definition, {"compress"});
    definition.durable = false;
}

const TableEngine memory_engine{.name = "Memory", .define = define};

}  // namespace howdah
