#include "exec/backup/disks.h"

#include <algorithm>
#include <mutex>

#include "core/error.h"
#include "core/escaping.h"

namespace howdah {
namespace {

std::mutex disks_mutex;
BackupDisks configured_disks;  // Guarded by disks_mutex.

void check_name(const std::string& name) {
    constexpr std::size_t max_length = 200;
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '_' || letter == '-' || letter == '.';
    };
    if (name.empty() || name.size() > max_length || name.starts_with('.') || !std::ranges::all_of(name, is_plain)) {
        throw Error(SqlState::invalid_name, "{} cannot be the name of a backup", quote_for_message(name))
            .with_hint("Use up to {} letters, digits, '_', '-' and '.', and no '.' at the start.", max_length);
    }
    if (name.ends_with(".zip") || name.ends_with(".tgz") || name.find(".tar") != std::string::npos) {
        throw Error(SqlState::feature_not_supported, "backups in archives are not supported")
            .with_hint("A backup is a folder: leave the extension out.");
    }
}

}  // namespace

void set_backup_disks(BackupDisks disks) {
    const std::lock_guard lock(disks_mutex);
    configured_disks = std::move(disks);
}

Path backup_folder(const ast::Backup::Place& place) {
    check_name(place.name);
    const std::lock_guard lock(disks_mutex);
    const auto disk = configured_disks.find(place.disk);
    if (disk == configured_disks.end()) {
        throw Error(SqlState::undefined_object, "there is no backup disk {}", quote_for_message(place.disk))
            .with_hint("Name its folder under [backup_disks] in the server's configuration file.");
    }
    return disk->second / place.name;
}

}  // namespace howdah
