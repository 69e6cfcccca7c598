#pragma once
#include <map>
#include <optional>

#include "exec/backup/contents.h"
#include "exec/statements/statement_context.h"

namespace howdah {

/// The objects of a backup that are to be restored, each with the name that AS gives it.
using RestoreChoice = std::map<ObjectId, std::optional<ast::TableName>>;

/// Creates the chosen objects, and gives the tables, still empty, by the ids that they have in the backup.
/// Databases, schemas, roles and functions that exist are kept. What a table refers to and is not chosen is found by
/// its name. Throws if a table exists, or something that it needs does not.
std::map<ObjectId, TablePtr> restore_objects(const BackupContents& contents, const RestoreChoice& choice,
                                             bool plain_engines, StatementContext& context);

}  // namespace howdah
