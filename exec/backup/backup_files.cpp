#include "exec/backup/backup_files.h"

#include <xxhash.h>

#include "catalog/catalog.h"
#include "core/error.h"
#include "core/parallel.h"
#include "exec/backup/disks.h"
#include "storage/state/background.h"
#include "storage/state/merge_job.h"

namespace howdah {
namespace {

std::string digest_of(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

void write_durably(Transaction& transaction, const Path& path, std::string_view bytes) {
    constexpr std::size_t piece_bytes = std::size_t{16} << 20;
    const auto file = transaction.files().create(path);
    for (std::size_t offset = 0; offset < bytes.size(); offset += piece_bytes) {
        transaction.cancellation().check();
        file->write_at(offset, bytes.substr(offset, piece_bytes));
    }
    file->sync();
}

/// What crashes have left. A backup that is being written holds its lock.
void remove_abandoned_backups(FileSystem& files, const Path& disk) {
    for (const std::string& name : files.list(disk)) {
        // Its writer makes the folder `files` only once it has the lock.
        if (name.starts_with('.') && name.ends_with(".unfinished") && files.exists(disk / name / "files")) {
            if (const Owner lock = files.try_lock(disk / name / "lock")) {
                files.remove(disk / name);
            }
        }
    }
}

}  // namespace

BackupWriter::BackupWriter(Transaction& transaction, const ast::Backup::Place& place)
    : transaction_(transaction),
      files_(transaction.files()),
      folder_(backup_folder(place)),
      unfinished_(folder_.parent_path() / fmt::format(".{}.unfinished", place.name)) {
    attempt("remove abandoned backups", [&] { remove_abandoned_backups(files_, folder_.parent_path()); });
    if (!files_.exists(folder_)) {
        files_.create_folders(unfinished_);
        lock_ = files_.try_lock(unfinished_ / "lock");
    }
    if (!lock_) {
        throw Error(SqlState::duplicate_object, R"(disk "{}" already has a backup "{}")", place.disk, place.name);
    }
    files_.create_folders(unfinished_ / "files");
}

BackupWriter::~BackupWriter() {
    if (!is_finished_) {
        attempt("remove an unfinished backup", [&] { files_.remove(unfinished_); });
    }
}

void BackupWriter::build_on(const ast::Backup::Place& base) {
    for (const auto& [id, entry] : read_contents(files_, base, transaction_.catalog().rule_maker())) {
        for (const BackupPart& part : entry.parts) {
            for (const BackupFile& file : part.files) {
                const ast::Backup::Place& holder = file.holder.name.empty() ? base : file.holder;
                if (files_.exists(backup_folder(holder) / "files" / file.digest)) {
                    holders_.emplace(file.digest, holder);
                }
            }
        }
    }
}

BackupPart BackupWriter::add(const Table& table, const StoredPart& part) {
    // Rows in memory get files this way, and the others links that nothing renames meanwhile.
    const Path links = transaction_.new_part_folder();
    copy_part(files_, links, table.format->layout, *part.rows)->verify(transaction_.cancellation());
    BackupPart stored{part.partition(), part.deleted};
    for (const std::string& name : files_.list(links)) {
        stored.files.push_back(add_file(links / name));
    }
    files_.remove(links);
    return stored;
}

BackupFile BackupWriter::add_file(const Path& path) {
    const MappedFile source = files_.map(path);
    const std::string digest = digest_of(source.bytes);
    const auto [known, is_new] = holders_.try_emplace(digest);
    // A damaged copy in an earlier backup must not make this one useless too.
    const bool is_in_base = !known->second.name.empty();
    if (is_new || (is_in_base && files_.map(backup_folder(known->second) / "files" / digest).bytes != source.bytes)) {
        known->second = {};
        write_durably(transaction_, unfinished_ / "files" / digest, source.bytes);
        copied_bytes_ += source.bytes.size();
    }
    return {path.filename().string(), digest, source.bytes.size(), known->second};
}

void BackupWriter::finish(const BackupContents& contents) {
    write_contents(files_, unfinished_, contents);
    files_.sync_folder(unfinished_ / "files");
    files_.sync_folder(unfinished_);
    files_.rename(unfinished_, folder_);
    is_finished_ = true;
    files_.remove(folder_ / "lock");
    files_.sync_folder(folder_.parent_path());
}

MappedFile read_backup_file(FileSystem& files, const ast::Backup::Place& place, const BackupFile& file) {
    const ast::Backup::Place& holder = file.holder.name.empty() ? place : file.holder;
    const Path path = backup_folder(holder) / "files" / file.digest;
    if (!files.exists(path)) {
        throw Error(SqlState::data_corrupted, R"(the file "{}" of backup "{}" is missing)", path.string(), holder.name)
            .with_hint("An incremental backup needs all those that it was built on.");
    }
    MappedFile stored = files.map(path);
    if (digest_of(stored.bytes) != file.digest) {
        throw Error(SqlState::data_corrupted, R"(the file "{}" of backup "{}" does not match its checksum)",
                    path.string(), holder.name);
    }
    return stored;
}

void restore_part(Transaction& transaction, const ast::Backup::Place& place, const BackupPart& part,
                  const Table& table) {
    FileSystem& files = transaction.files();
    const Path folder = transaction.new_part_folder();
    files.create_folders(folder);
    for (const BackupFile& file : part.files) {
        write_durably(transaction, folder / file.name, read_backup_file(files, place, file).bytes);
    }
    files.sync_folder(folder);
    StoredPart restored =
        make_stored_part(0, part.partition, DiskPart::open_checked(files, folder, table.format->layout));
    restored.deleted = part.deleted;
    restored.first_deleted_at = part.deleted.empty() ? 0 : current_time();
    transaction.link_part(table, restored);
}

}  // namespace howdah
