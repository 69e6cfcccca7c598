#include "cluster/replication/transfer.h"

#include <algorithm>

#include "catalog/catalog.h"
#include "core/bytes.h"
#include "storage/part/manifest.h"
#include "storage/state/store.h"

namespace howdah::cluster {
namespace {

constexpr std::size_t piece_bytes = 1 << 20;

/// Empty if there is no such part on disk.
std::string manifest_in(FileSystem& files, const Path& folder) {
    const Path manifest = folder / Manifest::file_name;
    return files.exists(manifest) ? files.read(manifest) : "";
}

void send_folder(Link& link, DataFolder& data, ObjectId table, const Shipment::Folder& folder) {
    FileSystem& files = data.files();
    const Path base = data.table(table) / folder.base;
    const std::string base_manifest = folder.base.empty() ? "" : manifest_in(files, base);
    ByteWriter list;
    list.write_string(folder.base);
    list.write_string(base_manifest);
    std::vector<std::pair<MappedFile, bool>> contents;
    for (const std::string& name : files.list(folder.path)) {
        std::error_code missing;
        const bool is_shared = std::filesystem::equivalent(base / name, folder.path / name, missing);
        contents.emplace_back(files.map(folder.path / name), is_shared);
        list.write_string(name);
        list.write_varint(contents.back().first.bytes.size());
        list.write_fixed(is_shared);
    }
    link.send(list.bytes());
    const bool has_base = !base_manifest.empty() && !link.receive().empty();
    for (const auto& [file, is_shared] : contents) {
        for (std::size_t sent = 0; !(has_base && is_shared) && sent < file.bytes.size(); sent += piece_bytes) {
            link.send(file.bytes.substr(sent, piece_bytes));
        }
    }
}

void receive_file(Link& link, FileSystem& files, const Path& path, std::uint64_t size) {
    const std::unique_ptr<WritableFile> file = files.create(path);
    for (std::uint64_t written = 0; written < size;) {
        const std::string piece = link.receive();
        file->write_at(written, piece);
        written += piece.size();
    }
    file->sync();
}

Path file_name(std::string_view name) {
    if (name.starts_with('.') || name.find('/') != std::string_view::npos) {
        throw Error(SqlState::protocol_violation, "another replica has sent a file with a path for a name");
    }
    return name;
}

void receive_folder(Link& link, DataFolder& data, ObjectId table, const Path& folder) {
    FileSystem& files = data.files();
    const std::string list = link.receive();
    ByteReader in(list);
    const Path base = data.table(table) / file_name(in.read_string());
    const std::string_view base_manifest = in.read_string();
    const bool has_base = !base_manifest.empty() && manifest_in(files, base) == base_manifest;
    if (!base_manifest.empty()) {
        link.send(has_base ? "same" : "");
    }
    while (!in.at_end()) {
        const Path name = file_name(in.read_string());
        const std::uint64_t size = in.read_varint();
        if (in.read_fixed<bool>() && has_base) {
            files.hard_link(base / name, folder / name);
        } else {
            receive_file(link, files, folder / name, size);
        }
    }
}

}  // namespace

void send_shipment(Link& link, Catalog& catalog, const Shipment& shipment) {
    ByteWriter description;
    shipment.write(description);
    link.send(description.bytes());
    for (const Shipment::Folder& folder : shipment.folders(catalog)) {
        send_folder(link, catalog.store().folder(), shipment.table->id, folder);
    }
}

std::shared_ptr<Parcel> receive_shipment(Link& link, Catalog& catalog, ObjectId table) {
    const std::string description = link.receive();
    ByteReader in(description);
    return std::make_shared<Parcel>(catalog, in, [&](PartId /*id*/, const Path& folder) {
        receive_folder(link, catalog.store().folder(), table, folder);
    });
}

}  // namespace howdah::cluster
