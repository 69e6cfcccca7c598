#include "storage/state/data_folder.h"

#include <cctype>
#include <map>

#include "core/error.h"

namespace howdah {

DataFolder::DataFolder(FileSystem& files, const Path& folder)
    : files_(files), path_((std::filesystem::absolute(folder) / "").lexically_normal().parent_path()) {
    Path existing = path_;
    while (!files_.exists(existing) && existing != existing.root_path()) {
        existing = existing.parent_path();
    }
    files_.create_folders(path_);
    for (Path created = path_; created != existing; created = created.parent_path()) {
        files_.sync_folder(created.parent_path());
    }
    lock_ = files_.try_lock(path_ / "lock");
    if (!lock_) {
        throw Error(SqlState::object_in_use, "data folder \"{}\" is in use by another server", path_.string())
            .with_hint("Stop that server, or choose another folder with --data.");
    }
}

void DataFolder::prepare_table(ObjectId id) {
    const std::lock_guard lock(mutex_);
    if (!prepared_.contains(id)) {
        files_.create_folders(detached(id));
        files_.sync_folder(table(id));
        files_.sync_folder(store());
        prepared_.insert(id);
    }
}

void DataFolder::remove_table(ObjectId id) {
    files_.remove(table(id));
    const std::lock_guard lock(mutex_);
    prepared_.erase(id);
}

Path DataFolder::link_path(const Definitions& definitions, const Object& object) const {
    const ObjectPtr parent = definitions.find(object.parent);
    if (parent && parent->parent != no_object) {
        // Schemas of several databases may have one name.
        return links() / fmt::format("{}.{}", file_name_for(*parent), parent->id) / file_name_for(object);
    }
    return (parent ? links() / file_name_for(*parent) : links()) / file_name_for(object);
}

void DataFolder::link(const Definitions& definitions, const Object& object) const {
    const Path link = link_path(definitions, object);
    if (object.parent == no_object) {
        files_.create_folders(link);
    } else if (object.has_durable_rows()) {
        files_.create_folders(detached(object.id));
        files_.create_folders(link.parent_path());
        files_.symbolic_link(table(object.id).lexically_relative(link.parent_path()), link);
    }
}

void DataFolder::unlink(const Definitions& definitions, const Object& object) const {
    if (object.parent == no_object || object.has_durable_rows()) {
        files_.remove(link_path(definitions, object));
    }
}

void DataFolder::run_errands(ObjectId id, const TableState& state) {
    // Only the last errand for a name counts: repeating an earlier removal could destroy what a later one has placed.
    std::map<std::string, Errand> last;
    state.errands.for_each([&](PartId /*id*/, const Errand& errand) {
        if (const auto earlier = last.find(errand.name); earlier != last.end()) {
            files_.remove(temporary(earlier->second.id));
        }
        last[errand.name] = errand;
    });
    prepare_table(id);
    for (const auto& [name, errand] : last) {
        if (errand.kind == Errand::Kind::remove) {
            files_.remove(detached(id) / name);
        } else if (files_.exists(temporary(errand.id))) {
            files_.remove(detached(id) / name);
            files_.rename(temporary(errand.id), detached(id) / name);
        }
    }
    files_.sync_folder(detached(id));
}

std::string file_name_for(const Object& object) {
    constexpr std::size_t longest = 240;  // File systems allow 255.
    std::string escaped;
    for (const unsigned char byte : std::string_view(object.name).substr(0, longest + 1)) {
        escaped += std::isalnum(byte) != 0 || byte == '_' ? std::string(1, byte) : fmt::format("%{:02X}", byte);
    }
    if (escaped.empty() || escaped.size() > longest) {
        return fmt::format("{}~{}", escaped.substr(0, longest), object.id);
    }
    return escaped;
}

}  // namespace howdah
