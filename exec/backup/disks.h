#pragma once
#include <map>
#include <string>

#include "core/file_system.h"
#include "sql/statement.h"

namespace howdah {

/// The folders that backups may lie in, by the names that `Disk('name', ...)` gives them.
using BackupDisks = std::map<std::string, Path>;

/// For the whole process. At the start there is none.
void set_backup_disks(BackupDisks disks);

/// Throws if there is no such disk, or if the backup's name is not a plain one.
Path backup_folder(const ast::Backup::Place& place);

}  // namespace howdah
