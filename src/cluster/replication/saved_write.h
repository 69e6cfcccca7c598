#pragma once
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cluster/replication/shipment.h"

namespace howdah::cluster {

/// A replica's own latest write, in the folder `replication/OID`. It is saved before ZooKeeper commits it, so that a
/// server which dies before its own commit can finish it. Requires: the replica's turn.
class SavedWrite {
public:
    /// Ends the name of the folder in which FirstRows keeps a table's.
    static constexpr std::string_view first_rows = "-first";

    SavedWrite(Catalog& catalog, ObjectId table, std::string_view suffix = {});
    /// Removes those of tables that do not exist, whose ids may be given out again. For the start of a server.
    static void remove_strays(Catalog& catalog);

    bool exists() const;

    /// Durable when it returns. The first shipment is the replica's; others are for tables that only this server has.
    void save(const std::string& write, std::span<const Shipment* const> shipments);
    /// They share their temporary folders. None if what is saved is not this write, or is damaged.
    std::vector<std::shared_ptr<Parcel>> load(const std::string& write);
    /// Lets go of the parts' files, once the write is committed here or has failed for certain.
    void release();
    /// Durable when it returns.
    void remove();

private:
    std::vector<std::shared_ptr<Parcel>> read(const std::string& write);

    Catalog& catalog_;
    FileSystem& files_;
    Path folder_;
};

}  // namespace howdah::cluster
