// Moving the files of parts into a backup and out of it. A backup stores each distinct file once.
#pragma once
#include "catalog/transaction.h"
#include "exec/backup/contents.h"

namespace howdah {

/// A backup that is being written. Unless it is finished, it leaves nothing behind.
class BackupWriter {
public:
    /// Throws duplicate_object if the place is taken.
    BackupWriter(Transaction& transaction, const ast::Backup::Place& place);
    BackupWriter(const BackupWriter&) = delete;
    BackupWriter& operator=(const BackupWriter&) = delete;
    ~BackupWriter();

    /// Files that this earlier backup has, or refers to, will not be copied.
    void build_on(const ast::Backup::Place& base);
    /// Throws data_corrupted if the part is damaged.
    BackupPart add(const Table& table, const StoredPart& part);
    /// Durable when it returns.
    void finish(const BackupContents& contents);

    std::uint64_t copied_bytes() const { return copied_bytes_; }

private:
    BackupFile add_file(const Path& path);

    Transaction& transaction_;
    FileSystem& files_;
    Path folder_;
    Path unfinished_;
    Owner lock_;
    std::map<std::string, ast::Backup::Place> holders_;  // By digest.
    std::uint64_t copied_bytes_ = 0;
    bool is_finished_ = false;
};

/// The bytes of a file of the backup at `place`. Throws data_corrupted if they are missing or have changed.
MappedFile read_backup_file(FileSystem& files, const ast::Backup::Place& place, const BackupFile& file);

/// Adds a part of the backup at `place` to a table that this transaction has created.
void restore_part(Transaction& transaction, const ast::Backup::Place& place, const BackupPart& part,
                  const Table& table);

}  // namespace howdah
