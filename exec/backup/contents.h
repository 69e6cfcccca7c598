// What a backup holds. It is stored in the file `contents`, beside the folder `files`.
#pragma once
#include <string>
#include <vector>

#include "catalog/definitions.h"
#include "catalog/sequences.h"
#include "storage/state/stored_part.h"

namespace howdah {

struct BackupFile {
    /// What it is called in its part.
    std::string name;
    /// The 128-bit XXH3 of its bytes, in hexadecimal, which is also what it is called in `files`.
    std::string digest;
    std::uint64_t size = 0;
    /// The earlier backup that has the bytes. Empty if this one has.
    ast::Backup::Place holder;
};

struct BackupPart {
    Partition partition;
    RowMask deleted;
    std::vector<BackupFile> files;
};

struct BackupEntry {
    /// A role, a function, a database, a schema, a type or a table, with the id that it had.
    ObjectPtr object;
    /// If false, it is there only to give a name to an id that others refer to.
    bool is_included = false;
    std::vector<BackupPart> parts;
    SequenceValue sequence;
};

/// By id.
using BackupContents = std::map<ObjectId, BackupEntry>;

void write_contents(FileSystem& files, const Path& folder, const BackupContents& contents);
/// Throws undefined_object if there is no such backup, and data_corrupted if this file of it is damaged.
BackupContents read_contents(FileSystem& files, const ast::Backup::Place& place, const MergeRuleMaker& make_rule);

/// The sequences that go with a table's columns.
std::vector<ObjectId> owned_sequences(const Table& table);

}  // namespace howdah
