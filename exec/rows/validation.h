// Checking the rows that a Postgres-style table has against a constraint that it has just been given.
// Each throws the constraint's violation. Requires: `table` has the constraint, and is locked with `define`.
#pragma once
#include "catalog/definitions.h"

namespace howdah {
struct StatementContext;

/// For an index that is not unique, it only builds it.
void validate_key(const TablePtr& table, const TableKey& key, StatementContext& context);
void validate_check(const TablePtr& table, const CheckConstraint& check, StatementContext& context);
void validate_foreign_key(const TablePtr& table, const ForeignKey& key, StatementContext& context);

}  // namespace howdah
