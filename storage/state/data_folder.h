// Where everything lies:
//
//   lock                      held by the running server
//   checkpoint, log/          the tree, and the commits since
//   store/OID/PART/           a table's parts
//   store/OID/detached/PART/  its detached parts
//   temporary/ID/             parts that are being written, or that wait to be renamed
//   data/DATABASE/TABLE       a link to store/OID, for people; the server never follows it
#pragma once
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "core/file_system.h"
#include "storage/state/root.h"

namespace howdah {

/// Thread-safe.
class DataFolder {
public:
    /// Creates the folder if need be, and locks it. Throws object_in_use if another server has it.
    DataFolder(FileSystem& files, const Path& folder);

    FileSystem& files() const { return files_; }
    const Path& path() const { return path_; }
    Path checkpoint() const { return path_ / "checkpoint"; }
    Path log() const { return path_ / "log"; }
    Path store() const { return path_ / "store"; }
    Path links() const { return path_ / "data"; }
    Path temporary() const { return path_ / "temporary"; }
    Path temporary(PartId id) const { return temporary() / std::to_string(id); }
    Path table(ObjectId id) const { return store() / std::to_string(id); }
    Path part(ObjectId id, const PartName& name) const { return table(id) / name.text(); }
    Path detached(ObjectId id) const { return table(id) / "detached"; }

    /// Makes sure that the table's folders exist durably, before a part is renamed into them.
    void prepare_table(ObjectId id);
    void remove_table(ObjectId id);

    /// Makes or removes the entry below `data/` for a database or table of `definitions`, if it is to have one.
    void link(const Definitions& definitions, const Object& object) const;
    void unlink(const Definitions& definitions, const Object& object) const;

    /// Does a table's errands durably. Repeating them after a crash is harmless.
    void run_errands(ObjectId id, const TableState& state);

private:
    Path link_path(const Definitions& definitions, const Object& object) const;

    FileSystem& files_;
    Path path_;
    Owner lock_;
    std::mutex mutex_;
    std::set<ObjectId> prepared_;  // Guarded by mutex_.
};

/// One file name that stands for any object's name. As in ClickHouse, all but ASCII letters, digits and `_` become
/// `%XX`. A result that would be too long is cut, and ends in `~OID`.
std::string file_name_for(const Object& object);

}  // namespace howdah
