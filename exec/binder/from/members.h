#pragma once
#include "exec/binder/query.h"

namespace howdah::binder {

/// The rows of a Merge or Buffer table: those of its members, matched by column name, and then its own.
/// `scanned` is the plain scan of the table, and each member is read with the FINAL and SAMPLE of `reference`.
/// The virtual columns `_database` and `_table` say where a row lies.
Relation with_members(Relation scanned, const ast::TableReference& reference, const Environment& environment);

}  // namespace howdah::binder
