#pragma once
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "catalog/definitions.h"
#include "cluster/replication/replica_log.h"
#include "core/file_system.h"
#include "storage/state/root.h"

namespace howdah {
class Catalog;
class TemporaryFolders;
}  // namespace howdah

namespace howdah::cluster {

/// Changes to one table, in a form that means the same on every replica. The ids in them are the sender's. Replicas
/// agree on parts' names, so those say which parts are meant.
struct Shipment {
    /// The sender's, before the changes.
    TablePtr table;
    std::vector<ChangePtr> changes;
    /// The parts that the changes replace or drop, but for those that they bring themselves.
    std::map<PartId, PartName> sources;

    /// Fills in `sources`.
    void name_sources(const TableState& state);
    /// How much it changes of `local`, which is the same table on any replica.
    Reach reach(const Table& local) const;
    bool is_merge() const;
    /// The definition after the changes.
    const Table& resulting_table() const;

    /// Holds the rows of parts in memory, but not the `folders`.
    void write(ByteWriter& out) const;

    struct Folder {
        PartId id = 0;
        Path path;
        /// The part from which a mutation made it, and with which it may share files. Otherwise empty.
        std::string base;
    };
    /// Those of new parts on disk, and of parts that are being detached.
    std::vector<Folder> folders(Catalog& catalog) const;
};

/// A shipment that has arrived. Its folders lie among this server's temporary ones until it is applied or destroyed.
class Parcel {
public:
    /// Fills an empty folder with the files of the sender's folder `id`, and syncs them.
    using FolderSource = std::function<void(PartId id, const Path& folder)>;

    /// Reads what `Shipment::write` wrote, asks `fill` for its folders in their order, and verifies all of them.
    Parcel(Catalog& catalog, ByteReader& in, const FolderSource& fill, std::shared_ptr<TemporaryFolders> folders = {});

    const Shipment& shipment() const { return shipment_; }
    TemporaryFolders& folders() const { return *folders_; }

    /// The changes in terms of this server's table and parts. Throws serialization_failure if it lacks a source.
    std::vector<ChangePtr> changes_for(const Table& local, const TableState& state) const;

private:
    Path take_folder(PartId id, const FolderSource& fill);

    Catalog& catalog_;
    Shipment shipment_;
    std::shared_ptr<TemporaryFolders> folders_;
    std::map<PartId, PartId> local_ids_;  // Of what it brings.
};

/// Whether the two differ in what replicas share. Names, owners and the queries of views are each server's own.
bool differ_in_definition(const Table& first, const Table& second);

}  // namespace howdah::cluster
