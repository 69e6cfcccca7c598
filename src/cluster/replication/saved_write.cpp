#include "cluster/replication/saved_write.h"

#include <spdlog/spdlog.h>

#include <charconv>

#include "catalog/catalog.h"
#include "core/bytes.h"
#include "storage/log/sealed.h"
#include "storage/state/store.h"
#include "storage/state/temporary_folders.h"

namespace howdah::cluster {

static constexpr SealedKind changes_kind{"howdahRW"};
static constexpr std::string_view changes_name = "changes";
static constexpr std::string_view parts_name = "parts";

static void link_files(FileSystem& files, const Path& from, const Path& to) {
    for (const std::string& name : files.list(from)) {
        files.hard_link(from / name, to / name);
    }
}

static Path all_saved_writes(Catalog& catalog) {
    return catalog.store().folder().path() / "replication";
}

SavedWrite::SavedWrite(Catalog& catalog, ObjectId table, std::string_view suffix)
    : catalog_(catalog),
      files_(catalog.store().folder().files()),
      folder_(all_saved_writes(catalog) / std::to_string(table).append(suffix)) {}

void SavedWrite::remove_strays(Catalog& catalog) {
    FileSystem& files = catalog.store().folder().files();
    const Path all = all_saved_writes(catalog);
    for (const std::string& name : files.exists(all) ? files.list(all) : std::vector<std::string>()) {
        ObjectId table = no_object;
        const char* suffix = std::from_chars(name.data(), name.data() + name.size(), table).ptr;
        if (table != no_object && !catalog.store().root()->definitions.find(table)) {
            SavedWrite(catalog, table, suffix).remove();
        }
    }
}

bool SavedWrite::exists() const {
    return files_.exists(folder_);
}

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
    ByteWriter out;
    out.write_string(seal(changes_kind, body.bytes()));
    const std::unique_ptr<WritableFile> file = files_.open_for_writing(file_path);
    file->write_at(0, out.bytes());
    file->sync();
}

std::vector<std::shared_ptr<Parcel>> SavedWrite::load(const std::string& write) {
    try {
        return files_.exists(folder_ / changes_name) ? read(write) : std::vector<std::shared_ptr<Parcel>>();
    } catch (const Error& error) {
        if (error.state() != SqlState::data_corrupted) {
            throw;
        }
        spdlog::warn("the write saved in \"{}\" is damaged: {}", folder_.string(), error.message());
        return {};
    }
}

std::vector<std::shared_ptr<Parcel>> SavedWrite::read(const std::string& write) {
    const std::string bytes = files_.read(folder_ / changes_name);
    ByteReader body(unseal(changes_kind, ByteReader(bytes).read_string(), folder_ / changes_name));
    if (body.read_string() != write) {
        return {};
    }
    const auto folders = std::make_shared<TemporaryFolders>(catalog_.store());
    const auto fill = [&](PartId id, const Path& folder) {
        const Path part = folder_ / parts_name / std::to_string(id);
        if (!files_.exists(part)) {
            throw Error(SqlState::data_corrupted, "folder \"{}\" is missing", part.string());
        }
        link_files(files_, part, folder);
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
    if (exists()) {
        files_.remove(folder_);
        files_.sync_folder(folder_.parent_path());
    }
}

}  // namespace howdah::cluster
