// What the engines of the MergeTree family share.
#pragma once
#include "exec/engines/table_engine.h"

namespace howdah {

/// Checks the keys and settings, and fills in the layout and the columns' `in_..._key` flags.
void define_merge_tree(TableDefinition& definition);

/// Lets the table be read with FINAL, by its merge rule.
void open_with_final(const Table& table, TableSource& source);

}  // namespace howdah
