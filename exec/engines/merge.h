#pragma once
#include <memory>

#include "catalog/snapshot.h"
#include "exec/table_source.h"

namespace howdah {

/// Whether the argument is `REGEXP('pattern')`, which stands for several databases.
bool is_database_pattern(const ast::Expression& argument);

/// A Merge table with these clauses, as if it lay in `home`. It has the columns of all its members, and throws if
/// there is none.
std::shared_ptr<const TableSource> open_merged_tables(const ast::Storage& storage, const Snapshot& snapshot,
                                                      const Database& home);

}  // namespace howdah
