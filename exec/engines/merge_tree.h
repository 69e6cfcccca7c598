// What the engines of the MergeTree family share.
#pragma once
#include "exec/engines/table_engine.h"

namespace howdah {

/// Rewrites two other ways to name these engines. `MergeTree(date, [sample,] key, granularity)` gets clauses for its
/// arguments. A `Replicated` or `Shared` engine becomes the plain one, and the result has what it was given.
std::optional<Replication> normalize_engine(ast::Storage& storage);

/// Checks the keys and settings, and fills in the layout and the columns' `in_..._key` flags.
void define_merge_tree(TableDefinition& definition);

/// The column that an engine's argument names as a version.
std::size_t version_column(const TableDefinition& definition, const ast::Expression& argument);
/// The column that it names for a `role` that needs this 8-bit type.
std::size_t flag_column(const TableDefinition& definition, const ast::Expression& argument, std::string_view role,
                        const Type& type);

/// Lets the table be read with FINAL, by its merge rule.
void open_with_final(const Table& table, TableSource& source);

}  // namespace howdah
