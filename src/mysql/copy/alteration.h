#pragma once
#include "catalog/transaction.h"
#include "mysql/copy/conversion.h"
#include "mysql/schema/edit.h"

namespace howdah::mysql {

/// Gives the copy of `old` its new definition, and its rows the values that the source's now have. Columns that stay
/// as they are cost nothing, unless the key changes. Throws a Fault if a value cannot be known, and leaves the
/// rollback to the caller. Requires: `stored` is locked for defining.
void alter_copy(Transaction& transaction, const Table& stored, const SourceTable& old, const EditedTable& edited,
                const AlterSession& session);

}  // namespace howdah::mysql
