#include "cluster/replication/saved_write.h"

#include "catalog/catalog.h"
#include "core/bytes.h"
#include "core/hash.h"
#include "storage/log/sealed.h"
#include "storage/state/store.h"
#include "storage/state/temporary_folders.h"

namespace howdah::cluster {

static constexpr SealedKind changes_kind{"howdahRW", 1};
static constexpr std::string_view changes_name = "changes";
static constexpr std::string_view parts_name = "parts";

static void link_files(FileSystem& files, const Path& from, const Path& to) {
    for (const std::string& name : files.list(from)) {
        files.hard_link(from / name, to / name);
    }
}

SavedWrite::SavedWrite(Catalog& catalog, ObjectId table)
    : catalog_(catalog),
      files_(catalog.store().folder().files()),
      folder_(catalog.store().folder().path() / "replication" / std::to_string(table)) {}

void SavedWrite::save(const std::string& write, std::span<const Shipment* const> shipments) {
    const Path file_path = folder_ / changes_name;
    const Path parts = folder_ / parts_name;
    if (!files_.exists(file_path)) {
        files_.create_folders(folder_);
        files_.create(file_path);
        for (const Path& changed : {folder_, folder_.parent_path(), folder_.parent_path().parent_path()}) {
            files_.sync_folder(changed);
        }
    }
    release();
    ByteWriter body;
    body.write_string(write);
    for (const Shipment* shipment : shipments) {
        shipment->write(body);
        for (const Shipment::Folder& folder : shipment->folders(catalog_)) {
            const Path copy = parts / std::to_string(folder.id);
            files_.create_folders(copy);
            link_files(files_, folder.path, copy);
            files_.sync_folder(copy);
        }
    }
    if (files_.exists(parts)) {
        files_.sync_folder(parts);
        files_.sync_folder(folder_);
    }
    // Written in place, which takes one sync. If that is torn, ZooKeeper has never heard of the write.
    // The outer checksum tells that from a file of another version.
    const std::string sealed = seal(changes_kind, body.bytes());
    ByteWriter out;
    out.write_fixed(hash_bytes(sealed));
    out.write_string(sealed);
    const std::unique_ptr<WritableFile> file = files_.open_for_writing(file_path);
    file->write_at(0, out.bytes());
    file->sync();
}

std::vector<std::shared_ptr<Parcel>> SavedWrite::load(const std::string& write) {
    if (!files_.exists(folder_ / changes_name)) {
        return {};
    }
    const std::string bytes = files_.read(folder_ / changes_name);
    ByteReader file(bytes);
    const auto checksum = file.read_fixed<std::uint64_t>();
    const std::string_view sealed = file.read_string();
    if (checksum != hash_bytes(sealed)) {
        return {};
    }
    ByteReader body(unseal(changes_kind, sealed, folder_ / changes_name));
    if (body.read_string() != write) {
        return {};
    }
    const auto folders = std::make_shared<TemporaryFolders>(catalog_.store());
    const auto fill = [&](PartId id, const Path& folder) {
        link_files(files_, folder_ / parts_name / std::to_string(id), folder);
    };
    std::vector<std::shared_ptr<Parcel>> parcels;
    while (!body.at_end()) {
        parcels.push_back(std::make_shared<Parcel>(catalog_, body, fill, folders));
    }
    return parcels;
}

void SavedWrite::release() {
    files_.remove(folder_ / parts_name);
}

void SavedWrite::remove() {
    files_.remove(folder_);
}

}  // namespace howdah::cluster
