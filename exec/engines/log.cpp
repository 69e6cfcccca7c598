// TinyLog, Log and StripeLog: unsorted parts, read in the order of their inserts. Only their names differ.
#include "exec/engines/table_engine.h"

namespace howdah {

static void define(TableDefinition& definition) {
    limit_arguments(definition.storage, 0);
    define_without_keys(definition);
}

const TableEngine log_engine{.name = "Log", .define = define, .is_mutable = false};
const TableEngine stripe_log_engine{.name = "StripeLog", .define = define, .is_mutable = false};
const TableEngine tiny_log_engine{.name = "TinyLog", .define = define, .is_mutable = false};

}  // namespace howdah
