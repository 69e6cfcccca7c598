#pragma once
#include <cstdint>

#include "exec/backup/contents.h"
#include "exec/statements/statement_context.h"

namespace howdah {

/// The settings of BACKUP and RESTORE that are their own.
struct BackupOptions {
    bool structure_only = false;
    /// RESTORE checks every file, and changes nothing.
    bool verify_only = false;
    /// RESTORE makes Replicated tables plain ones, and gives databases no engine.
    bool plain_engines = false;
};

/// What a BACKUP or a RESTORE has been through.
struct BackupReport {
    void count(const BackupEntry& entry);

    std::uint64_t tables = 0;
    std::uint64_t bytes = 0;
    std::uint64_t copied_bytes = 0;
};

BackupReport restore(const ast::Backup& statement, const BackupOptions& options, StatementContext& context);

}  // namespace howdah
