// Null: keeps nothing. Its inserts still feed materialized views.
#include "exec/engines/table_engine.h"

namespace howdah {

static void define(TableDefinition& definition) {
    limit_arguments(definition.storage, 0);
    define_without_keys(definition);
}

const TableEngine null_engine{.name = "Null", .define = define};

}  // namespace howdah
